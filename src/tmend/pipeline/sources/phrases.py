"""Whole segments pieced together from the memories' phrases: the papers' phrase-based baseline."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from tmend.base.kernels import in_threads
from tmend.engines.protocol import Engine
from tmend.memory.library import Library
from tmend.memory.memory import Memory
from tmend.pipeline.batch import Batch
from tmend.pipeline.checking import shortlist
from tmend.pipeline.choice import PHRASES
from tmend.pipeline.sources.protocol import Shortlists, Source
from tmend.pipeline.sources.repairs import best_first
from tmend.repair.patches import find_patches
from tmend.repair.retrieval import unmatched
from tmend.selection.adjusting import ranker_of
from tmend.selection.exercises import BATCH
from tmend.text.proposals import Candidate
from tmend.text.units import Match


@dataclass
class Pieced(Source):
    """Serves the queries that have no candidate yet. Repair has already tried this on the others."""

    library: Library
    glossary: Engine | None = None
    needed: Callable[[], bool] = lambda: True
    name: str = PHRASES

    def offer(self, batch: Batch, earlier: Shortlists) -> list[Iterable[Candidate]]:
        if not self.needed():
            return [() for _ in earlier]
        bare = [number for number in range(len(earlier)) if not earlier[number] and batch.has_words(number)]
        sources = [batch.queries[number].source for number in bare]
        made = dict(zip(bare, pieced(self.library, sources, self.glossary), strict=True))
        return [made.get(number, ()) for number in range(len(earlier))]


class Phrases:
    """The same as an engine, for `--mt phrases`. It follows every change to its memory."""

    name = PHRASES

    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    def translate(
        self, sources: Sequence[str], examples: Sequence[Sequence[Match]] | None = None
    ) -> list[str | None]:
        return first_targets(sources, pieced(Library.of([self.memory]), sources))


def pieced(
    library: Library, sources: Sequence[str], glossary: Engine | None = None
) -> list[Iterable[Candidate]]:
    ranker = ranker_of(library.first)

    def translate(start: int) -> list[Iterable[Candidate]]:
        found = unmatched(library, sources[start : start + BATCH])
        return best_first(ranker, find_patches(found, glossary=glossary, unmatched_too=True))

    return list(chain.from_iterable(in_threads(translate, range(0, len(sources), BATCH))))


def first_targets(sources: Sequence[str], offered: Sequence[Iterable[Candidate]]) -> list[str | None]:
    """For each source, the best translation that passes the checks."""
    passed = (
        shortlist(source, (), candidates, 1) for source, candidates in zip(sources, offered, strict=True)
    )
    return [candidates[0].target if candidates else None for candidates in passed]
