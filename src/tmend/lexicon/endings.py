"""Which endings go together, as in "новую категорию"."""

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import kernel, tight
from tmend.lexicon.counts import ENDINGS, SHORT, Counts, count
from tmend.lexicon.text import EDGE, Text, ending, segment, word

KEYS_A_TOKEN = 6
BY_ENDING, BY_WORD, _ANY = range(3)
"""How a token is looked at."""
_SMOOTHING = 1.0  # a pair must be seen, or be expected, about so often to say anything


@tight
def _key(how_first: int, first: int, how_second: int, second: int) -> np.uint64:
    key = np.uint64(ENDINGS)
    for how, token in ((how_first, first), (how_second, second)):
        seen_as = word(token) if how == BY_WORD else ending(token) if how == BY_ENDING else 0
        key = chain(chain(key, np.uint64(how)), np.uint64(seen_as))
    return key


@kernel
def ending_keys(targets: Text, rows: np.ndarray, keys: np.ndarray) -> int:
    """Write the keys that some targets count, and return their number."""
    used = 0
    for row in rows:
        target, before = segment(targets, row), EDGE
        for at in range(len(target) + 1 if len(target) <= SHORT else 0):
            token = target[at] if at < len(target) else EDGE
            for how in (BY_ENDING, BY_WORD, _ANY):
                keys[used] = _key(_ANY, before, how, token)
                used += 1
            for how_first, how_second in ((BY_ENDING, BY_ENDING), (BY_ENDING, BY_WORD), (BY_WORD, BY_ENDING)):
                keys[used] = _key(how_first, before, how_second, token)
                used += 1
            before = token
    return used


@tight
def affinity(counts: Counts, how_first: int, first: int, how_second: int, second: int) -> float:
    """The logarithm of how much more often two tokens are neighbours than they would be by chance."""
    each = count(counts, _key(_ANY, 0, how_first, first)) * count(counts, _key(_ANY, 0, how_second, second))
    expected = each / (count(counts, _key(_ANY, 0, _ANY, 0)) + 1)
    return np.log(
        (count(counts, _key(how_first, first, how_second, second)) + _SMOOTHING) / (expected + _SMOOTHING)
    )
