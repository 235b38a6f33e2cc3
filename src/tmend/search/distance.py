"""Bit-parallel edit distance (Myers 1999, Hyyrö 2003) from one pattern to many texts."""

from typing import NamedTuple

import numpy as np

from tmend.base.kernels import step, tight
from tmend.search.lanes import count_set

_ONE, _TOP, _ALL = np.uint64(1), np.uint64(63), np.uint64(0xFFFFFFFFFFFFFFFF)


class Pattern(NamedTuple):
    """Bit i of a word's mask is set where the pattern's token i is that word."""

    rows: np.ndarray  # int32: each word's row of masks; row 0 is empty
    masks: np.ndarray  # uint64[rows, 64-bit limbs]
    state: np.ndarray  # uint64[2, limbs], scratch
    length: int


@step
def make_pattern(words: np.ndarray, rows: np.ndarray) -> Pattern:
    """`rows` has a zero for each word of the vocabulary, and must be zeroed again after use."""
    distinct = 0
    for word in words:
        if rows[word] == 0:
            distinct += 1
            rows[word] = distinct
    limbs = (len(words) + 63) // 64
    masks = np.zeros((distinct + 1, limbs), np.uint64)
    for at in range(len(words)):
        masks[rows[words[at]], at >> 6] |= _ONE << np.uint64(at & 63)
    return Pattern(rows, masks, np.empty((2, limbs), np.uint64), len(words))


@tight
def common(pattern: Pattern, text: np.ndarray) -> int:
    """The length of the longest common subsequence, at a third of the distance's cost."""
    limbs = pattern.masks.shape[1]
    if limbs <= 2:
        low = high = _ALL
        for word in text:
            row = pattern.rows[word]
            hits = low & pattern.masks[row, 0]
            total = low + hits
            carry = np.uint64(total < low)
            low = total | (low - hits)
            hits = high & pattern.masks[row, limbs - 1]
            high = (high + hits + carry) | (high - hits)
        return count_set(~low) + (count_set(~high) if limbs == 2 else 0)
    free = pattern.state[0]
    free[:] = _ALL
    for word in text:
        row, carry = pattern.rows[word], np.uint64(0)
        for limb in range(limbs):
            hits = free[limb] & pattern.masks[row, limb]
            total = free[limb] + hits
            overflow = total < hits or total + carry < total
            free[limb] = (total + carry) | (free[limb] - hits)
            carry = np.uint64(overflow)
    length = 0
    for limb in range(limbs):
        length += count_set(~free[limb])
    return length


@tight
def _advance(
    equal: np.uint64, up: np.uint64, down: np.uint64, more: np.uint64, less: np.uint64
) -> tuple[np.uint64, np.uint64, np.uint64, np.uint64]:
    """One limb of one column: its vertical steps up and down, and the horizontal step that it passes on."""
    equal |= less
    diagonal = (((equal & up) + up) ^ up) | equal | down
    plus, minus = down | ~(diagonal | up), up & diagonal
    shifted = (plus << _ONE) | more
    return (minus << _ONE) | less | ~(diagonal | shifted), shifted & diagonal, plus >> _TOP, minus >> _TOP


@tight
def distance(pattern: Pattern, text: np.ndarray) -> int:
    limbs = pattern.masks.shape[1]
    ups, downs = pattern.state[0], pattern.state[1]
    if limbs == 1:
        up, down = _ALL, np.uint64(0)
        for word in text:
            up, down, _, _ = _advance(pattern.masks[pattern.rows[word], 0], up, down, _ONE, np.uint64(0))
        ups[0], downs[0] = up, down
    else:
        ups[:], downs[:] = _ALL, 0
        for word in text:
            row, more, less = pattern.rows[word], _ONE, np.uint64(0)
            for limb in range(limbs):
                equal = pattern.masks[row, limb]
                ups[limb], downs[limb], more, less = _advance(equal, ups[limb], downs[limb], more, less)
    edits = len(text)  # the top of the last column, to which its vertical steps add up
    for limb in range(limbs):
        used = _ALL >> np.uint64(max(0, 64 * (limb + 1) - pattern.length))
        edits += count_set(ups[limb] & used) - count_set(downs[limb] & used)
    return edits
