"""A trigram model of a language's patterns, in which a short word is itself and a long one only its ending.

"kann nicht -et werden" is seen often in a memory that is far too small to have "kann nicht geöffnet werden".
"""

from typing import NamedTuple

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import kernel, tight
from tmend.lexicon.counts import PATTERN, SHORT, Counts, count, key_of, smoothed
from tmend.lexicon.text import EDGE, Text, ending, segment, size, word

_SHORT_WORD = 3  # letters
_UNSEEN, _KINDS = 0.5, 200  # each of about so many kinds of token is taken to have been seen so often
_TOTAL, _ALONE, _AFTER_ONE, _AFTER_TWO = range(4)


class _Keys(NamedTuple):
    total: np.uint64
    alone: np.uint64
    one_before: np.uint64  # the history of one token, and then the token after that history
    after_one: np.uint64
    two_before: np.uint64
    after_two: np.uint64


KEYS_A_TOKEN = len(_Keys._fields)


@tight
def _outline(token: int) -> np.uint64:
    return np.uint64(word(token) if size(token) <= _SHORT_WORD else ending(token))


@tight
def _keys(earlier: int, before: int, token: int) -> _Keys:
    one = chain(key_of(PATTERN, _AFTER_ONE), _outline(before))
    two = chain(chain(key_of(PATTERN, _AFTER_TWO), _outline(before)), _outline(earlier))
    alone = chain(key_of(PATTERN, _ALONE), _outline(token))
    return _Keys(
        key_of(PATTERN, _TOTAL), alone, one, chain(one, _outline(token)), two, chain(two, _outline(token))
    )


@kernel
def pattern_keys(targets: Text, rows: np.ndarray, keys: np.ndarray) -> int:
    """Write the keys that some targets count, and return their number."""
    used = 0
    for row in rows:
        target, earlier, before = segment(targets, row), EDGE, EDGE
        for at in range(len(target) + 1 if len(target) <= SHORT else 0):
            token = target[at] if at < len(target) else EDGE
            for key in _keys(earlier, before, token):
                keys[used] = key
                used += 1
            earlier, before = before, token
    return used


@tight
def pattern_ratios(counts: Counts, earlier: int, before: int, token: int) -> tuple[float, float]:
    """How much likelier a token is made by the one before it, and by the two before it."""
    keys = _keys(earlier, before, token)
    usual = (count(counts, keys.alone) + _UNSEEN) / (count(counts, keys.total) + _UNSEEN * _KINDS)
    after_one = smoothed(count(counts, keys.after_one), count(counts, keys.one_before), usual)
    after_two = smoothed(count(counts, keys.after_two), count(counts, keys.two_before), after_one)
    return after_one / usual, after_two / usual
