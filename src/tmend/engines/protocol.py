"""The interfaces of every source of bilingual information that is not the memory itself."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from tmend.text.units import Match, Query


class Engine(Protocol):
    """Translates fragments and whole segments alike, a batch at a time."""

    name: str

    def translate(
        self, sources: Sequence[str], examples: Sequence[Sequence[Match]] | None = None
    ) -> list[str | None]:
        """One translation for each source, with its codes and placeholders, or None if it has none.

        `examples` holds each source's matches, for engines that can read them.
        """
        ...


class Term(NamedTuple):
    """A glossary's term as it stands in a source, and its translation."""

    source: str
    target: str


class Brief(NamedTuple):
    """All that a translator would be told about one segment."""

    query: Query
    matches: Sequence[Match] = ()
    """The best match, then units that show the rest of the source."""
    terms: Sequence[Term] = ()
    drafts: Sequence[str] = ()
    """Translations that are already at hand, best first."""


class Answer(NamedTuple):
    """An engine's own translations, best first."""

    targets: Sequence[str] = ()
    scores: dict[str, float] | None = None
    """If the engine can judge: the log-probability of its targets, and of the drafts that it could read."""


Check = Callable[[Brief, str], str | None]
"""Says in a plain sentence what is wrong with a translation, if anything is."""


@runtime_checkable
class BriefedEngine(Engine, Protocol):
    """An engine that is told about each whole segment, and is never asked for fragments."""

    examples: int
    """How many matches it can use for a segment."""
    judges: bool
    """Whether its answers have scores."""

    def answer(self, briefs: Sequence[Brief], check: Check | None = None) -> list[Answer]: ...


def plain_briefs(sources: Sequence[str], examples: Sequence[Sequence[Match]] | None) -> list[Brief]:
    """The briefs for a call of `translate`."""
    matches = examples or [()] * len(sources)
    return [Brief(Query(source), some) for source, some in zip(sources, matches, strict=True)]
