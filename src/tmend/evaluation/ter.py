"""Translation edit rate (Snover et al. 2006), compiled. It gives the very counts that sacreBLEU does.

TER is an edit distance in which moving a run of words costs one edit. The search is greedy, as Tercom's
is: make the move that lowers the plain edit distance most, and repeat until none lowers it. The limits and
the order of ties below are Tercom's and sacreBLEU's, and any change to them changes scores.
"""

import math
from collections.abc import Sequence

import numpy as np

from tmend.base.kernels import kernel, step

MAX_RUN = 10
"""The most words that one move takes."""
MAX_DISTANCE = 50
"""The farthest that a run may be from its place in the reference."""
MAX_TRIALS = 1000
"""The most moves that are tried for one segment."""
BEAM = 25
"""Only cells this near the diagonal of the edit table are filled."""
_UNREACHED = 1 << 29


def ter_edits(output: Sequence[str], reference: Sequence[str]) -> int:
    """The number of moves, insertions, deletions and substitutions that turn `output` into `reference`."""
    if not output or not reference:
        return len(output) + len(reference)
    ids: dict[str, int] = {}
    ours, theirs = (
        np.array([ids.setdefault(word, len(ids)) for word in side], np.int32) for side in (output, reference)
    )
    # Every trial fills the same cells, so one table serves them all.
    table = np.full((len(ours) + 1, len(theirs) + 1), _UNREACHED, np.int32)
    table[0] = np.arange(len(theirs) + 1)
    moves, trials = 0, MAX_TRIALS
    while True:
        distance = _distance(ours, theirs, table)
        best = ours.copy()
        gain, trials = _best_move(ours, theirs, table, *_alignment(ours, theirs, table), trials, best)
        if gain <= 0 or trials <= 0:
            return moves + distance
        ours, moves = best, moves + 1


@kernel
def _distance(ours: np.ndarray, theirs: np.ndarray, table: np.ndarray) -> int:
    """Fill the table of edit distances between prefixes, and return its last cell."""
    slope = len(theirs) / len(ours)
    beam = math.ceil(slope / 2 + BEAM) if slope / 2 > BEAM else BEAM
    for row in range(1, len(ours) + 1):
        diagonal = math.floor(row * slope)
        end = len(theirs) + 1 if row == len(ours) else min(len(theirs) + 1, diagonal + beam)
        for column in range(max(0, diagonal - beam), end):
            cost = table[row - 1, column] + 1
            if column:
                paired = table[row - 1, column - 1] + (ours[row - 1] != theirs[column - 1])
                cost = min(cost, paired, table[row, column - 1] + 1)
            table[row, column] = cost
    return table[len(ours), len(theirs)]


def _alignment(
    ours: np.ndarray, theirs: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Walk the table back. Returns which words are wrong on each side, and where the output stands.

    `after[n]` is the number of output words that the first `n` reference words account for.
    """
    wrong_ours, wrong_theirs = np.ones(len(ours), np.bool_), np.ones(len(theirs), np.bool_)
    after = np.zeros(len(theirs) + 1, np.int64)
    row, column = len(ours), len(theirs)
    while column:
        differs = row > 0 and ours[row - 1] != theirs[column - 1]
        after[column] = row
        if row and table[row, column] == table[row - 1, column - 1] + differs:
            row, column = row - 1, column - 1
            wrong_ours[row] = wrong_theirs[column] = differs
        elif row and table[row, column] == table[row - 1, column] + 1:
            row -= 1
        else:
            column -= 1
    return wrong_ours, wrong_theirs, after


@kernel
def _best_move(
    ours: np.ndarray,
    theirs: np.ndarray,
    table: np.ndarray,
    wrong_ours: np.ndarray,
    wrong_theirs: np.ndarray,
    after: np.ndarray,
    trials: int,
    best: np.ndarray,
) -> tuple[int, int]:
    """Write the output after its best move into `best`. Returns the edits saved, and the trials left.

    Of equal moves the longest run wins, then the earliest, then the one that goes to the earliest place.
    """
    before = table[len(ours), len(theirs)]
    moved, best_rank = np.empty_like(ours), (0, 0, 0, 0)
    for start in range(len(ours)):
        for twin in range(max(0, start - MAX_DISTANCE), min(len(theirs), start + MAX_DISTANCE + 1)):
            misplaced = missing = False
            for length in range(1, min(MAX_RUN, len(ours) - start, len(theirs) - twin) + 1):
                if ours[start + length - 1] != theirs[twin + length - 1]:
                    break
                misplaced |= wrong_ours[start + length - 1]
                missing |= wrong_theirs[twin + length - 1]
                if not (misplaced and missing) or start < after[twin + 1] <= start + length:
                    continue
                for near in range(twin, twin + length + 1):
                    if near > twin and after[near] == after[near - 1]:
                        continue
                    _move(ours, start, length, after[near], moved)
                    rank = before - _distance(moved, theirs, table), length, -start, -after[near]
                    trials -= 1
                    if rank > best_rank:
                        best_rank = rank
                        _move(ours, start, length, after[near], best)
                if trials <= 0:
                    return 0, trials
    return best_rank[0], trials


@step
def _move(words: np.ndarray, start: int, length: int, place: int, moved: np.ndarray) -> None:
    """Take a run out and put it before `place`. A place within the run counts among the words that stay."""
    new_start = place - length if place > start + length else min(place, len(words) - length)
    for at in range(len(words)):
        if new_start <= at < new_start + length:
            moved[at] = words[start + at - new_start]
        else:
            stayed = at if at < new_start else at - length
            moved[at] = words[stayed if stayed < start else stayed + length]
