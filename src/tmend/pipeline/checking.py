"""The checks that every candidate goes through, whoever made it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from tmend.engines.terms import unused
from tmend.memory.library import Library
from tmend.pipeline.batch import Batch
from tmend.pipeline.sources.raw import RAW
from tmend.pipeline.sources.repairs import REPAIR
from tmend.selection.checks import fault, is_flawed
from tmend.selection.doubts import find_doubts
from tmend.text.proposals import Candidate, Doubt
from tmend.text.units import Match, Query

_KEPT_IN_DOUBT = {"negation": 0.5, "length": 1.0}
"""How much of a repair's confidence a doubt leaves. A lost negation is one edit, but says the opposite."""
_KEPT_USUALLY = 0.92  # the ranker has already seen most of the ground for a doubt
_MOST_IN_DOUBT = 0.8  # so that an engine is asked
_LEAST_UNDOUBTED = 0.5  # below this confidence about one repair in ten is right
_UNSURE = Doubt("unsure", "The memory has little to show for this repair, so read all of it.")
_MOST_FLAWED = 6  # candidates that a sound one may overtake


def check(
    batch: Batch, name: str, offered: Sequence[Iterable[Candidate]], wanted: int
) -> list[list[Candidate]]:
    """For each query, up to `wanted` of a source's candidates that pass, with its name and their doubts."""
    if name == RAW:  # the baseline that repair is measured against, faults and all
        return [[replace(each, source=name) for each in candidates] for candidates in offered]
    passed = [
        shortlist(query.source, matches, candidates, wanted)
        for query, matches, candidates in zip(batch.queries, batch.matches, offered, strict=True)
    ]
    doubts = chain.from_iterable(
        _doubts(part.library, batch.queries[span], passed[span])
        for part, span in zip(batch.parts, batch.spans, strict=True)
    )
    return [
        [_doubted(each, name, (*next(doubts, ()), *_unused_terms(batch, query, each))) for each in candidates]
        for query, candidates in zip(batch.queries, passed, strict=True)
    ]


def _doubts(
    library: Library, queries: Sequence[Query], passed: Sequence[list[Candidate]]
) -> list[tuple[Doubt, ...]]:
    """Those of each candidate in turn."""
    owners = [query for query, candidates in zip(queries, passed, strict=True) for _ in candidates]
    return find_doubts(library, owners, list(chain.from_iterable(passed))) if owners else []


def _doubted(candidate: Candidate, name: str, doubts: tuple[Doubt, ...]) -> Candidate:
    """One that was joined from sentences has their doubts already."""
    if candidate.score is not None:
        doubts = (*candidate.doubts, *(doubt for doubt in doubts if doubt.kind == "length"))
    confidence = candidate.confidence
    if doubts and name == REPAIR:
        kept = min(_KEPT_IN_DOUBT.get(doubt.kind, _KEPT_USUALLY) for doubt in doubts)
        confidence = min(confidence * kept, _MOST_IN_DOUBT)
    elif name == REPAIR and confidence < _LEAST_UNDOUBTED:
        doubts = (_UNSURE,)
    return replace(candidate, source=name, doubts=doubts, confidence=confidence)


def _unused_terms(batch: Batch, query: Query, candidate: Candidate) -> Iterator[Doubt]:
    for term in (
        unused(batch.terms.get(query.source, ()), candidate.target) if candidate.score is None else ()
    ):
        yield Doubt("term", f"The glossary has “{term.target}” for “{term.source}”.", (term.source,))


def shortlist(
    source: str, matches: Sequence[Match], offered: Iterable[Candidate], wanted: int
) -> list[Candidate]:
    """The first distinct candidates that have no fault. A sound one overtakes a few flawed ones."""
    passed: dict[str, Candidate] = {}
    sound = None
    for candidate in offered:
        target = candidate.target
        if target not in passed and not fault(source, target, matches):
            passed[target] = candidate
            if (
                sound is None
                and len(passed) <= _MOST_FLAWED
                and not is_flawed(source, target, candidate.match)
            ):
                sound = target
        if len(passed) >= (wanted if sound else max(wanted, _MOST_FLAWED)):
            break
    return [passed[target] for target in sorted(passed, key=lambda target: target != sound)][:wanted]
