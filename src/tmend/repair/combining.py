"""Combining operators. Two clash if they edit the same target word, or mend the same mismatch."""

from typing import NamedTuple

import numpy as np

from tmend.base.kernels import kernel, step, tight
from tmend.base.ragged import owners_of
from tmend.base.records import record, records

_BEAM = 6  # combinations kept for each match: each is a hypothesis that must then be described
_TRIED = 5  # of the operators that start at one mismatch
_NONE = -1

CHOICE = record(
    match=np.int64,
    first=np.int64,  # the mismatches that it mends
    last=np.int64,
    low=np.int64,  # the target words that it edits
    high=np.int64,
    gain=np.float64,
)
"""An operator, as far as combining is concerned."""

_STEP = record(
    gain=np.float64,
    operator=np.int64,  # the last one added, or _NONE if a mismatch was passed over
    came_from=np.int64,  # how many mismatches had been dealt with before,
    rank=np.int64,  # and the combination's rank then
)


class Combinations(NamedTuple):
    """Combination n applies the operators[bounds[n]:bounds[n + 1]] to its match, in order of place."""

    matches: np.ndarray
    operators: np.ndarray
    bounds: np.ndarray


def combine(mismatches: np.ndarray, gaps: np.ndarray, edits: np.ndarray, gains: np.ndarray) -> Combinations:
    """Each match with no operator, and with the sets of greatest gain.

    `mismatches` has their number for each match. The other arrays have an item for each operator.
    """
    fields = {name: gaps[name] for name in ("match", "first", "last")} | {
        name: edits[name] for name in ("low", "high")
    }
    order = np.lexsort((-gains, gaps["first"], gaps["match"]))
    matches, chosen, bounds = _combine(
        mismatches, records(CHOICE, len(gains), **fields, gain=gains).take(order)
    )
    chosen = order[chosen]
    in_place = np.lexsort((chosen, edits["high"][chosen], edits["low"][chosen], owners_of(bounds)))
    return Combinations(matches, chosen[in_place], bounds)


@kernel
def _combine(mismatches: np.ndarray, choices: np.ndarray) -> Combinations:
    """`choices` are sorted by match, then first mismatch, then falling gain."""
    matches, chosen = (
        np.empty(len(mismatches) * (_BEAM + 1), np.int64),
        np.empty(len(choices) * _BEAM, np.int64),
    )
    bounds, made, start = np.zeros(len(matches) + 1, np.int64), 0, 0
    for match in range(len(mismatches)):
        end = start
        while end < len(choices) and choices[end].match == match:
            end += 1
        matches[made], bounds[made + 1] = match, bounds[made]
        made += 1
        beams = _search(choices, start, end, mismatches[match])
        for rank in range(_BEAM):
            done, at, used = mismatches[match], rank, bounds[made]
            while done and beams[done, at].gain > -np.inf:
                last = beams[done, at]
                if last.operator != _NONE:
                    chosen[used] = last.operator
                    used += 1
                done, at = last.came_from, last.rank
            if used > bounds[made]:
                matches[made], bounds[made + 1] = match, used
                made += 1
        start = end
    return Combinations(matches[:made], chosen[: bounds[made]], bounds[: made + 1])


@step
def _search(choices: np.ndarray, start: int, end: int, mismatches: int) -> np.ndarray:
    """For each number of mismatches that have been dealt with, the best combinations, best first."""
    beams, at = np.zeros((mismatches + 1, _BEAM), _STEP), start
    for done in range(mismatches + 1):
        for rank in range(_BEAM):
            beams[done, rank].gain = 0.0 if done == rank == 0 else -np.inf
    for done in range(mismatches):
        for rank in range(_BEAM):
            _enter(beams[done + 1], beams[done, rank].gain, _NONE, done, rank)
        untried = at + _TRIED
        while at < end and choices[at].first == done:
            for rank in range(_BEAM if at < untried else 0):
                gain = beams[done, rank].gain + choices[at].gain
                if gain > -np.inf and not _clashes(beams, done, rank, choices, choices[at]):
                    _enter(beams[choices[at].last + 1], gain, at, done, rank)
            at += 1
    return beams


@tight
def _enter(beam: np.ndarray, gain: float, operator: int, came_from: int, rank: int) -> None:
    place = _BEAM - 1
    if gain > beam[place].gain:
        while place and gain > beam[place - 1].gain:
            beam[place] = beam[place - 1]
            place -= 1
        new = beam[place]
        new.gain, new.operator, new.came_from, new.rank = gain, operator, came_from, rank


@tight
def _clashes(beams: np.ndarray, done: int, rank: int, choices: np.ndarray, new: np.record) -> bool:
    while done:
        last = beams[done, rank]
        if (
            last.operator != _NONE
            and choices[last.operator].low < new.high
            and new.low < choices[last.operator].high
        ):
            return True
        done, rank = last.came_from, last.rank
    return False
