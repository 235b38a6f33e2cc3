"""Counting aligned pairs: each gives a list of keys, and a tally is the sorted keys with their counts."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import in_threads, kernel, tight
from tmend.lexicon import capitals, endings, forms, junctions, ordering, patterns
from tmend.lexicon.counts import (
    GRAM,
    LONE_SOURCE,
    LONE_TARGET,
    NEGATED,
    ORDER,
    SOURCE,
    TARGET,
    Bitext,
    key_of,
    link_key,
)
from tmend.lexicon.links import pair_at
from tmend.lexicon.text import EDGE, NEGATION, Text, role, segment, stem, word

Tally = tuple[np.ndarray, np.ndarray]

_TOKENS_A_TASK = 700_000  # more sort less often, and hold more memory at once
_MOST_LINKS = 4  # that are counted for one source word
_KEYS_A_SOURCE_TOKEN = 2 + _MOST_LINKS + ordering.KEYS_A_TOKEN + junctions.KEYS_A_TOKEN + forms.KEYS_A_TOKEN
_KEYS_A_TARGET_TOKEN = 3 + ORDER + capitals.KEYS_A_TOKEN + endings.KEYS_A_TOKEN + patterns.KEYS_A_TOKEN


def tally(pairs: Bitext, rows: np.ndarray, links_only: bool = False) -> Tally:
    """The tally of some pairs. Alignment needs `links_only`."""

    def length(side: Text, some: np.ndarray) -> int:
        return int((side.bounds[some + 1] - side.bounds[some]).sum())

    def part(some: np.ndarray) -> Tally:
        sizes = length(pairs.source, some), length(pairs.target, some)
        keys = np.empty(
            _KEYS_A_SOURCE_TOKEN * sizes[0] + _KEYS_A_TARGET_TOKEN * (sizes[1] + len(some)) + 2, np.uint64
        )
        totals, used = keys[:2], _link_keys(pairs, some, keys)
        if not links_only:
            for of_pairs in _gram_keys, ordering.ordering_keys, junctions.junction_keys, forms.form_keys:
                used += of_pairs(pairs, some, keys[used:])
            for of_targets in capitals.case_keys, endings.ending_keys, patterns.pattern_keys:
                used += of_targets(pairs.target, some, keys[used:])
        distinct, counts = np.unique(keys[:used], return_counts=True)
        counts[np.searchsorted(distinct, totals)] = sizes
        return distinct, counts.astype(np.int32)

    return added(in_threads(part, np.array_split(rows, length(pairs.target, rows) // _TOKENS_A_TASK + 1)))


def added(tallies: Iterable[Tally]) -> Tally:
    """The sum of tallies. Those of like size are merged as they come, so few are held at once."""
    waiting: list[Tally] = []
    for keys, counts in tallies:
        while waiting and len(waiting[-1][0]) < 2 * len(keys):
            keys, counts = _merged(*waiting.pop(), keys, counts)
        waiting.append((keys, counts))
    return reduce(lambda one, other: _merged(*one, *other), reversed(waiting))


@kernel
def _merged(keys: np.ndarray, counts: np.ndarray, other_keys: np.ndarray, other_counts: np.ndarray) -> Tally:
    most = len(keys) + len(other_keys)
    all_keys, sums = np.empty(most, np.uint64), np.empty(most, np.int32)
    one = other = used = 0
    while one < len(keys) or other < len(other_keys):
        takes_one = other == len(other_keys) or (one < len(keys) and keys[one] <= other_keys[other])
        takes_other = one == len(keys) or (other < len(other_keys) and other_keys[other] <= keys[one])
        all_keys[used] = keys[one] if takes_one else other_keys[other]
        sums[used] = (counts[one] if takes_one else 0) + (other_counts[other] if takes_other else 0)
        one, other, used = one + takes_one, other + takes_other, used + 1
    return all_keys[:used], sums[:used]


@kernel
def _link_keys(pairs: Bitext, rows: np.ndarray, keys: np.ndarray) -> int:
    """Write the keys of the two totals, then those of stems and links. Returns their number."""
    keys[0], keys[1], used = key_of(SOURCE, 0), key_of(TARGET, 0), 2
    for row in rows:
        source, target, forth, back = pair_at(pairs, row)
        used = _stem_keys(source, forth, SOURCE, LONE_SOURCE, keys, used)
        used = _stem_keys(target, back, TARGET, LONE_TARGET, keys, used)
        for i in range(len(source)):
            for j in range(max(0, forth[i, 0]), min(forth[i, 1] + 1, forth[i, 0] + _MOST_LINKS)):
                if back[j, 0] <= i <= back[j, 1]:
                    keys[used] = link_key(stem(source[i]), stem(target[j]))
                    used += 1
    return used


@tight
def _stem_keys(
    tokens: np.ndarray, links: np.ndarray, every: int, lone: int, keys: np.ndarray, used: int
) -> int:
    for at in range(len(tokens)):
        keys[used] = key_of(every, stem(tokens[at]))
        used += 1
        if links[at, 0] < 0:
            keys[used] = key_of(lone, stem(tokens[at]))
            used += 1
    return used


@kernel
def _gram_keys(pairs: Bitext, rows: np.ndarray, keys: np.ndarray) -> int:
    used = 0
    for row in rows:
        target, negated = segment(pairs.target, row), False
        for token in segment(pairs.source, row):
            negated |= role(token) == NEGATION
        for token in target[: len(target) * negated]:
            keys[used] = key_of(NEGATED, word(token))
            used += 1
        for at in range(len(target) + 1):
            key = np.uint64(GRAM)
            for back in range(at, max(at - ORDER, -2), -1):
                keys[used] = key = chain(
                    key, np.uint64(word(target[back] if 0 <= back < len(target) else EDGE))
                )
                used += 1
    return used
