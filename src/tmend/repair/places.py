"""Finding τ: the place of a sub-segment's translation in a match's target."""

import numpy as np

from tmend.base.hashing import value_of
from tmend.base.kernels import tight
from tmend.base.records import record
from tmend.lexicon.hmm import LONGEST
from tmend.lexicon.links import Pair, projection
from tmend.lexicon.offers import Offers, fragment_key
from tmend.lexicon.ordering import last_word
from tmend.lexicon.pool import GLOSSARY, MT
from tmend.lexicon.text import is_joiner, kind, segment
from tmend.text.tokens import WORD

ALIGNED, FOUND, STRANGERS_FIRST, STRANGERS_LAST = range(4)
"""Kinds of place. FOUND is word for word. A stranger is a word inside τ that translates something
outside σ; it stays, before or after τ′."""

SITE = record(low=np.int64, high=np.int64, kind=np.int64, sure=np.float64)
"""One place low:high in the target, and how sure it is, from 0 to 1."""
MOST_SITES = 2 * LONGEST + 8
MOST_STRANGERS = 12

_SHORT = 12  # in a target of up to so many tokens, far-off places are tried too
_WIDER = 2  # unlinked neighbours, such as articles, that τ may take in on one side
# How sure each kind of guess is. The ranker reads these, so their order matters more than their values.
_WIDENED, _BETWEEN_NEIGHBOURS, _PAST_NEIGHBOUR, _WITH_STRANGERS = 0.7, 0.6, 0.3, 0.3
_UNLINKED, _AT_EDGE = 0.5, 0.1


@tight
def locate(
    pair: Pair,
    filled: np.ndarray,
    offers: Offers,
    start: int,
    end: int,
    mismatch: np.record,
    sites: np.ndarray,
) -> int:
    """Write the SITEs that σ = source[start:end] may have, and return their number.

    `filled` is the target with the query's slots. The alignment is not believed where it disagrees with a
    word-for-word find of the mismatch inside σ.
    """
    found = _found(pair.source[start:end], filled, offers, sites)
    if found:
        return found
    core = _found(pair.source[mismatch.old_start : mismatch.old_end], filled, offers, sites)
    low, high, kept = sites[0].low, sites[0].high, 0
    for n in range(_aligned(pair, start, end, sites)):
        sites[kept] = sites[n]
        kept += not core or (sites[n].low <= low and high <= sites[n].high)
    return kept


@tight
def _add(sites: np.ndarray, used: int, low: int, high: int, how: int, sure: float) -> int:
    site = sites[used]
    site.low, site.high, site.kind, site.sure = low, high, how, sure
    return used + 1


@tight
def _found(fragment: np.ndarray, filled: np.ndarray, offers: Offers, sites: np.ndarray) -> int:
    """Where an outside translation of the fragment occurs word for word."""
    used = 0
    for maker in (GLOSSARY, MT):
        wanted = segment(offers.targets, value_of(offers.numbers, fragment_key(fragment, maker)))
        for low in range(len(filled) - len(wanted) + 1 if len(wanted) else 0):
            if fragment_key(filled[low : low + len(wanted)], maker) == fragment_key(wanted, maker):
                used = _add(sites, used, low, low + len(wanted), FOUND, 1.0)
    return used


@tight
def _aligned(pair: Pair, start: int, end: int, sites: np.ndarray) -> int:
    low, high = projection(pair, start, end)
    if high == 0:
        used = _insertions(pair, start, end, sites)
        return _unlinked_runs(pair, sites, used) if start < end else used
    strangers = 0
    for j in range(low, high):
        strangers += is_stranger(pair, j, start, end)
    if strangers > MOST_STRANGERS:
        return 0
    if strangers:
        used = _add(sites, 0, low, high, STRANGERS_FIRST, _WITH_STRANGERS)
        return _add(sites, used, low, high, STRANGERS_LAST, _WITH_STRANGERS)
    used, wider, further = _add(sites, 0, low, high, ALIGNED, 1.0), low, high
    while wider > max(0, low - _WIDER) and pair.back[wider - 1, 0] < 0:
        wider -= 1
        used = _add(sites, used, wider, high, ALIGNED, _WIDENED)
    while further < min(len(pair.target), high + _WIDER) and pair.back[further, 0] < 0:
        further += 1
        used = _add(sites, used, low, further, ALIGNED, _WIDENED)
    if wider < low and further > high:
        used = _add(sites, used, wider, further, ALIGNED, _WIDENED * _WIDENED)
    return used


@tight
def _unlinked_runs(pair: Pair, sites: np.ndarray, used: int) -> int:
    """σ's translation was not found, so it may be a run of unlinked words near one of the given sites."""
    given, low = used, 0
    while low < len(pair.target):
        high = low
        while high < len(pair.target) and pair.back[high, 0] < 0 and _is_wordlike(pair.target[high]):
            high += 1
        near = len(pair.target) <= _SHORT
        for site in sites[:given]:
            near |= low <= site.low <= high
        if near and low < high:
            used = _add(sites, used, low, high, ALIGNED, _UNLINKED)
        low = high + 1
    return used


@tight
def _is_wordlike(token: int) -> bool:
    return kind(token) == WORD or is_joiner(token)


@tight
def _insertions(pair: Pair, start: int, end: int, sites: np.ndarray) -> int:
    """There is nothing to replace, so τ′ goes on either side of what σ's linked neighbours became."""
    before, after, size = start - 1, end, len(pair.target)
    while before >= 0 and pair.forth[before, 0] < 0:
        before -= 1
    while after < len(pair.source) and pair.forth[after, 0] < 0:
        after += 1
    ahead = projection(pair, max(before, 0), before + 1)
    behind = projection(pair, after, after + 1) if after < len(pair.source) else (size, size)
    used = _add(sites, 0, ahead[1], ahead[1], ALIGNED, _BETWEEN_NEIGHBOURS)
    used = _add(sites, used, behind[0], behind[0], ALIGNED, _BETWEEN_NEIGHBOURS)
    used = _add(sites, used, behind[1], behind[1], ALIGNED, _PAST_NEIGHBOUR)
    used = _add(sites, used, ahead[0], ahead[0], ALIGNED, _PAST_NEIGHBOUR)
    if size <= _SHORT:
        for edge in (0, last_word(pair.target) + 1):
            used = _add(sites, used, edge, edge, ALIGNED, _AT_EDGE)
    return used


@tight
def is_stranger(pair: Pair, j: int, start: int, end: int) -> bool:
    """Whether target token j translates only something outside source[start:end]."""
    return pair.back[j, 0] >= end or 0 <= pair.back[j, 1] < start
