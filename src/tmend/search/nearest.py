"""The exact top k by edit distance.

With L the longer length, score = (L - distance) / L, and

    L - distance  <=  longest common subsequence  <=  multiset overlap  <=  the shorter length.

Each bound is cheaper than the one on its left, and a segment is dropped only when a bound falls short.
The lengths leave a window of places. In it, the overlap of 512 segments at a time is counted by adding
the bitmaps of the query's elements into bit planes: plane p holds bit p of each segment's count.
Once k matches are held, the k-th score is the threshold.
"""

from typing import Any, NamedTuple

import numpy as np

from tmend.base.kernels import kernel, prefetch, tight
from tmend.search.distance import Pattern, common, distance, make_pattern
from tmend.search.lanes import BITS, WORDS, any_set, load, lowest_set, spread, store

_ONE = np.uint64(1)
_GROUP = 8  # bitmaps that are added at once


class Arrays(NamedTuple):
    words: np.ndarray  # the segments, shortest first; word 0 is any unknown word
    bounds: np.ndarray
    rows: np.ndarray  # the caller's row for each place
    by_length: np.ndarray  # the first place with at least this many tokens
    first: np.ndarray  # a word's elements are first[word]:first[word + 1]
    counts: np.ndarray  # the number of segments with each element
    bitmap_at: np.ndarray  # where its bitmap starts; 0, the empty bitmap, if it has a list
    bitmaps: np.ndarray
    list_at: np.ndarray
    lists: np.ndarray


class Wanted(NamedTuple):
    threshold: float
    perfect: bool
    hidden: np.ndarray  # by row; may be empty


class _Query(NamedTuple):
    pattern: Pattern
    bitmaps: np.ndarray  # where its common elements' bitmaps start, rarest first, padded to whole groups
    common: int  # how many of those there are
    listed: np.ndarray  # the counts of its rare elements: [blocks, listed_planes, WORDS]
    listed_planes: int
    planes: np.ndarray  # the counts in the block at hand: [planes, WORDS]
    passed: np.ndarray  # [WORDS]
    rows: np.ndarray  # the best so far
    scores: np.ndarray


@kernel
def nearest(
    index: Arrays,
    words: np.ndarray,
    bounds: np.ndarray,
    queries: np.ndarray,
    wanted: Wanted,
    rows: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill the given queries' rows of `rows` and `scores`."""
    longest = 0
    for query in queries:
        longest = max(longest, bounds[query + 1] - bounds[query])
    seen = np.zeros(len(index.first), np.int32)
    listed = np.zeros((len(index.rows) // BITS + 1) * _bit_length(longest) * WORDS, np.uint64)
    planes, passed = np.empty(64 * WORDS, np.uint64), np.empty(WORDS, np.uint64)
    rare, bitmaps = np.empty(longest, np.int64), np.empty(longest + _GROUP, np.int64)
    for number in queries:
        text = words[bounds[number] : bounds[number + 1]]
        low, high = _window(index, len(text), wanted.threshold)
        if len(text) == 0 or low >= high:
            continue
        rares, commons = _sort_elements(index, text, seen, rare, bitmaps)
        depth = _bit_length(rares)
        query = _Query(
            make_pattern(text, seen),
            bitmaps,
            commons,
            listed,
            depth,
            planes[: max(3, _bit_length(rares + commons)) * WORDS],
            passed,
            rows[number],
            scores[number],
        )
        _count_listed(index, query, rare[:rares], low, high)
        _scan(index, query, wanted)
        listed[low // BITS * depth * WORDS : ((high - 1) // BITS + 1) * depth * WORDS] = 0
        for word in text:
            seen[word] = 0


@tight
def _bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits


@tight
def _needed(threshold: float, longer: int) -> int:
    """The least overlap that can reach the threshold; rounding may only make it lower."""
    return int(np.ceil(threshold * longer - 1e-9))


@tight
def _window(index: Arrays, length: int, threshold: float) -> tuple[int, int]:
    """The places whose length allows the threshold: shorter / longer >= threshold."""
    last = len(index.by_length) - 1
    longest = int(length / threshold + 1e-9) if threshold * last > length else last
    shortest = max(1, _needed(threshold, length))
    return index.by_length[min(shortest, last)], index.by_length[min(longest + 1, last)]


@tight
def _sort_elements(
    index: Arrays, text: np.ndarray, seen: np.ndarray, rare: np.ndarray, bitmaps: np.ndarray
) -> tuple[int, int]:
    """Write the text's rare elements, and its common ones' bitmaps, and return how many of each."""
    rares = commons = 0
    for word in text:
        element = index.first[word] + seen[word]
        seen[word] += 1
        if element >= index.first[word + 1]:
            continue  # no segment has the word so many times
        if index.bitmap_at[element] == 0:
            rare[rares] = element
            rares += 1
            continue
        at = commons
        while at and index.counts[bitmaps[at - 1]] > index.counts[element]:
            bitmaps[at] = bitmaps[at - 1]
            at -= 1
        bitmaps[at] = element
        commons += 1
    for word in text:
        seen[word] = 0
    for at in range(commons + _GROUP):
        bitmaps[at] = index.bitmap_at[bitmaps[at]] if at < commons else 0
    return rares, commons


@tight
def _count_listed(index: Arrays, query: _Query, elements: np.ndarray, low: int, high: int) -> None:
    for element in elements:
        at, end = index.list_at[element], index.list_at[element + 1]
        above = end
        while at < above:
            middle = (at + above) >> 1
            at, above = (middle + 1, above) if index.lists[middle] < low else (at, middle)
        while at < end and index.lists[at] < high:
            place = np.uint64(index.lists[at])
            word = place // np.uint64(BITS) * np.uint64(query.listed_planes * WORDS)
            word += (place >> np.uint64(6)) % np.uint64(WORDS)
            carry = _ONE << (place & np.uint64(63))
            while carry:
                query.listed[word] ^= carry
                carry &= ~query.listed[word]
                word += np.uint64(WORDS)
            at += 1


@tight
def _scan(index: Arrays, query: _Query, wanted: Wanted) -> None:
    """Go up from the query's own length, then down, so that good matches narrow the window early."""
    length, threshold = query.pattern.length, wanted.threshold
    low, high = _window(index, length, threshold)
    middle = min(index.by_length[min(length, len(index.by_length) - 1)], high - 1) // BITS
    for direction in (1, -1):
        block = middle if direction == 1 else middle - 1
        shortest = 0
        while low // BITS <= block and (direction == -1 or block * BITS < high):
            if direction == 1:
                while index.by_length[shortest + 1] <= block * BITS:
                    shortest += 1
            if _overlaps(index.bitmaps, query, block, _needed(threshold, max(length, shortest)), direction):
                _verify(index, query, wanted, block, low, high)
                if query.rows[-1] >= 0 and query.scores[-1] > threshold:
                    threshold = query.scores[-1]
                    low, high = _window(index, length, threshold)
            block += direction


@tight
def _add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """The sum and the carry of three bits, in every lane."""
    odd = a ^ b
    return odd ^ c, (a & b) | (odd & c)


@tight
def _at_least(planes: np.ndarray, count: int) -> Any:
    """The segments whose count is at least this, compared from the lowest bit up."""
    enough = spread(-1)
    for plane in range(len(planes) // WORDS):
        bits = load(planes, plane * WORDS)
        enough = (bits & enough) | ((bits | enough) & spread(((count >> plane) & 1) - 1))
    return enough & spread(-1 if count >> (len(planes) // WORDS) == 0 else 0)


@tight
def _overlaps(bitmaps: np.ndarray, query: _Query, block: int, needed: int, direction: int) -> bool:
    """Count a block's overlaps, and say whether any reaches `needed`; those that do are `query.passed`."""
    planes, starts, at = query.planes, query.bitmaps, block * WORDS
    for plane in range(len(planes) // WORDS):
        listed = plane < query.listed_planes
        store(
            planes,
            plane * WORDS,
            load(query.listed, at * query.listed_planes + plane * WORDS) if listed else spread(0),
        )
    for n in range(0, query.common, _GROUP):
        # Even if it had every element that is left, a segment needs this many by now.
        so_far = needed - (query.common - n)
        if so_far >= 3 and not any_set(_at_least(planes, so_far)):
            return False
        for ahead in range(_GROUP):
            prefetch(bitmaps, starts[n + ahead] + at + 3 * WORDS * direction)
        ones, twos_a = _add(load(planes, 0), load(bitmaps, starts[n] + at), load(bitmaps, starts[n + 1] + at))
        ones, twos_b = _add(ones, load(bitmaps, starts[n + 2] + at), load(bitmaps, starts[n + 3] + at))
        twos, fours_a = _add(load(planes, WORDS), twos_a, twos_b)
        ones, twos_a = _add(ones, load(bitmaps, starts[n + 4] + at), load(bitmaps, starts[n + 5] + at))
        ones, twos_b = _add(ones, load(bitmaps, starts[n + 6] + at), load(bitmaps, starts[n + 7] + at))
        twos, fours_b = _add(twos, twos_a, twos_b)
        fours, carry = _add(load(planes, 2 * WORDS), fours_a, fours_b)
        store(planes, 0, ones)
        store(planes, WORDS, twos)
        store(planes, 2 * WORDS, fours)
        for word in range(3 * WORDS, len(planes), WORDS):
            bits = load(planes, word)
            store(planes, word, bits ^ carry)
            carry = bits & carry
    passed = _at_least(planes, needed)
    store(query.passed, 0, passed)
    return any_set(passed)


@tight
def _verify(index: Arrays, query: _Query, wanted: Wanted, block: int, low: int, high: int) -> None:
    """Try the tighter bounds, and then the distance, on the segments of a block that passed."""
    for word in range(WORDS):
        bits = query.passed[word]
        while bits:
            bit = lowest_set(bits)
            bits &= bits - _ONE
            place = block * BITS + word * 64 + bit
            if not low <= place < high:
                continue
            overlap = 0
            for plane in range(len(query.planes) // WORDS):
                overlap |= (
                    int(np.int64((query.planes[plane * WORDS + word] >> np.uint64(bit)) & _ONE)) << plane
                )
            text, row = index.words[index.bounds[place] : index.bounds[place + 1]], index.rows[place]
            longer = max(len(text), query.pattern.length)
            if not _enters(query, wanted, overlap / longer, row) or (
                len(wanted.hidden) and wanted.hidden[row]
            ):
                continue
            if not _enters(query, wanted, common(query.pattern, text) / longer, row):
                continue
            score = (longer - distance(query.pattern, text)) / longer
            if _enters(query, wanted, score, row) and (wanted.perfect or score < 1):
                _insert(query, score, row)


@tight
def _enters(query: _Query, wanted: Wanted, score: float, row: int) -> bool:
    return score >= wanted.threshold and _beats(query, score, row, len(query.rows) - 1)


@tight
def _beats(query: _Query, score: float, row: int, rank: int) -> bool:
    return score > query.scores[rank] or (score == query.scores[rank] and row > query.rows[rank])


@tight
def _insert(query: _Query, score: float, row: int) -> None:
    rank = len(query.rows) - 1
    while rank and _beats(query, score, row, rank - 1):
        query.rows[rank], query.scores[rank] = query.rows[rank - 1], query.scores[rank - 1]
        rank -= 1
    query.rows[rank], query.scores[rank] = row, score
