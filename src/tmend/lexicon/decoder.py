"""Phrase-based translation of stretches of queries: left to right, but two neighbours may swap."""

from typing import NamedTuple

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import kernel, step, tight
from tmend.base.records import record
from tmend.lexicon.counts import HISTORY, TARGET, Counts, begin, count_of, next_word
from tmend.lexicon.extraction import span_of
from tmend.lexicon.phrases import Options
from tmend.lexicon.suffixes import LONGEST_PHRASE
from tmend.lexicon.text import EDGE, word

_BEAM = 5  # paths kept for each number of tokens covered: more find better ones, in proportionate time
_MARGIN = 5.0  # a path that scores so much below the best is dropped, even if the beam has room
_FLUENCY = 0.55  # the weight of the n-gram model against the options' own scores
_PER_WORD = 1.0  # makes up for the n-gram model's liking for short output
_PER_PHRASE = -0.5  # prefers few, long phrases
_PER_SWAP = -1.0
_LONGEST_SWAPPED = 3
_OPTIONS_SWAPPED = 2  # of the phrase that comes to stand second
_NONE = -1

STRETCH = record(
    start=np.int64,  # tokens of the batch
    end=np.int64,
    opens=np.bool_,  # whether it is at the start of its query
    closes=np.bool_,
)
_PATH = record(
    score=np.float64,
    key=np.uint64,  # the same for the same words
    history=HISTORY,
    came_from=np.int64,  # how many tokens the path before this step covered,
    rank=np.int64,  # and its rank there
    first=np.int64,  # the option that this step adds,
    second=np.int64,  # and another if two are swapped
)


class Decoded(NamedTuple):
    """Translation n is the pool's rows[bounds[n]:bounds[n + 1]]. A stretch's best comes first."""

    stretches: np.ndarray
    scores: np.ndarray
    rows: np.ndarray
    bounds: np.ndarray

    def behind_best(self) -> np.ndarray:
        """Each score less that of its stretch's best."""
        return self.scores - self.scores[np.searchsorted(self.stretches, self.stretches)]


class _Model(NamedTuple):
    options: Options
    pool: np.ndarray
    counts: Counts
    total: int  # tokens in all targets


@kernel
def decode(options: Options, pool: np.ndarray, counts: Counts, stretches: np.ndarray, most: int) -> Decoded:
    """Up to `most` translations of each STRETCH."""
    model, tokens, longest = _Model(options, pool, counts, count_of(counts, TARGET, 0)), 0, 0
    for stretch in stretches:
        tokens += stretch.end - stretch.start
    for option in options.options:
        longest = max(longest, option.end - option.start)
    owners, scores = np.empty(len(stretches) * most, np.int64), np.empty(len(stretches) * most, np.float64)
    rows, bounds, used = np.empty(tokens * longest * most, np.int64), np.zeros(len(owners) + 1, np.int64), 0
    for number in range(len(stretches)):
        paths = _search(model, stretches[number])
        for rank in range(min(most, _BEAM)):
            if paths[-1, rank].score > -np.inf:
                owners[used], scores[used] = number, paths[-1, rank].score
                bounds[used + 1] = bounds[used] + _trace(paths, rank, options.options, rows[bounds[used] :])
                used += 1
    return Decoded(owners[:used], scores[:used], rows[: bounds[used]], bounds[: used + 1])


@step
def _search(model: _Model, stretch: np.record) -> np.ndarray:
    """For each number of tokens covered, the best paths, best first."""
    size, bounds = stretch.end - stretch.start, model.options.bounds
    paths, trial = np.zeros((size + 1, _BEAM), _PATH), np.zeros(1, _PATH)
    for covered in range(size + 1):
        for rank in range(_BEAM):
            paths[covered, rank].score = 0.0 if covered == rank == 0 else -np.inf
    if stretch.opens:
        begin(model.counts, paths[0, 0].history)
    new = trial[0]
    for at in range(size):
        for length in range(min(LONGEST_PHRASE, size - at), 0, -1):
            span = span_of(stretch.start + at, length)
            for option in range(bounds[span], bounds[span + 1]):
                swappable = length <= _LONGEST_SWAPPED and option < bounds[span] + _OPTIONS_SWAPPED
                for more in range(min(_LONGEST_SWAPPED, size - at - length) + 1 if swappable else 1):
                    new.came_from, new.first, new.second = at, option, _NONE
                    if more:  # the best translation of the next `more` tokens goes in front
                        following = span_of(stretch.start + at + length, more)
                        if bounds[following] == bounds[following + 1]:
                            continue
                        new.first, new.second = bounds[following], option
                    to = at + length + more
                    _extend(model, paths[at], paths[to], trial, stretch.closes and to == size)
    return paths


@tight
def _extend(model: _Model, before: np.ndarray, after: np.ndarray, trial: np.ndarray, last: bool) -> None:
    """Try the step in trial[0] after each path in `before`, and enter what is good enough in `after`."""
    new, options = trial[0], model.options.options
    gain = 0.0 if new.second == _NONE else _PER_SWAP
    for option in (new.first, new.second):
        if option != _NONE:
            gain += (
                options[option].score
                + _PER_PHRASE
                + _PER_WORD * (options[option].end - options[option].start)
            )
    for rank in range(_BEAM):
        new.rank, new.score, new.key = rank, before[rank].score + gain, before[rank].key
        floor = max(after[-1].score, after[0].score - _MARGIN)
        if new.score <= floor:  # the n-gram model can only lower it
            return
        for n in range(len(new.history)):
            new.history[n] = before[rank].history[n]
        for option in (new.first, new.second):
            for row in range(options[option].start, options[option].end if option != _NONE else 0):
                if new.score > floor:
                    token = model.pool[row].token
                    new.score += _FLUENCY * next_word(model.counts, new.history, token, model.total)
                    new.key = chain(new.key, np.uint64(word(token)))
        if last and new.score > floor:
            new.score += _FLUENCY * next_word(model.counts, new.history, EDGE, model.total)
        if new.score > floor:
            _enter(after, trial)


@tight
def _enter(paths: np.ndarray, trial: np.ndarray) -> None:
    rank = 0  # of the path that gives way: one with the same words, or else the worst
    while rank < _BEAM - 1 and paths[rank].key != trial[0].key:
        rank += 1
    if trial[0].score > paths[rank].score:
        while rank and trial[0].score > paths[rank - 1].score:
            paths[rank] = paths[rank - 1]
            rank -= 1
        paths[rank] = trial[0]


@tight
def _trace(paths: np.ndarray, rank: int, options: np.ndarray, rows: np.ndarray) -> int:
    """Write out the pool's rows for one of the complete paths, and return their number."""
    covered, used = len(paths) - 1, 0
    while covered:
        path = paths[covered, rank]
        for option in (path.second, path.first):
            if option != _NONE:
                for row in range(options[option].end - 1, options[option].start - 1, -1):
                    rows[used] = row
                    used += 1
        covered, rank = path.came_from, path.rank
    for n in range(used // 2):
        rows[n], rows[used - 1 - n] = rows[used - 1 - n], rows[n]
    return used
