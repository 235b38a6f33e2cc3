"""The interface of every way to translate."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from tmend.pipeline.batch import Batch
from tmend.text.proposals import Candidate

Shortlists = Sequence[Sequence[Candidate]]
"""For each query of a batch, its candidates that have passed the checks: by source, and then best first."""


class Source(Protocol):
    """Offers candidates, and may score those of others. Subclass it to inherit the defaults."""

    name: str

    def prepare(self, batch: Batch) -> None:
        """Called before any source offers."""
        return

    def offer(self, batch: Batch, earlier: Shortlists) -> Sequence[Iterable[Candidate]]:
        """For each query, any number of candidates, best first. Only as many are drawn as are needed."""
        ...

    def score(self, batch: Batch, candidates: Shortlists) -> Sequence[Sequence[float | None]] | None:
        """Once it has offered: for each query a score or None for each candidate, or none at all.

        The choice finds them in `Candidate.scores`, under this source's name.
        """
        return None
