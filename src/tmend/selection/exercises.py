"""Units of a memory as exercises: each is to be translated by a library that knows nothing of it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tmend.memory.library import Library

BATCH = 64
"""Queries that are repaired together. More spend less time in Python, and share the cores less evenly."""


class Exercise(NamedTuple):
    sources: Sequence[str]
    targets: Sequence[str]
    library: Library
    ids: Sequence[int] = ()
    """Those of the units, if they are the memory's own."""


def exercises_of(
    library: Library, sources: Sequence[str], targets: Sequence[str], ids: Sequence[int] = ()
) -> Iterator[Exercise]:
    for at in range(0, len(sources), BATCH):
        yield Exercise(sources[at : at + BATCH], targets[at : at + BATCH], library, ids[at : at + BATCH])


def left_out(library: Library, ids: Sequence[int], share: float = 1 / 30) -> Iterator[Exercise]:
    """Batches of the first memory's units, hidden a share at a time, with all others of their sources."""
    store = library.first.store
    size = max(1, int(len(store) * share))
    for start in range(0, len(ids), size):
        if units := store.wordings(list(ids[start : start + size])):
            blind = library.without(
                np.array([twin.id for unit in units for twin in store.exact(unit.source)])
            )
            sources, targets, numbers, *_ = map(list, zip(*units, strict=True))
            yield from exercises_of(blind, sources, targets, numbers)
