"""Which token of a query answers to which token of a match's source."""

import numpy as np

from tmend.base.kernels import step, tight
from tmend.lexicon.text import is_meaningful, is_slot, is_symbol, kind, literal
from tmend.text.tokens import ALONE, VARIABLE

NO_PARTNER = -1

_MOST_CELLS = 4_000_000  # two longer segments are compared only at their ends
# What it gains to pair two tokens. Only their order matters, and that a run is worth a little.
_EQUAL_WORDS, _EQUAL, _SAME_KIND_OF_SLOT, _BOTH_PLACEHOLDERS, _IN_RUN = 14, 10, 9, 8, 2


@tight
def _likeness(ours: int, theirs: int) -> int:
    if literal(ours) == literal(theirs):
        return _EQUAL_WORDS if is_meaningful(ours) else _EQUAL
    if (is_slot(ours) and kind(ours) == kind(theirs)) or (is_symbol(ours) and is_symbol(theirs)):
        return _SAME_KIND_OF_SLOT
    return _BOTH_PLACEHOLDERS if _is_placeholder(ours) and _is_placeholder(theirs) else 0


@tight
def _is_placeholder(token: int) -> bool:
    return (kind(token) == VARIABLE) | (kind(token) == ALONE)


@step
def partners_of(source: np.ndarray, query: np.ndarray) -> np.ndarray:
    """Each source token's place in the query: the heaviest common subsequence, runs preferred."""
    partners = np.full(len(source), NO_PARTNER, np.int64)
    if len(source) * len(query) > _MOST_CELLS:
        _pair_ends(source, query, partners)
        return partners
    best = np.zeros((len(source) + 1, len(query) + 1), np.int64)
    for i in range(len(source)):
        for k in range(len(query)):
            gain = _likeness(source[i], query[k])
            if gain:
                continues = i == k == 0 or (i > 0 and k > 0 and _likeness(source[i - 1], query[k - 1]) > 0)
                ends = i + 1 == len(source) and k + 1 == len(query)
                gain += _IN_RUN * continues + _IN_RUN * ends
            best[i + 1, k + 1] = max(best[i, k] + gain, best[i, k + 1], best[i + 1, k])
    i, k = len(source), len(query)
    while i and k:
        if best[i, k] == best[i - 1, k]:
            i -= 1
        elif best[i, k] == best[i, k - 1]:
            k -= 1
        else:
            i, k = i - 1, k - 1
            partners[i] = k
    return partners


@tight
def _pair_ends(source: np.ndarray, query: np.ndarray, partners: np.ndarray) -> None:
    head, tail, shorter = 0, 0, min(len(source), len(query))
    while head < shorter and _likeness(source[head], query[head]):
        partners[head] = head
        head += 1
    while head + tail < shorter and _likeness(source[-1 - tail], query[-1 - tail]):
        tail += 1
        partners[-tail] = len(query) - tail


@tight
def pair_moved(token: int, query: np.ndarray, partners: np.ndarray) -> int:
    """The first place where the query has the same slot or meaningful word, with no partner yet."""
    movable = (is_slot(token) or is_meaningful(token)) and len(query) * len(partners) <= _MOST_CELLS
    for k in range(len(query) if movable else 0):
        if literal(query[k]) == literal(token):
            taken = False
            for partner in partners:
                taken |= partner == k
            if not taken:
                return k
    return NO_PARTNER
