"""Asking a glossary and engines for the fragments that a batch's operators need."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tmend.base.hashing import make_table
from tmend.base.kernels import kernel
from tmend.base.ragged import ranks_within
from tmend.engines.protocol import Engine
from tmend.lexicon.counts import Bitext, source_counts
from tmend.lexicon.offers import Offers, fragment_key, no_offers
from tmend.lexicon.pool import GLOSSARY, MT
from tmend.lexicon.suffixes import LONGEST_PHRASE
from tmend.repair.mismatches import compare
from tmend.repair.passages import Passage, passages
from tmend.repair.retrieval import Retrieved
from tmend.text.tokens import WORD

# More of any of these gives more operators, and sends the engine more text.
_MATCHES = 2  # whose fragments the engine is asked for
_CONTEXTS = ((0, 0), (1, 0), (0, 1))
_WELL_KNOWN = 20  # the engine is not asked about words that the memory has so often


class Asked(NamedTuple):
    offers: Offers
    passages: list[Passage]
    """The text of each offer, by its number."""


class _Fragment(NamedTuple):
    passage: Passage
    tokens: np.ndarray
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.stretch(self.start, self.end)


@kernel
def _key(tokens: np.ndarray, maker: int) -> np.uint64:
    return fragment_key(tokens, maker)


def ask(found: Retrieved, pairs: Bitext, engines: Sequence[Engine], glossary: Engine | None) -> Asked:
    """Of several engines that translate a fragment, the first wins."""
    blank, queries = no_offers(found.queries), found.queries
    if not engines and not glossary:
        return Asked(blank, [])
    numbers: dict[np.uint64, int] = {}
    sources, targets = [""], [""]

    def offer(fragment: _Fragment, target: str, maker: int) -> int:
        number = numbers.setdefault(_key(fragment.tokens[fragment.start : fragment.end], maker), len(targets))
        if number == len(targets):
            sources.append(fragment.text)
            targets.append(target)
        return number

    mismatched = list(_mismatched(found, pairs, blank))
    if glossary:
        for fragment, target in _translated(glossary, [fragment for fragment, _ in mismatched]):
            offer(fragment, target, GLOSSARY)
        for number, passage in enumerate(found.passages):
            terms = blank.terms[queries.bounds[number] :]
            for fragment, target in _translated(glossary, _phrases(passage, queries.row(number))):
                terms[fragment.start : fragment.end] = offer(fragment, target, GLOSSARY)
    for engine in engines:
        for fragment, target in _translated(engine, [fragment for fragment, rare in mismatched if rare]):
            offer(fragment, _as_fragment(target, fragment.text), MT)
    reading = found.library.readers.target(targets)
    table = make_table(np.array(list(numbers), np.uint64), np.array(list(numbers.values())))
    return Asked(Offers(table, reading.text, blank.terms), passages(targets, reading, sources))


def _translated(engine: Engine, fragments: list[_Fragment]) -> list[tuple[_Fragment, str]]:
    targets = engine.translate([fragment.text for fragment in fragments]) if fragments else []
    return [
        (fragment, target)
        for fragment, target in zip(fragments, targets, strict=True)
        if target and target.strip()
    ]


def _phrases(passage: Passage, tokens: np.ndarray) -> list[_Fragment]:
    """Every phrase of a query. Longer ones come later, so that a longer term wins over one inside it."""
    return [
        _Fragment(passage, tokens, start, start + length)
        for length in range(1, LONGEST_PHRASE + 1)
        for start in range(len(tokens) - length + 1)
    ]


def _as_fragment(target: str, source: str) -> str:
    """Engines like to end a fragment as if it were a sentence."""
    return target.strip() if source[-1] in ".!?" else target.strip().rstrip(".") or target


def _mismatched(found: Retrieved, pairs: Bitext, blank: Offers) -> Iterator[tuple[_Fragment, bool]]:
    """σ and σ′ for each mismatch of each query's first matches, and whether σ′ has a rare word."""
    mismatches = compare(pairs, found.matches, found.queries, blank).mismatches
    sources = [match.source if match else "" for match in found.texts]
    spelled = passages(sources, found.library.readers.source(sources))
    rare = source_counts(found.library.counts, found.queries.tokens) < _WELL_KNOWN
    early = ranks_within(found.matches["query"]) < _MATCHES
    for match, old_start, old_end, new_start, new_end, *_ in mismatches[early[mismatches["match"]]].tolist():
        query = found.matches["query"][match]
        is_rare = bool(rare[found.queries.bounds[query] :][new_start:new_end].any())
        for before, after in _CONTEXTS:
            old = _Fragment(spelled[match], pairs.source.row(match), old_start - before, old_end + after)
            new = _Fragment(
                found.passages[query], found.queries.row(query), new_start - before, new_end + after
            )
            yield from ((fragment, is_rare) for fragment in (old, new) if _is_phrase(fragment))


def _is_phrase(fragment: _Fragment) -> bool:
    kinds, start, end = fragment.passage.kinds, fragment.start, fragment.end
    return 0 <= start < end <= min(len(kinds), start + LONGEST_PHRASE) and WORD in kinds[start:end]
