"""Phrase extraction: the translations that one layer of a memory has for the queries' phrases.

There is no phrase table. A phrase's occurrences are sampled from the suffix array and its translations
read off their alignments (Lopez 2007), so a unit counts from the moment that it is added, and stops
when it is hidden.
"""

from typing import Any, NamedTuple

import numpy as np

from tmend.base.hashing import chain, empty_table, slot_of
from tmend.base.kernels import kernel, prefetch, tight
from tmend.base.records import record
from tmend.lexicon.counts import GRAM, ORDER, Bitext, Counts, count
from tmend.lexicon.links import Pair, is_copied, pair_at, projection, twin_of, with_unlinked_parts
from tmend.lexicon.pool import IN_UNIT, MEMORY, NOT_COPIED, POOL, SOURCE, add_cover
from tmend.lexicon.suffixes import LONGEST_PHRASE, Suffixes, first_from
from tmend.lexicon.text import (
    Text,
    is_masked,
    is_meaningful,
    is_slot,
    literal,
    role,
    segment,
    word,
    words_of_stem,
)

BEST = 6
"""How many translations of a phrase are kept. More cost time, and are seldom chosen."""

_SAMPLES = 20  # occurrences of a phrase: more give truer chances, and cost time in proportion
_WIDENINGS = ((0, 0), (1, 0), (2, 0), (0, 1), (1, 1))
"""How many unlinked neighbours, such as articles, a translation may take in on its left and its right."""
_UNSURE = 0.6  # the weight of an occurrence whose translation is widened or empty; a plain one has 1
_RARE = 6  # for a word with fewer occurrences, those of its other forms are sampled too
_OTHER_FORM = 0.3  # the weight of one of those
_MORE_WORDS = 4  # a translation with this many more than twice its phrase's words is a misalignment

EXTRACTED = record(
    span=np.int64,  # see `span_of`
    key=np.uint64,  # the same for the same words
    weight=np.float64,  # how many of the sampled occurrences had this translation
    guessed=np.bool_,  # whether they were all of other forms of the word
    frequency=np.int64,  # how often its last words occur in any target
    query=np.int32,
    at=np.int32,  # the phrase's place in its query
    length=np.int32,
    row=np.int32,  # one unit that has it,
    start=np.int32,  # the phrase's place in that unit's source,
    low=np.int32,  # and the translation's place low:high in its target
    high=np.int32,
)
SAMPLE = record(
    taken=np.float64,
    occurrences=np.float64,
    low=np.int64,  # the suffixes that begin with the phrase
    high=np.int64,
    first=np.int64,  # its translations among those that were EXTRACTED
    end=np.int64,
)


class Searchable(NamedTuple):
    """One layer of a memory. Hidden units are passed over."""

    pairs: Bitext
    suffixes: Suffixes
    hidden: np.ndarray


def span_numbers(token: Any, length: Any) -> Any:
    """The number of the phrase of a given length that starts at a token of the batch. Takes arrays too."""
    return token * LONGEST_PHRASE + length - 1


span_of = tight(span_numbers)


@kernel
def extract(
    layer: Searchable, counts: Counts, queries: Text, which: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The BEST translations of every phrase of some queries, in order of span; and each span's SAMPLE."""
    spans = len(queries.tokens) * LONGEST_PHRASE
    found, samples = np.empty(spans * BEST, EXTRACTED), np.zeros(spans, SAMPLE)
    tally, used = np.empty(3 * _SAMPLES * len(_WIDENINGS), EXTRACTED), 0
    first_spans = empty_table(spans)  # a phrase that comes again, as the costliest do, is sampled only once
    for number in which:
        query = segment(queries, number)
        for at in range(len(query)):
            low, high, key = 0, len(layer.suffixes.places), np.uint64(0)
            for end in range(at + 1, min(at + LONGEST_PHRASE, len(query)) + 1):
                span, first = span_of(queries.bounds[number] + at, end - at), used
                key = chain(chain(key, np.uint64(literal(query[end - 1]))), np.uint64(role(query[end - 1])))
                slot, sample = slot_of(first_spans, key), samples[span]
                if first_spans.keys[slot]:
                    samples[span] = samples[first_spans.values[slot]]
                    for n in range(sample.first, sample.end):
                        found[used] = found[n]
                        used += 1
                else:
                    first_spans.keys[slot], first_spans.values[slot] = key, span
                    size = _tally_phrase(layer, low, high, query[at:end], tally, sample)
                    used = _keep_best(layer, counts, tally[:size], found, used)
                for each in found[first:used]:
                    each.span, each.query, each.at, each.length = span, number, at, end - at
                sample.first, sample.end, low, high = first, used, sample.low, sample.high
                if low == high:
                    break
    return found[:used], samples


@tight
def _tally_phrase(
    layer: Searchable, low: int, high: int, phrase: np.ndarray, tally: np.ndarray, sample: np.record
) -> int:
    """The suffixes low:high begin with all but the phrase's last word. Returns the tally's size."""
    low, high = _narrowed(layer, low, high, len(phrase) - 1, word(phrase[-1]), word(phrase[-1]) + 1)
    sample.low, sample.high = low, high
    size = _sample(layer, low, high, phrase, 1.0, tally, 0, sample)
    if len(phrase) == 1 and is_meaningful(phrase[0]) and sample.taken < _RARE:
        first, last = words_of_stem(phrase[0])
        first, last = _narrowed(layer, 0, len(layer.suffixes.places), 0, first, last)
        for start, stop in ((first, low), (high, last)):
            size = _sample(layer, start, stop, phrase, _OTHER_FORM, tally, size, sample)
    return size


@tight
def _narrowed(layer: Searchable, low: int, high: int, depth: int, first: int, end: int) -> tuple[int, int]:
    """Of the suffixes low:high, which share `depth` words, those whose next word is in first:end."""
    places, tokens = layer.suffixes.places, layer.pairs.source.tokens
    low = first_from(places, tokens, low, high, depth, first)
    return low, first_from(places, tokens, low, high, depth, end)


@tight
def _sample(
    layer: Searchable,
    low: int,
    high: int,
    phrase: np.ndarray,
    weight: float,
    tally: np.ndarray,
    size: int,
    sample: np.record,
) -> int:
    """Tally the translations of evenly spaced occurrences. Returns the tally's new size."""
    pairs, suffixes, taken = layer.pairs, layer.suffixes, min(high - low, _SAMPLES)
    _fetch_ahead(pairs, suffixes, low, high, taken)
    for n in range(taken):
        suffix = low + n * (high - low) // taken
        row = suffixes.rows[suffix]
        if not layer.hidden[row]:
            start, pair = suffixes.places[suffix] - pairs.source.bounds[row], pair_at(pairs, row)
            first, last = _translation(pair, start, phrase)
            if first <= last:
                size = _tally(pair, row, start, first, last, weight, tally, size)
            sample.taken += weight
            sample.occurrences += weight * (high - low) / taken
    return size


@tight
def _fetch_ahead(pairs: Bitext, suffixes: Suffixes, low: int, high: int, taken: int) -> None:
    """Sampled occurrences lie far apart. Waiting for all of them at once is much quicker than in turn."""
    for n in range(taken):
        suffix = low + n * (high - low) // taken
        prefetch(pairs.source.bounds, suffixes.rows[suffix])
        prefetch(pairs.target.bounds, suffixes.rows[suffix])
        prefetch(pairs.source.tokens, suffixes.places[suffix])
        prefetch(pairs.source_links, 2 * suffixes.places[suffix])
    for n in range(taken):
        suffix = low + n * (high - low) // taken
        at = pairs.target.bounds[suffixes.rows[suffix]] + pairs.source_links[suffixes.places[suffix], 0]
        prefetch(pairs.target.tokens, at)
        prefetch(pairs.target_links, 2 * at)


@tight
def _translation(pair: Pair, start: int, phrase: np.ndarray) -> tuple[int, int]:
    """The stretch low:high of the target that translates an occurrence, and nothing else.

    It is 0:0 for a single word that was left out, and low > high if the occurrence teaches nothing.
    """
    end, useless = start + len(phrase), (1, 0)
    for i in range(start, end):
        other_number = is_masked(pair.source[i]) and literal(pair.source[i]) != literal(phrase[i - start])
        if other_number and not is_copied(pair, i):
            return useless
    whole_unit = len(phrase) == len(pair.source)
    low, high = (0, len(pair.target)) if whole_unit else projection(pair, start, end)
    if high - low > 2 * len(phrase) + _MORE_WORDS or (high == 0 and len(phrase) > 1):
        return useless
    low, high = with_unlinked_parts(pair, low, high)
    for j in range(low, high):
        linked_outside = pair.back[j, 0] >= 0 and (pair.back[j, 0] < start or pair.back[j, 1] >= end)
        if linked_outside or (is_masked(pair.target[j]) and twin_of(pair, j) < 0):
            return useless
    return low, high


@tight
def _tally(
    pair: Pair, row: int, start: int, low: int, high: int, weight: float, tally: np.ndarray, size: int
) -> int:
    """Count the translation low:high, alone and with unlinked neighbours. Returns the tally's new size."""
    for left, right in _WIDENINGS:
        if left > low or high + right > len(pair.target) or (high == 0 and right > 0):
            continue
        key, fits = np.uint64(1), True
        for j in range(low - left, high + right):
            token = pair.target[j]
            fits &= low <= j < high or (pair.back[j, 0] < 0 and not is_slot(token))
            key = chain(key, np.uint64(word(token)))
            if is_masked(token):  # which of the phrase's slots it copies
                key = chain(key, np.uint64(pair.back[j, 0] - start))
        if not fits:
            continue
        n = 0
        while n < size and tally[n].key != key:
            n += 1
        entry = tally[n]
        if n == size:
            entry.key, entry.weight, entry.low, entry.guessed = key, 0.0, 0, weight < 1
            size += 1
        entry.weight += weight if left + right == 0 and high else weight * _UNSURE
        if entry.low == 0:  # a segment's first word says nothing of its case, so any other is preferred
            entry.row, entry.start, entry.low, entry.high = row, start, low - left, high + right
    return size


@tight
def _keep_best(layer: Searchable, counts: Counts, tally: np.ndarray, found: np.ndarray, used: int) -> int:
    """Add the tally's BEST to found[:used], and return how many that then has."""
    for place in range(used, used + min(len(tally), BEST)):
        best = 0
        for n in range(len(tally)):
            best = n if tally[n].weight > tally[best].weight else best
        found[place], kept = tally[best], found[place]
        kept.frequency = _frequency(counts, segment(layer.pairs.target, kept.row)[kept.low : kept.high])
        tally[best].weight = 0.0
    return used + min(len(tally), BEST)


@tight
def _frequency(counts: Counts, tokens: np.ndarray) -> int:
    key = np.uint64(GRAM)
    for back in range(1, min(len(tokens), ORDER) + 1):
        key = chain(key, np.uint64(word(tokens[-back])))
    return count(counts, key)


@kernel
def pooled(pairs: Bitext, ids: np.ndarray, queries: Text, found: np.ndarray) -> np.ndarray:
    """The pool's rows for extracted translations, end to end. Slots become the query's own."""
    size = 0
    for each in found:
        size += each.high - each.low
    pool, used = np.zeros(size, POOL), 0
    for each in found:
        pair, query = pair_at(pairs, each.row), segment(queries, each.query)
        for j in range(each.low, each.high):
            new, twin = pool[used], twin_of(pair, j)
            new.home, new.unit, new.at, new.guessed = IN_UNIT, ids[each.row], j, each.guessed
            for n in range(each.length):
                first, last = pair.forth[each.start + n, 0], pair.forth[each.start + n, 1]
                linked = first <= j <= last and pair.back[j, 0] >= 0
                of_whole_unit = first < 0 and each.length == len(pair.source) and j == each.low
                if linked or of_whole_unit:
                    add_cover(new, each.at + n)
            if twin >= each.start:
                new.copies, new.maker = each.at + twin - each.start, SOURCE
                new.token = query[new.copies]
            else:
                new.token, new.copies, new.maker = pair.target[j], NOT_COPIED, MEMORY
            used += 1
    return pool
