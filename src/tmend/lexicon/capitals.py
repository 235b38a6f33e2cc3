"""Which words are capitalised inside a sentence. One that was never seen there goes by its ending."""

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import kernel, tight
from tmend.lexicon.counts import LOWER, UPPER, Counts, count, key_of
from tmend.lexicon.text import JOINT, Text, ending, kind, role, segment, shape, size, word
from tmend.text.tokens import ALL_CAPITALS, CAPITALISED, WORD

BY_WORD, BY_ENDING = range(2)
KEYS_A_TOKEN = 2
_SHORT = 5  # letters. The endings of articles and the like say nothing of an unseen word


@tight
def _key(case: int, how: int, token: int) -> np.uint64:
    seen_as = word(token) if how == BY_WORD else ending(token)
    return chain(key_of(case, how), np.uint64(seen_as))


@kernel
def case_keys(targets: Text, rows: np.ndarray, keys: np.ndarray) -> int:
    """Write the keys that some targets count, and return their number."""
    used = 0
    for row in rows:
        target, first = segment(targets, row), 0
        for at in range(1, len(target)):
            if role(target[at]) != JOINT and role(target[at - 1]) != JOINT:
                first = at  # the parts of a compound have the case of the first
            follows_word = first > 0 and kind(target[at]) == kind(target[first - 1]) == WORD
            if follows_word and not shape(target[first]) & shape(target[first - 1]) & ALL_CAPITALS:
                for how in range(KEYS_A_TOKEN if size(target[at]) > _SHORT else 1):
                    keys[used] = _key(UPPER if shape(target[first]) & CAPITALISED else LOWER, how, target[at])
                    used += 1
    return used


@tight
def usual_case(counts: Counts, token: int, loosest: int) -> int:
    """How often a word is capitalised, less how often it is not. `loosest` is BY_WORD or BY_ENDING."""
    for how in range(loosest + 1 if kind(token) == WORD else 0):
        lead = count(counts, _key(UPPER, how, token)) - count(counts, _key(LOWER, how, token))
        if lead:
            return lead
    return 0


@kernel
def usual_cases(counts: Counts, tokens: np.ndarray, loosest: int) -> np.ndarray:
    found = np.empty(len(tokens), np.int64)
    for at in range(len(tokens)):
        found[at] = usual_case(counts, tokens[at], loosest)
    return found
