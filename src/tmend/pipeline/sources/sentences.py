"""Segments of several sentences: taking them apart, and joining their translations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

from tmend.pipeline.batch import Batch
from tmend.pipeline.choice import SENTENCES
from tmend.pipeline.sources.protocol import Shortlists, Source
from tmend.text import languages
from tmend.text.proposals import Candidate, Piece, Proposal
from tmend.text.sentences import split
from tmend.text.units import Match, Query

_WIDE_STOPS = "。！？"  # these marks are as wide as a character, and take no space after them
_MOST_CONFIDENCE = 0.99


@dataclass
class Sentences(Source):
    """Serves segments that have no candidate yet, or have an exact match for each sentence."""

    pair: languages.Pair
    exact: Callable[[Query], Proposal | None]
    match: Callable[[list[str], int], list[list[Match]]]
    translate: Callable[[list[str]], list[Proposal]]
    name: str = SENTENCES

    def offer(self, batch: Batch, earlier: Shortlists) -> list[list[Candidate]]:
        parts: dict[int, list[str]] = {}
        made: dict[str, Proposal] = {}
        for number, query in enumerate(batch.queries):
            its = split(query.source, self.pair.source)
            exact = {sentence: self.exact(Query(sentence)) for sentence in its[1::2]}
            if its and (not earlier[number] or all(exact.values())):
                parts[number] = its
                made.update((sentence, proposal) for sentence, proposal in exact.items() if proposal)
        if rest := _not_made(parts, made):
            # Where no sentence has a match, an engine or a model does better with the whole segment.
            matched = {*made, *compress(rest, self.match(rest, 1))}
            parts = {number: its for number, its in parts.items() if matched.intersection(its)}
        if rest := _not_made(parts, made):
            made.update(zip(rest, self.translate(rest), strict=True))
        joined = {
            number: join(its, [made[sentence] for sentence in its[1::2]]) for number, its in parts.items()
        }
        return [joined.get(number, []) for number in range(len(earlier))]


def _not_made(parts: dict[int, list[str]], made: dict[str, Proposal]) -> list[str]:
    return list(
        dict.fromkeys(sentence for its in parts.values() for sentence in its[1::2] if sentence not in made)
    )


def join(parts: Sequence[str], proposals: Sequence[Proposal]) -> list[Candidate]:
    """One candidate, if every sentence has a proposal and one of them a match."""
    matched = [proposal for proposal in proposals if proposal.match]
    if not matched or any(proposal.target is None for proposal in proposals):
        return []
    pieces = [Piece(parts[0], "kept")]
    for proposal, space in zip(proposals[:-1], parts[2::2], strict=False):
        takes_none = (proposal.target or "").rstrip("」』”）").endswith(tuple(_WIDE_STOPS))
        pieces += *proposal.pieces, Piece(space.strip(" ") if takes_none else space or " ", "kept")
    pieces += *proposals[-1].pieces, Piece(parts[-1], "kept")
    size = sum(len(proposal.source) for proposal in proposals)
    confidence = sum(len(proposal.source) * (proposal.confidence or 0) for proposal in proposals) / size
    score = sum(len(proposal.source) * proposal.score for proposal in proposals) / size
    match = max(matched, key=lambda proposal: len(proposal.source)).match
    doubts = tuple(dict.fromkeys(doubt for proposal in proposals for doubt in proposal.doubts))
    kept = tuple(piece for piece in pieces if piece.text)
    return [Candidate(kept, "repair", match, min(confidence, _MOST_CONFIDENCE), doubts, score)]
