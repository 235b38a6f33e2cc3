"""Search over all the layers of a memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tmend.base import progress
from tmend.base.kernels import in_threads
from tmend.base.ragged import bounds_of
from tmend.memory.layers import Rows, View
from tmend.memory.store import Side, Store
from tmend.search.index import Index
from tmend.text.tokens import tokenize

_BATCH = 2000


class Hits(NamedTuple):
    """Arrays [queries, top], best first. Where there are fewer matches, the id is -1 and the score 0."""

    ids: np.ndarray
    scores: np.ndarray


class IndexLayer(NamedTuple):
    rows: Rows
    index: Index  # type: ignore[assignment]


def texts_of(store: Store, side: Side, ids: np.ndarray) -> Iterator[list[str]]:
    """Batches of the sources or targets of units. There is always at least one batch."""
    for start in range(0, max(len(ids), 1), _BATCH):
        yield store.texts(side, ids[start : start + _BATCH].tolist())


def token_keys(
    batches: Iterable[Sequence[str]], pretokenized: bool, advance: Callable[[float], None] = lambda _: None
) -> tuple[np.ndarray, np.ndarray]:
    """The keys and bounds that an index takes, of all the texts in one or more batches."""

    def read(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        tokens = tokenize(texts, pretokenized)
        advance(len(texts))
        return tokens.keys, np.diff(tokens.bounds)

    keys, lengths = map(np.concatenate, zip(*in_threads(read, batches), strict=True))
    return keys, bounds_of(lengths)


def index_layer(store: Store, rows: Rows, pretokenized: bool) -> IndexLayer:
    with progress.task("Indexing", 1.5 * len(rows.ids)) as advance:
        batches = texts_of(store, "source", rows.ids)
        sources = list(batches) if len(rows.ids) <= _BATCH else batches  # a list of one starts no thread
        return IndexLayer(rows, Index.build(*token_keys(sources, pretokenized, advance)))


def find(
    view: View[Any],
    keys: np.ndarray,
    bounds: np.ndarray,
    top: int,
    threshold: float,
    perfect: bool,
    threaded: bool = True,
) -> Hits:
    """The best of each layer's best. Among equal scores the newest unit comes first."""
    found = []
    for layer, hidden in zip(view.layers, view.hidden, strict=True):
        if len(hidden):
            rows, scores = layer.index.search(keys, bounds, top, threshold, perfect, hidden, threaded)
            found.append((layer.rows, rows, np.where(rows < 0, -1, scores)))
    if not found:
        return Hits(np.full((len(bounds) - 1, top), -1), np.zeros((len(bounds) - 1, top)))
    ids = np.hstack([units.ids[rows] for units, rows, _ in found])
    scores = np.hstack([scores for _, _, scores in found])
    if len(found) > 1:
        sequence = np.hstack([units.sequence[rows] for units, rows, _ in found])
        changed = np.hstack([units.changed[rows] for units, rows, _ in found])
        best = np.lexsort((-sequence, -changed, -scores))[:, :top]
        ids, scores = np.take_along_axis(ids, best, 1), np.take_along_axis(scores, best, 1)
    return Hits(np.where(scores < 0, -1, ids), scores.clip(0))
