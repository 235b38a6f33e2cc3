"""The gaps that operators fill, and the translations τ′ that may fill them.

A gap is one mismatch, or a few close ones with the words between them. Each is tried with several amounts
of context, since a phrase with its neighbours is translated more surely, but is less often in the memory.
"""

from typing import NamedTuple

import numpy as np

from tmend.base.ragged import bounds_by, places_of, ranks_within
from tmend.base.records import record, records, stacked
from tmend.lexicon.counts import Bitext, Counts
from tmend.lexicon.decoder import STRETCH, decode
from tmend.lexicon.extraction import span_numbers
from tmend.lexicon.hmm import LONGEST
from tmend.lexicon.phrases import COMPOSED, COPIED, SEEN, Options
from tmend.lexicon.suffixes import LONGEST_PHRASE
from tmend.lexicon.text import Text

CONTEXTS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 1), (1, 2), (2, 2))
"""Words of context before and after a gap."""
NO_SPAN = -1

# More of any of these gives the ranker more to choose from, and takes time in proportion.
_MOST_MISMATCHES = 3  # in one gap
_WIDEST_BETWEEN = 2  # words between two of them
_OPTIONS = 5  # of a span, from the memory or from outside
_COMPOSED = 3

_COMPOSED_CHANCE = 0.3  # of the best; the ranker reads these two
_COPY_CHANCE = 0.02

GAP = record(
    match=np.int64,
    first=np.int64,  # its first and last mismatch, counted within the match
    last=np.int64,
    old_start=np.int64,  # as in a MISMATCH
    old_end=np.int64,
    new_start=np.int64,
    new_end=np.int64,
    spans=(np.int64, len(CONTEXTS)),  # the number of σ′ with each context, or NO_SPAN if there is no room
)
FILLING = record(
    span=np.int64,
    start=np.int64,  # it is `Fillings.rows[start:end]`
    end=np.int64,
    kind=np.int64,  # as in an OPTION
    chance=np.float64,
    weight=np.float64,
)


class Fillings(NamedTuple):
    """Span s has the fillings[bounds[s]:bounds[s + 1]]. A span serves all of its query's matches."""

    bounds: np.ndarray
    fillings: np.ndarray
    rows: np.ndarray  # of the pool


class Spans(NamedTuple):
    """Distinct stretches σ′ of the batch's tokens."""

    stretches: np.ndarray
    bare: (
        np.ndarray
    )  # whether it has so little context that it may be composed from shorter phrases, or copied


def find_gaps(
    mismatches: np.ndarray, pairs: Bitext, owners: np.ndarray, queries: Text
) -> tuple[np.ndarray, Spans]:
    """The GAPs in order of match, and their spans. `owners` has each match's query."""
    lengths = np.diff(pairs.source.bounds), np.diff(pairs.target.bounds), np.diff(queries.bounds)[owners]
    mismatches = mismatches[(np.maximum.reduce(lengths) <= LONGEST)[mismatches["match"]]]
    match, starts, ends = mismatches["match"], mismatches["old_start"], mismatches["old_end"]
    room_before, room_after = mismatches["room_before"], mismatches["room_after"]
    reaches_next = (np.diff(match, append=-1) == 0) & (np.roll(starts, -1) - ends == room_after)
    first, last = _runs(reaches_next & (room_after <= _WIDEST_BETWEEN))

    before, after = np.array(CONTEXTS).T
    fits = (before <= room_before[first, None]) & (after <= room_after[last, None])
    offsets = queries.bounds[owners[match[first]], None]
    start = offsets + mismatches["new_start"][first, None] - before
    end = offsets + mismatches["new_end"][last, None] + after
    one_word_of_context = (before + after == 1) & (first == last)[:, None]
    bare = (before + after == 0) | one_word_of_context
    spans, numbers = _distinct(start[fits], end[fits], bare[fits], queries)

    ranks = ranks_within(match)
    gaps = records(GAP, len(first), match=match[first], first=ranks[first], last=ranks[last], spans=NO_SPAN)
    for name, side in (("old_start", first), ("old_end", last), ("new_start", first), ("new_end", last)):
        gaps[name] = mismatches[name][side]
    gaps["spans"][fits] = numbers
    return gaps, spans


def _runs(close_to_next: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last of every short run of mismatches that are each close to the next."""
    possible = np.ones((len(close_to_next), _MOST_MISMATCHES), np.bool_)
    for more in range(1, _MOST_MISMATCHES):
        possible[:, more] = possible[:, more - 1] & np.roll(close_to_next, 1 - more)
    first, further = np.nonzero(possible)
    return first, first + further


def _distinct(
    start: np.ndarray, end: np.ndarray, bare: np.ndarray, queries: Text
) -> tuple[Spans, np.ndarray]:
    keys = np.ravel_multi_index((start, end, bare), (len(queries.tokens) + 1, len(queries.tokens) + 1, 2))
    _, kept, numbers = np.unique(keys, return_index=True, return_inverse=True)
    edges = np.zeros(len(queries.tokens) + 1, np.bool_)
    edges[queries.bounds] = True
    start, end = start[kept], end[kept]
    return Spans(
        records(STRETCH, len(kept), start=start, end=end, opens=edges[start], closes=edges[end]), bare[kept]
    ), numbers


def find_fillings(spans: Spans, options: Options, pool: np.ndarray, counts: Counts) -> Fillings:
    """For each span: nothing if it is empty; its options; and if it is bare, compositions and a copy."""
    starts, ends = spans.stretches["start"], spans.stretches["end"]
    is_phrase = (starts < ends) & (ends - starts <= LONGEST_PHRASE)
    empty, copied = np.flatnonzero(starts == ends), np.flatnonzero(spans.bare & is_phrase)
    composed, rows = _composed(spans, options, pool, counts)
    fillings = stacked(
        [
            records(FILLING, len(empty), span=empty, kind=SEEN, chance=1, weight=1),
            _from_options(np.flatnonzero(is_phrase), spans, options),
            composed,
            records(
                FILLING,
                len(copied),
                span=copied,
                start=starts[copied],
                end=ends[copied],
                kind=COPIED,
                chance=_COPY_CHANCE,
            ),
        ]
    )
    fillings = fillings.take(np.argsort(fillings["span"], kind="stable"))
    return Fillings(bounds_by(fillings["span"], len(starts)), fillings, np.append(np.arange(len(pool)), rows))


def _from_options(which: np.ndarray, spans: Spans, options: Options) -> np.ndarray:
    starts, ends = spans.stretches["start"][which], spans.stretches["end"][which]
    places, bounds = places_of(options.bounds, span_numbers(starts, ends - starts))
    owners = np.repeat(which, np.diff(bounds))
    best = ranks_within(owners) < _OPTIONS
    taken = options.options.take(places[best])
    fields = {name: taken[name] for name in ("start", "end", "kind", "chance", "weight")}
    return records(FILLING, len(taken), span=owners[best], **fields)


def _composed(
    spans: Spans, options: Options, pool: np.ndarray, counts: Counts
) -> tuple[np.ndarray, np.ndarray]:
    """Fillings from the decoder, and their rows, which are to follow those of the pool itself."""
    which = np.flatnonzero(spans.bare & (spans.stretches["end"] - spans.stretches["start"] > 1))
    decoded = decode(options, pool, counts, spans.stretches.take(which), _COMPOSED)
    bounds, chances = len(pool) + decoded.bounds, _COMPOSED_CHANCE * np.exp(decoded.behind_best())
    place = {"span": which[decoded.stretches], "start": bounds[:-1], "end": bounds[1:]}
    return records(FILLING, len(chances), **place, kind=COMPOSED, chance=chances), decoded.rows
