"""The first stage: a batch of segments, with their matches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import accumulate, chain, pairwise, starmap

from tmend.base.kernels import in_threads
from tmend.engines.protocol import Term
from tmend.memory.library import Library
from tmend.repair.retrieval import Retrieved, retrieve
from tmend.selection.exercises import BATCH
from tmend.text import placeholders
from tmend.text.units import Match, Query


@dataclass(frozen=True)
class Batch:
    queries: Sequence[Query]
    matches: Sequence[Sequence[Match]]
    """For each query, best first. Those that only repair can use may score below the threshold."""
    threshold: float
    parts: Sequence[Retrieved] = ()
    """The same as arrays, a few dozen queries at a time. Empty if nothing is to be repaired."""
    references: Sequence[str] = ()
    """Only for an oracle."""
    terms: Mapping[str, Sequence[Term]] = field(default_factory=dict)
    """By source, the glossary's terms in it."""

    @cached_property
    def spans(self) -> list[slice]:
        """Which of the queries each part has."""
        ends = accumulate((len(part.passages) for part in self.parts), initial=0)
        return list(starmap(slice, pairwise(ends)))

    def near(self, number: int) -> list[Match]:
        """A query's matches that reach the threshold."""
        return [match for match in self.matches[number] if match.score >= self.threshold]

    def has_words(self, number: int) -> bool:
        return any(map(str.isalpha, placeholders.blanked(self.queries[number].source)))

    def best_match(self, number: int) -> Match | None:
        return next(iter(self.matches[number]), None)


def retrieve_batch(
    library: Library, queries: Sequence[Query], threshold: float, references: Sequence[str] = ()
) -> Batch:
    some = [queries[start : start + BATCH] for start in range(0, len(queries), BATCH)]
    parts = list(in_threads(partial(retrieve, library, threshold=threshold), some))
    return Batch(
        queries, list(chain.from_iterable(part.best_first for part in parts)), threshold, parts, references
    )
