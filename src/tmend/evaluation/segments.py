"""Test segments, each with the raw best match that every system is measured against."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tmend.base.progress import task
from tmend.evaluation.words import words
from tmend.memory.finding import Hits, texts_of, token_keys
from tmend.memory.layers import oldest_first
from tmend.memory.memory import Memory
from tmend.search.index import Index
from tmend.text.bands import band
from tmend.text.units import Match, Query, Unit

MATCHED = 0.5


class Segment(NamedTuple):
    query: Query
    reference: str
    match: Match | None
    """The raw best match, if one scores 0.5 or more."""

    @property
    def raw_target(self) -> str:
        return self.match.target if self.match else ""

    @property
    def band(self) -> str:
        return band(self.match.score, self.match.source == self.query.source) if self.match else band(0)


def with_matches(test: Sequence[Unit], memories: Sequence[Memory]) -> list[Segment]:
    """Find each unit's raw best match on the measures' tokens. Ties go to the first memory's newest unit."""
    asked = _keys([[unit.source for unit in test]])
    with task("Finding the raw matches"):
        found = [_best(asked, memory) for memory in memories]
    segments, previous = [], ""
    for unit, *matches in zip(test, *found, strict=True):
        match = max(chain(*matches), key=lambda match: match.score, default=None)
        segments.append(Segment(Query(unit.source, unit.context, unit.form, previous), unit.target, match))
        previous = unit.source
    return segments


def _best(asked: tuple[np.ndarray, np.ndarray], memory: Memory) -> list[list[Match]]:
    with memory.store.reading():
        ids = oldest_first(memory.store).ids
        rows, scores = Index.build(*_keys(texts_of(memory.store, "source", ids))).search(*asked, 1, MATCHED)
        return memory.fetch(Hits(np.append(ids, -1)[rows], scores))


def _keys(batches: Iterable[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
    return token_keys(([" ".join(words(text)) for text in texts] for texts in batches), pretokenized=True)
