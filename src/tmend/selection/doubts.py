"""Doubts: the words of a translation that a reviewer must look at, and why."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from tmend.base.records import records
from tmend.lexicon.counts import Bitext
from tmend.lexicon.offers import no_offers
from tmend.lexicon.polarity import is_reversed, negations, negative_words
from tmend.lexicon.reading import Reading
from tmend.lexicon.text import NEGATION, Text, role_of
from tmend.memory.library import Library
from tmend.repair.mismatches import compare
from tmend.repair.retrieval import MATCH
from tmend.selection.accounting import MISSING, OTHER_FORM, STALE, UNSURE, UNTRANSLATED, Cases, account
from tmend.selection.checks import lost_figures, stale_signs
from tmend.text import codes, verbatim
from tmend.text.proposals import Candidate, Doubt
from tmend.text.units import Query

_NAME = re.compile(r".+[A-Z].*|.*[\d_].*|[^a-z]")
"""`JSON`, `GitLab`, `x86`, `max_size` and a lone capital or symbol are seldom translated."""
_SPACED_WORD = re.compile(r"[A-Za-zÀ-ɏͰ-ԯ]+(?:['’][A-Za-z]+)?")
_LONGEST_WORD = 60


def find_doubts(
    library: Library, queries: Sequence[Query], candidates: Sequence[Candidate]
) -> list[tuple[Doubt, ...]]:
    """The doubts of each candidate, as a translation of its query."""
    sources, targets = [query.source for query in queries], [each.target for each in candidates]
    old_sources = [each.match.source if each.match else "" for each in candidates]
    old_targets = [each.match.target if each.match else "" for each in candidates]
    ours, old = library.readers.source(sources), library.readers.source(old_sources)
    theirs, old_translations = library.readers.target(targets), library.readers.target(old_targets).text
    fates = _fates(ours.text, old.text, old_translations)
    verdicts = account(Cases(ours.text, theirs.text, old.text, old_translations, *fates), library.counts)
    new, stale, gone = (
        _Judged(sources, ours, verdicts.queries),
        _Judged(targets, theirs, verdicts.targets),
        _Judged(old_sources, old, verdicts.old_sources),
    )
    reversals = is_reversed(
        negations(ours.text),
        negative_words(library.counts, theirs.text),
        negations(old.text),
        negative_words(library.counts, old_translations),
    ).tolist()
    found = []
    for number, (query, candidate) in enumerate(zip(queries, candidates, strict=True)):
        doubts = [*_of_words(number, new, stale, gone), *_of_figures(query, candidate)]
        # An engine's own words are mostly unknown to the memory, which cannot tell their polarity.
        is_judged = candidate.origin in ("match", "repair") and reversals[number]
        if is_judged and not any(doubt.kind in ("negation", "untranslated") for doubt in doubts):
            doubts.insert(0, Doubt("negation", "It may say the opposite of the source: check its negation."))
        found.append(tuple(doubts))
    return found


def _fates(queries: Text, old_sources: Text, old_targets: Text) -> tuple[Text, Text]:
    """Which tokens each query shares with its match. That needs no links."""
    links = (np.full((len(side.tokens), 2), -1, np.int16) for side in (old_sources, old_targets))
    matches = records(MATCH, len(queries.bounds) - 1, query=np.arange(len(queries.bounds) - 1))
    compared = compare(Bitext(old_sources, old_targets, *links), matches, queries, no_offers(queries))
    return compared.fates, Text(compared.old_fates, old_sources.bounds)


class _Judged:
    """The words of some segments that have a verdict against them."""

    def __init__(self, segments: Sequence[str], reading: Reading, verdicts: np.ndarray) -> None:
        self.segments, places = segments, np.flatnonzero(verdicts)
        owners = np.searchsorted(reading.text.bounds, places, "right") - 1
        negated = role_of(reading.text.tokens[places]) == NEGATION
        columns = owners, verdicts[places], negated, reading.starts[places], reading.ends[places]
        self._spans: dict[int, list[tuple[int, bool, int, int]]] = {
            owner: [row[1:] for row in rows]
            for owner, rows in groupby(
                zip(*(column.tolist() for column in columns), strict=True), lambda row: row[0]
            )
        }

    def __contains__(self, number: int) -> bool:
        return number in self._spans

    def words(self, number: int, verdicts: Sequence[int], negated: bool | None = None) -> list[str]:
        """Whole words, and neighbours together. With `negated`, only negations, or only other words."""
        text = self.segments[number]
        spans: list[tuple[int, int]] = []
        for verdict, is_negation, start, end in self._spans.get(number, ()):
            if verdict in verdicts and negated in (None, is_negation):
                start, end = _whole_word(text, start, end)
                if spans and text[spans[-1][1] : start] in ("", " ", "-"):
                    start = spans.pop()[0]
                spans.append((start, end))
        return list(dict.fromkeys(text[start:end] for start, end in spans))


def _whole_word(text: str, start: int, end: int) -> tuple[int, int]:
    """A part of a compound or of a contraction is named by its whole word."""
    for word in _SPACED_WORD.finditer(text, max(0, start - _LONGEST_WORD), end + _LONGEST_WORD):
        if word.start() <= start and end <= word.end():
            return word.span()
    return start, end


def _of_words(number: int, new: _Judged, stale: _Judged, gone: _Judged) -> Iterator[Doubt]:
    if number not in new and number not in gone:
        return
    shouts = new.segments[number].isupper()
    copied = new.words(number, [UNTRANSLATED])
    if words := [each for each in copied if shouts or not all(map(_NAME.fullmatch, each.split()))]:
        yield Doubt("untranslated", f"{_quoted(words)} {_is(words)} not translated.", tuple(words))
    if words := new.words(number, [MISSING], negated=True):
        yield Doubt(
            "negation",
            f"The source's {_quoted(words)} may be missing, which would reverse the meaning.",
            tuple(words),
        )
    if words := gone.words(number, [STALE], negated=True):
        yield Doubt(
            "negation",
            f"The match's {_quoted(words)} may still be there, though the source lacks it.",
            tuple(stale.words(number, [STALE])),
        )
    if words := new.words(number, [MISSING], negated=False):
        yield Doubt("missing", f"{_quoted(words)} may have no translation here.", tuple(words))
    if words := new.words(number, [UNSURE]):
        yield Doubt(
            "unsure",
            f"The memory has little to show how {_quoted(words)} {_is(words)} translated.",
            tuple(words),
        )
    if words := new.words(number, [OTHER_FORM]):
        yield Doubt(
            "stale",
            f"The match has another form of {_quoted(words)}, and its translation is unchanged.",
            tuple(words),
        )
    if words := gone.words(number, [STALE], negated=False):
        kept = stale.words(number, [STALE])
        subject = _quoted(kept) if kept else "It"
        yield Doubt(
            "stale", f"{subject} may still say {_quoted(words)}, which the source lacks.", tuple(kept)
        )


def _of_figures(query: Query, candidate: Candidate) -> Iterator[Doubt]:
    source, target = query.source, candidate.target
    if lost := lost_figures(source, target, candidate.match):
        yield Doubt("number", f"The source's {_quoted(lost)} {_is(lost)} not in it.", tuple(lost))
    if stale := stale_signs(source, target, candidate.match):
        yield Doubt("number", f"{_quoted(stale)} {_is(stale)} not in the source.", tuple(stale))
    old_source = candidate.match.source if candidate.match else ""
    if changed := [
        each for each in verbatim.find(source) if each.strip("`") not in target and each not in old_source
    ]:
        yield Doubt("missing", f"{_quoted(changed)} should be copied as it is.", tuple(changed))
    if query.max_length is not None and (length := len(codes.plain(target))) > query.max_length:
        yield Doubt("length", f"It has {length} characters, and the limit is {query.max_length}.")


def _quoted(words: Sequence[str]) -> str:
    *first, last = (f"“{word}”" for word in words)
    return f"{', '.join(first)} and {last}" if first else last


def _is(words: Sequence[str]) -> str:
    return "is" if len(words) == 1 else "are"
