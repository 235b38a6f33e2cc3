"""The search of `augment` on a Dask cluster. Workers are sent token keys, and open no files."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, pairwise
from typing import Any

import numpy as np

from tmend.base import progress
from tmend.base.errors import TmendError
from tmend.neural.augment_search import Hits, Searcher, Segments, fuzzy_matches
from tmend.search.index import Index

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 600  # a batch queue may be slow to start one


@contextmanager
def on_cluster(
    sources: Segments, top: int, threshold: float, address: str, shards: int
) -> Iterator[Searcher]:
    """The index is cut into `shards`. Where workers outnumber them, each shard is copied to several."""
    from distributed import Client

    with _explained(address):
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    with client:
        cluster = _Cluster(client, address, sources, shards)
        yield Searcher(lambda batch: cluster.start(batch, top, threshold), lambda: 2 * len(cluster.workers))


def merge(parts: Sequence[Hits], firsts: Sequence[int]) -> Hits:
    """The best of all shards, given each one's first row. Among equal scores the higher row wins."""
    rows = np.hstack(
        [np.where(rows < 0, -1, rows + first) for (rows, _), first in zip(parts, firsts, strict=True)]
    )
    scores = np.hstack([scores for _, scores in parts])
    best = np.lexsort((-rows, -scores))[:, : parts[0][0].shape[1]]
    return np.take_along_axis(rows, best, 1), np.take_along_axis(scores, best, 1)


class _Cluster:
    def __init__(self, client: Any, address: str, sources: Segments, shards: int) -> None:
        self._client, self._address, self._turns = client, address, count()
        units = len(sources.bounds) - 1
        cuts = np.linspace(0, units, min(shards, units) + 1).astype(int).tolist()
        self._firsts = cuts[:-1]
        with _explained(address):
            self._find_workers()
            # The keys go inside the task, not by `scatter`: the scheduler then keeps them, and can
            # have a shard built again when its worker dies.
            self._indexes = [
                self._submit(shard, 0, Index.build, *sources.part(*cut))
                for shard, cut in enumerate(pairwise(cuts))
            ]

    def start(self, batch: Segments, top: int, threshold: float) -> Callable[[], Hits]:
        turn = next(self._turns)
        with _explained(self._address):
            self._find_workers()
            futures = [
                self._submit(shard, turn, fuzzy_matches, index, *batch, top, threshold)
                for shard, index in enumerate(self._indexes)
            ]
        return lambda: merge([self._result(future) for future in futures], self._firsts)

    def _submit(self, shard: int, turn: int, *call: Any) -> Any:
        """A shard's workers take turns. Any other steps in for one that is gone."""
        holders = self.workers[shard % len(self.workers) :: len(self._firsts)]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(
                *call, workers=[holders[turn % len(holders)]], allow_other_workers=True, pure=False
            )

    def _result(self, future: Any) -> Hits:
        with _explained(self._address):
            while True:
                try:
                    return future.result(timeout=_CONNECT_SECONDS)
                except TimeoutError:
                    self._find_workers()

    def _find_workers(self) -> None:
        while not (workers := self._client.nthreads()):
            with progress.task("Waiting for a worker"):
                self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        self.workers = sorted(workers)


@contextmanager
def _explained(address: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Dask raises again whatever the scheduler or a worker raised
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise TmendError(f"cluster {address}: {cause}") from error
