"""Where a word's translation tends to stand: before or after its neighbours', and whether at the end.

In German, "Delete" in first place is usually translated in last place. A word that the memory lacks goes by
its ending, as "-ed" tells much.
"""

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import kernel, tight
from tmend.base.records import record
from tmend.lexicon.counts import ORDERING, SHORT, Bitext, Counts, count
from tmend.lexicon.links import Pair, pair_at
from tmend.lexicon.text import Text, ending, has_place, kind, segment, stem
from tmend.text.tokens import WORD

KEYS_A_TOKEN = 6
_NEXT, _PREVIOUS, _ENDS_IF_LAST, _ENDS_IF_NOT = range(4)
_PRIOR, _PRIOR_WEIGHT = 0.25, 2.0  # what is believed of an unseen ending, and as firmly as so many cases

HABIT = record(
    swaps_next=np.float32,  # the chance that the next word's translation comes before its own
    swaps_previous=np.float32,
    ends=np.float32,  # the chance that its translation is the target's last word
)


@tight
def _key(question: int, answer: bool, by_stem: bool, token: int) -> np.uint64:
    key = chain(chain(np.uint64(ORDERING), np.uint64(question)), np.uint64(answer))
    return chain(chain(key, np.uint64(by_stem)), np.uint64(stem(token) if by_stem else ending(token)))


@tight
def _note(keys: np.ndarray, used: int, question: int, answer: bool, token: int) -> int:
    keys[used], keys[used + 1] = _key(question, answer, True, token), _key(question, answer, False, token)
    return used + 2


@tight
def last_word(tokens: np.ndarray) -> int:
    at = len(tokens) - 1
    while at >= 0 and kind(tokens[at]) != WORD:
        at -= 1
    return at


@kernel
def ordering_keys(pairs: Bitext, rows: np.ndarray, keys: np.ndarray) -> int:
    """Write the keys that some pairs count, and return their number."""
    used = 0
    for row in rows:
        pair = pair_at(pairs, row)
        if len(pair.source) <= SHORT:
            used = _note_pair(pair, keys, used)
    return used


@tight
def _note_pair(pair: Pair, keys: np.ndarray, used: int) -> int:
    before, source_end, target_end = -1, last_word(pair.source), last_word(pair.target)
    for i in range(len(pair.source)):
        if has_place(pair.source[i]) and pair.forth[i, 0] >= 0:
            question = _ENDS_IF_LAST if i == source_end else _ENDS_IF_NOT
            used = _note(keys, used, question, pair.forth[i, 1] >= target_end, pair.source[i])
            if before >= 0 and pair.forth[i, 0] != pair.forth[before, 0]:
                swapped = pair.forth[i, 0] < pair.forth[before, 0]
                used = _note(keys, used, _NEXT, swapped, pair.source[before])
                used = _note(keys, used, _PREVIOUS, swapped, pair.source[i])
            before = i
    return used


@kernel
def habits(counts: Counts, queries: Text) -> np.ndarray:
    """The HABIT of each token of the queries."""
    found = np.zeros(len(queries.tokens), HABIT)
    for number in range(len(queries.bounds) - 1):
        query = segment(queries, number)
        end = last_word(query)
        for i in range(len(query)):
            habit = found[queries.bounds[number] + i]
            habit.swaps_next = _chance(counts, _NEXT, query[i])
            habit.swaps_previous = _chance(counts, _PREVIOUS, query[i])
            habit.ends = _chance(counts, _ENDS_IF_LAST if i == end else _ENDS_IF_NOT, query[i])
    return found


@tight
def _chance(counts: Counts, question: int, token: int) -> float:
    chance = _PRIOR
    for by_stem in (False, True):
        yes, no = (
            count(counts, _key(question, True, by_stem, token)),
            count(counts, _key(question, False, by_stem, token)),
        )
        chance = (yes + _PRIOR_WEIGHT * chance) / (yes + no + _PRIOR_WEIGHT)
    return chance
