"""Word links: choosing them from their probabilities in both directions, and reading them."""

from typing import NamedTuple

import numpy as np

from tmend.base.kernels import borrowed, step, tight
from tmend.lexicon.counts import Bitext
from tmend.lexicon.text import JOINT, is_masked, is_slot, literal, role, segment

_MOST_TOKENS = 30_000  # links are 16-bit
# Lower thresholds give more links, and so fewer and longer phrases, but more that are wrong.
_CONSIDERED = 0.5  # the sum of a link's two probabilities
_AGREED = 0.3  # their product
_NEIGHBOUR = 0.6  # one of them, for a token beside a link
_LEFT_OVER = 0.7  # their sum, for two tokens that have no other link
_AGREEMENTS, _NEIGHBOURS, _LEFT_OVERS = range(3)


class Pair(NamedTuple):
    """One aligned unit. `forth[i]` is the first and last target token linked to source token i, or -1."""

    source: np.ndarray
    target: np.ndarray
    forth: np.ndarray
    back: np.ndarray


@step
def pair_at(pairs: Bitext, row: int) -> Pair:
    source, target = pairs.source.bounds, pairs.target.bounds
    forth = borrowed(pairs.source_links, source[row], source[row + 1])
    back = borrowed(pairs.target_links, target[row], target[row + 1])
    return Pair(segment(pairs.source, row), segment(pairs.target, row), forth, back)


@tight
def choose_links(pair: Pair, forth: np.ndarray, back: np.ndarray) -> None:
    """Link twin slots, then what both directions agree on, then the neighbours that one is sure of.

    `forth` is [target, source] and `back` its transpose; both are empty for a pair too long to align.
    """
    for links in (pair.forth, pair.back):
        for at in range(len(links)):
            links[at, 0] = links[at, 1] = -1
    if max(len(pair.source), len(pair.target)) < _MOST_TOKENS:
        _link_twins(pair, forth, back)
    for stage in range(_LEFT_OVERS + 1):
        for j in range(forth.shape[0]):
            for i in range(forth.shape[1]):
                if forth[j, i] + back[i, j] >= _CONSIDERED and _is_link(
                    pair, i, j, forth[j, i], back[i, j], stage
                ):
                    _link(pair.forth, pair.back, i, j)


@tight
def _link_twins(pair: Pair, forth: np.ndarray, back: np.ndarray) -> None:
    for j in range(len(pair.target)):
        twin, best = -1, -1.0
        for i in range(len(pair.source) if is_slot(pair.target[j]) else 0):
            if literal(pair.source[i]) == literal(pair.target[j]):
                score = (pair.forth[i, 0] < 0) + (forth[j, i] + back[i, j] if forth.size else 0.0)
                twin, best = (i, score) if score > best else (twin, best)
        if twin >= 0:
            _link(pair.forth, pair.back, twin, j)


@tight
def _is_link(pair: Pair, i: int, j: int, forth: float, back: float, stage: int) -> bool:
    source_free, target_free = pair.forth[i, 0] < 0, pair.back[j, 0] < 0
    if (is_slot(pair.target[j]) and not target_free) or (is_masked(pair.source[i]) and not source_free):
        return False
    if stage == _AGREEMENTS:
        return forth * back > _AGREED
    if source_free and target_free:
        return stage == _LEFT_OVERS and forth + back > _LEFT_OVER
    if source_free:
        return back > _NEIGHBOUR and _beside(pair.back[j], i)
    return target_free and forth > _NEIGHBOUR and _beside(pair.forth[i], j)


@tight
def _beside(linked: np.ndarray, at: int) -> bool:
    return linked[0] - 1 <= at <= linked[1] + 1


@tight
def _link(ours: np.ndarray, theirs: np.ndarray, i: int, j: int) -> None:
    ours[i, 0], ours[i, 1] = j if ours[i, 0] < 0 else min(ours[i, 0], j), max(ours[i, 1], j)
    theirs[j, 0], theirs[j, 1] = i if theirs[j, 0] < 0 else min(theirs[j, 0], i), max(theirs[j, 1], i)


@tight
def twin_of(pair: Pair, j: int) -> int:
    """The place in the source of the slot that target token j copies, or -1."""
    i = pair.back[j, 0]
    return (
        i if is_slot(pair.target[j]) and i >= 0 and literal(pair.source[i]) == literal(pair.target[j]) else -1
    )


@tight
def is_copied(pair: Pair, i: int) -> bool:
    """Whether source token i stands unchanged in the target."""
    return pair.forth[i, 0] >= 0 and literal(pair.target[pair.forth[i, 0]]) == literal(pair.source[i])


@tight
def projection(pair: Pair, start: int, end: int) -> tuple[int, int]:
    """The shortest stretch low:high of the target with all the links of source[start:end]; 0:0 if none."""
    low, high = len(pair.target), 0
    for i in range(start, end):
        if pair.forth[i, 0] >= 0:
            low, high = min(low, pair.forth[i, 0]), max(high, pair.forth[i, 1] + 1)
    return min(low, high), high


@tight
def with_unlinked_parts(pair: Pair, low: int, high: int) -> tuple[int, int]:
    """Widen a stretch over the rest of its compounds, as far as that translates nothing else."""
    target, back = pair.target, pair.back
    while low < high and low >= 2 and role(target[low - 1]) == JOINT and back[low - 2, 0] < 0:
        low -= 2
    while low < high and high + 1 < len(target) and role(target[high]) == JOINT and back[high + 1, 0] < 0:
        high += 2
    return low, high
