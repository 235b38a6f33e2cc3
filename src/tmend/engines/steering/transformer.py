"""Running a network over a batch of sources, and over any number of translations of each.

The decoder works on a forest. A node is a piece that follows its parent, and the root of each source's
tree holds the start piece. So translations that begin alike share their work, whole ones are read in
one pass, and a beam search never copies its history.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tmend.base.kernels import kernel
from tmend.engines.steering.families import Attention, FeedForward, Network
from tmend.engines.steering.layers import Norm, Sight, attend

NO_PARENT = -1


class States(NamedTuple):
    """What the decoder holds at some nodes, a row for each."""

    keys: np.ndarray
    """The input of the last feed-forward block, at length 1. Like keys are followed by like pieces."""
    outputs: np.ndarray
    """What the output layer reads."""


class Forest:
    """Nodes are numbered in the order in which they are grown."""

    def __init__(self, network: Network, sources: Sequence[Sequence[int]]) -> None:
        self._network = network
        self._lengths = np.array([len(source) for source in sources])
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._heads = network.decoder.offset_bias.shape[1]
        self._no_bias = np.zeros_like(network.decoder.offset_bias)
        encoded = self._encode(np.concatenate(sources))
        self._sources = [
            _keys_values(layer.cross, encoded, self._heads) for layer in network.decoder.layers if layer.cross
        ]
        self._history = [keys_values[:0] for keys_values in self._sources]
        self._parents = np.zeros(0, np.int64)

    def __len__(self) -> int:
        return len(self._parents)

    def grow(self, sources: np.ndarray, parents: np.ndarray, pieces: np.ndarray) -> States:
        """Add nodes to the trees of the given sources. A parent may be one of the new nodes."""
        network, first = self._network, len(self)
        self._parents = np.concatenate([self._parents, parents])
        ancestors = Sight(*_paths(self._parents, first))
        source = self._source_sight(sources, ancestors.positions)
        rows = self._embed(pieces, ancestors.positions)
        for number, layer in enumerate(network.decoder.layers):
            assert layer.cross
            own = self._normed(layer.own.norm, rows)
            history = self._remember(number, first, _keys_values(layer.own, own, self._heads))
            rows = self._add(
                layer.own.norm,
                rows,
                _attention(layer.own, own, history, ancestors, network.decoder.offset_bias),
            )
            cross = self._normed(layer.cross.norm, rows)
            rows = self._add(
                layer.cross.norm,
                rows,
                _attention(layer.cross, cross, self._sources[number], source, self._no_bias),
            )
            keys = self._normed(layer.feed_forward.norm, rows)
            rows = self._add(layer.feed_forward.norm, rows, self._feed_forward(layer.feed_forward, keys))
        outputs = network.decoder.last_norm(rows) if network.decoder.last_norm else rows
        return States(keys / np.linalg.norm(keys, axis=1, keepdims=True), outputs * network.output_scale)

    def _encode(self, pieces: np.ndarray) -> np.ndarray:
        encoder = self._network.encoder
        sources = np.repeat(np.arange(len(self._lengths)), self._lengths)
        sight = self._source_sight(sources, np.arange(len(pieces)) - self._starts[sources])
        rows = self._embed(pieces, sight.positions)
        for layer in encoder.layers:
            own = self._normed(layer.own.norm, rows)
            keys_values = _keys_values(layer.own, own, encoder.offset_bias.shape[1])
            rows = self._add(
                layer.own.norm, rows, _attention(layer.own, own, keys_values, sight, encoder.offset_bias)
            )
            block = layer.feed_forward
            rows = self._add(block.norm, rows, self._feed_forward(block, self._normed(block.norm, rows)))
        return encoder.last_norm(rows) if encoder.last_norm else rows

    def _source_sight(self, sources: np.ndarray, positions: np.ndarray) -> Sight:
        return Sight(np.arange(self._lengths.sum()), self._starts[sources], self._lengths[sources], positions)

    def _embed(self, pieces: np.ndarray, positions: np.ndarray) -> np.ndarray:
        network = self._network
        return (
            network.embeddings[pieces].astype(np.float32) * network.embedding_scale
            + network.positions[positions]
        )

    def _normed(self, norm: Norm, rows: np.ndarray) -> np.ndarray:
        """A block's input."""
        return norm(rows) if self._network.norm_first else rows

    def _add(self, norm: Norm, rows: np.ndarray, output: np.ndarray) -> np.ndarray:
        """The rows after a block."""
        output += rows
        return output if self._network.norm_first else norm(output)

    def _feed_forward(self, block: FeedForward, rows: np.ndarray) -> np.ndarray:
        wide = self._network.activation(block.widen(rows))
        return block.narrow(wide * block.gate(rows) if block.gate else wide)

    def _remember(self, layer: int, first: int, keys_values: np.ndarray) -> np.ndarray:
        """Keep the new nodes' keys and values beside the old, in room that doubles as needed."""
        history = self._history[layer]
        if len(history) < len(self):
            roomier = np.empty((2 * len(self), *history.shape[1:]), np.float32)
            roomier[:first] = history[:first]
            history = self._history[layer] = roomier
        history[first : len(self)] = keys_values
        return history


def read_targets(
    network: Network, sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]
) -> States:
    """The states before each piece of each source's target."""
    lengths = np.array([len(target) for target in targets])
    starts, previous = np.cumsum(lengths) - lengths, np.roll(np.concatenate(targets), 1)
    parents = np.arange(len(previous)) - 1
    parents[starts], previous[starts] = NO_PARENT, network.start
    return Forest(network, sources).grow(np.repeat(np.arange(len(targets)), lengths), parents, previous)


def _keys_values(block: Attention, rows: np.ndarray, heads: int) -> np.ndarray:
    return block.keys_values(rows).reshape(len(rows), 2, heads, -1)


def _attention(
    block: Attention, rows: np.ndarray, keys_values: np.ndarray, sight: Sight, bias: np.ndarray
) -> np.ndarray:
    queries = block.queries(rows).reshape(len(rows), *keys_values.shape[2:])
    return block.output(attend(queries, keys_values, sight, bias))


@kernel
def _paths(parents: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The fields of the Sight in which each node from `first` on sees the path from its root to itself."""
    counts = np.zeros(len(parents) - first, np.int64)
    for i in range(len(counts)):
        node = first + i
        while node != NO_PARENT:
            counts[i] += 1
            node = parents[node]
    starts, rows = np.cumsum(counts) - counts, np.empty(counts.sum(), np.int64)
    for i in range(len(counts)):
        node = first + i
        for place in range(counts[i] - 1, -1, -1):
            rows[starts[i] + place] = node
            node = parents[node]
    return rows, starts, counts, counts - 1
