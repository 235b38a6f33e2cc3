"""Counting the answers that a memory's units give to questions of grammar, and the chances that follow.

A question is such as "which ending does a word's translation have?". It is asked given something, such as the
word's own ending.
"""

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import tight
from tmend.lexicon.counts import Counts, count

Value = int | np.uint64
"""A word, a stem, an ending or a hash."""

KEYS_AN_ANSWER = 2
_ANY = np.uint64(0)
_TRUST = 3.0  # a prior counts as much as so many cases


@tight
def asked(topic: int, question: int, given: Value) -> np.uint64:
    """The topic is one of those in counts.py, and numbers its own questions."""
    return chain(chain(np.uint64(topic), np.uint64(question)), np.uint64(given))


@tight
def note(keys: np.ndarray, used: int, question: np.uint64, answer: Value) -> int:
    """Add the keys that one answer counts to keys[:used], and return how many there then are."""
    keys[used], keys[used + 1] = chain(question, np.uint64(answer)), chain(question, _ANY)
    return used + KEYS_AN_ANSWER


@tight
def chance(counts: Counts, question: np.uint64, answer: Value, prior: float) -> float:
    cases = count(counts, chain(question, _ANY))
    if not cases:
        return prior
    return (count(counts, chain(question, np.uint64(answer))) + _TRUST * prior) / (cases + _TRUST)
