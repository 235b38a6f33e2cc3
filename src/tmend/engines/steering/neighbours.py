"""What the memory's units say about the next piece (Khandelwal et al. 2021; Dai et al. 2023).

The model reads each unit, and its state before each piece of the target is kept. While it translates, the
states nearest to its own vote for the pieces that followed them:

    p(piece) = (the model's p(piece) + the votes for it) / (1 + all the votes)

A vote is exp(features · `VOTE`). No feature depends on the scale of a model's states.
"""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tmend.base.kernels import kernel
from tmend.base.ragged import bounds_of
from tmend.engines.steering.families import Network
from tmend.engines.steering.layers import dot
from tmend.engines.steering.transformer import States, read_targets

NEIGHBOURS = 8
_PIECES_AT_ONCE = 1500
_KEPT_BYTES = 220_000_000  # of states, for units that later segments retrieve again

# Features are cut to these ranges, so that no one of them can decide alone.
_LEAST_DISTANCE = 0.04
_LEAST_LOG_PROBABILITY = -15
_GAINS = (-10, 3)


class Features(NamedTuple):
    """Of one neighbour: each is an array [nodes, NEIGHBOURS], or else its weight."""

    constant: np.ndarray | float
    log_distance: np.ndarray | float
    """The cosine distance, over the mean distance to all the states of the segment's units."""
    log_rank: np.ndarray | float
    log_probability: np.ndarray | float
    """What the model itself gives to the piece here."""
    gain: np.ndarray | float
    """The piece's logit here, less that in the unit. It falls where the sources differ in what matters."""
    score: np.ndarray | float
    """The unit's match score."""
    stale: np.ndarray | float
    """The unit copied the piece from its source, and this source lacks it."""
    end: np.ndarray | float


VOTE = Features(
    constant=-3.0,
    log_distance=-1.78,
    log_rank=-0.88,
    log_probability=0.13,
    gain=0.31,
    score=0.73,
    stale=-1.33,
    end=-1.75,
)
"""The weights that make reference translations likeliest. `benchmarks/steering.py votes` fits them."""


class Example(NamedTuple):
    """A unit in the model's pieces."""

    source: tuple[int, ...]
    target: tuple[int, ...]
    spellings: tuple[str, ...]


class _Read(NamedTuple):
    keys: np.ndarray
    logits: np.ndarray
    """Of the piece that follows each key."""


class Reader:
    """Has the model read units, and remembers those that were used last. Safe to share between threads."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._mean_weights = network.output_weights.mean(axis=0, dtype=np.float32)
        self._kept: OrderedDict[Example, _Read] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def logits(self, outputs: np.ndarray, pieces: np.ndarray) -> np.ndarray:
        """For pieces [nodes, k], by how much each one's logit is above the vocabulary's mean."""
        return np.einsum("nw,nkw->nk", outputs, self.network.output_weights[pieces] - self._mean_weights)

    def read(self, examples: Sequence[Example]) -> list[_Read]:
        with self._lock:
            known = {example: self._kept[example] for example in examples if example in self._kept}
        new = [example for example in dict.fromkeys(examples) if example not in known]
        batch_numbers = np.cumsum([len(example.target) for example in new]) // _PIECES_AT_ONCE
        for number in np.unique(batch_numbers):
            batch = [new[at] for at in np.flatnonzero(batch_numbers == number)]
            known.update(zip(batch, self._run(batch), strict=True))
        self._keep(known)
        return [known[example] for example in examples]

    def _run(self, examples: list[Example]) -> list[_Read]:
        targets = [example.target for example in examples]
        states = read_targets(self.network, [example.source for example in examples], targets)
        bounds, pieces = bounds_of(np.array(list(map(len, targets)))), np.concatenate(targets)
        columns = states.keys, self.logits(states.outputs, pieces[:, None])[:, 0]
        parts = (np.split(column, bounds[1:-1]) for column in columns)
        return [_Read(keys.copy(), logits.copy()) for keys, logits in zip(*parts, strict=True)]

    def _keep(self, used: dict[Example, _Read]) -> None:
        with self._lock:
            for example, read in used.items():
                if self._kept.pop(example, None) is None:
                    self._bytes += read.keys.nbytes
                self._kept[example] = read
            while self._bytes > _KEPT_BYTES:
                self._bytes -= self._kept.popitem(last=False)[1].keys.nbytes


class Neighbours(NamedTuple):
    """Arrays [nodes, NEIGHBOURS], nearest first."""

    rows: np.ndarray
    """In the datastore. Row 0 stands in where there are too few."""
    pieces: np.ndarray
    features: Features

    def votes(self) -> np.ndarray:
        total = sum(weight * feature for weight, feature in zip(VOTE, self.features, strict=True))
        return np.where(self.rows > 0, np.exp(total), 0)


class Datastore:
    """The states of the units of each source in a batch, a row for each piece of their targets."""

    def __init__(
        self,
        reader: Reader,
        sources: Sequence[Sequence[int]],
        examples: Sequence[Sequence[tuple[Example, float]]],
        end: int,
    ) -> None:
        """`examples` holds each source's units, with their match scores."""
        self._reader, self._end = reader, end
        every = [
            (set(source), *scored) for source, some in zip(sources, examples, strict=True) for scored in some
        ]
        read = reader.read([example for _, example, _ in every])
        blank = np.zeros((1, reader.network.embeddings.shape[1]), np.float32)
        self._keys = np.concatenate([blank, *(each.keys for each in read)])
        self._logits = np.concatenate([[0], *(each.logits for each in read)])
        self._bounds = 1 + bounds_of(
            np.array([sum(len(each.target) for each, _ in some) for some in examples])
        )
        rows = [(end, "", 0.0, False)]
        for ours, example, score in every:
            theirs = set(example.source) - ours
            rows += [
                (piece, spelling, score, piece in theirs)
                for piece, spelling in zip(example.target, example.spellings, strict=True)
            ]
        pieces, self.spellings, scores, stale = zip(*rows, strict=True)
        self._pieces, self._scores, self._stale = np.array(pieces), np.array(scores), np.array(stale)

    def nearest(self, sources: np.ndarray, states: States, log_probabilities: np.ndarray) -> Neighbours:
        rows, distances = _nearest(states.keys, self._keys, self._bounds[sources], self._bounds[sources + 1])
        pieces = self._pieces[rows]
        features = Features(
            constant=1,
            log_distance=np.log(distances + _LEAST_DISTANCE),
            log_rank=np.log(np.arange(1, NEIGHBOURS + 1)),
            log_probability=np.take_along_axis(log_probabilities, pieces, 1).clip(_LEAST_LOG_PROBABILITY),
            gain=(self._reader.logits(states.outputs, pieces) - self._logits[rows]).clip(*_GAINS),
            score=self._scores[rows],
            stale=self._stale[rows],
            end=pieces == self._end,
        )
        return Neighbours(rows, pieces, features)


@kernel
def _nearest(
    queries: np.ndarray, keys: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the nearest of its own keys and their distances over the mean distance."""
    rows = np.zeros((len(queries), NEIGHBOURS), np.int64)
    distances = np.ones((len(queries), NEIGHBOURS), np.float32)
    for i in range(len(queries)):
        own = np.empty(ends[i] - starts[i], np.float32)
        for j in range(len(own)):
            own[j] = max(1 - float(dot(queries[i], keys[starts[i] + j])), 1e-6)
        total = own.sum()
        for rank in range(min(len(own), NEIGHBOURS)):
            j = int(own.argmin())
            rows[i, rank], distances[i, rank] = starts[i] + j, own[j] * len(own) / total
            own[j] = np.inf
    return rows, distances
