"""Matches from several memories, some of which are trusted less than others."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from tmend.memory.memory import Memory, best_matches
from tmend.pipeline.exact import exact_match
from tmend.text.proposals import Doubt, Proposal
from tmend.text.units import Match, Query


def penalised_matches(
    memories: Sequence[Memory], penalties: Sequence[float], texts: Sequence[str], top: int, threshold: float
) -> list[list[Match]]:
    """The best matches by their scores less their memory's penalty. The first memory wins ties."""
    if not any(penalties):
        return best_matches(memories, texts, top, threshold)
    found = [
        [
            [
                match._replace(score=match.score - penalty)
                for match in matches
                if match.score - penalty >= threshold
            ]
            for matches in memory.match(texts, top, threshold)
        ]
        for memory, penalty in zip(memories, penalties, strict=True)
    ]
    return [sorted(chain(*each), key=lambda match: -match.score)[:top] for each in zip(*found, strict=True)]


def penalised_exact(memories: Sequence[Memory], penalties: Sequence[float], query: Query) -> Proposal | None:
    """The exact match of the least penalised memories that have one. With a penalty it needs review."""
    if not any(penalties):
        return exact_match(memories, query)
    for penalty in sorted(set(penalties)):
        some = [memory for memory, its in zip(memories, penalties, strict=True) if its == penalty]
        if found := exact_match(some, query):
            return _lowered(found, penalty) if penalty else found
    return None


def _lowered(proposal: Proposal, penalty: float) -> Proposal:
    doubt = Doubt("penalty", "This translation is from a memory that has a penalty.")
    return replace(
        proposal,
        score=1 - penalty,
        match=proposal.match and proposal.match._replace(score=1 - penalty),
        confidence=min(proposal.confidence or 1, 1 - penalty),
        review=True,
        doubts=(*proposal.doubts, doubt),
    )
