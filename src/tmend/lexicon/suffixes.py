"""A suffix array over the sources, which finds every occurrence of a phrase."""

from typing import NamedTuple

import numpy as np

from tmend.base.hashing import group, scrambled
from tmend.base.kernels import kernel, tight
from tmend.lexicon.text import Text, is_last, word

LONGEST_PHRASE = 7


class Suffixes(NamedTuple):
    places: np.ndarray  # every token's place, sorted by the LONGEST_PHRASE words that start there
    rows: np.ndarray  # the segment that each is in


def sort_suffixes(text: Text) -> Suffixes:
    words = text.words()
    firsts, numbers = group(scrambled(words))
    ranks = np.argsort(np.argsort(words[firsts])).astype(np.int32)[numbers] + 1
    rows = np.repeat(np.arange(len(text.bounds) - 1, dtype=np.int32), np.diff(text.bounds))
    places = _radix_sort(ranks, len(firsts), text.bounds)
    return Suffixes(places, rows[places])


@kernel
def _radix_sort(ranks: np.ndarray, distinct: int, bounds: np.ndarray) -> np.ndarray:
    """Each word's rank is from 1 to `distinct`. Past a segment's end the digit is 0."""
    digits, places, moved = np.empty_like(ranks), np.empty_like(ranks), np.empty_like(ranks)
    for at in range(len(ranks)):
        places[at] = at
    for depth in range(LONGEST_PHRASE - 1, -1, -1):
        starts = np.zeros(distinct + 2, np.int64)
        for row in range(len(bounds) - 1):
            for at in range(bounds[row], bounds[row + 1]):
                digits[at] = ranks[at + depth] if at + depth < bounds[row + 1] else 0
                starts[digits[at] + 1] += 1
        for digit in range(distinct):
            starts[digit + 1] += starts[digit]
        for place in places:
            moved[starts[digits[place]]] = place
            starts[digits[place]] += 1
        places, moved = moved, places
    return places


@tight
def first_from(places: np.ndarray, tokens: np.ndarray, low: int, high: int, depth: int, wanted: int) -> int:
    """Among suffixes that share `depth` words, the first whose next word is at least `wanted`."""
    while low < high:
        middle = (low + high) >> 1
        at = places[middle] + depth
        below = (depth > 0 and is_last(tokens[at - 1])) or word(tokens[at]) < wanted
        low, high = (middle + 1, high) if below else (low, middle)
    return low
