"""The arithmetic of a transformer, on rows that hold one piece each, with no padding.

Nearly all the time goes into matrix products, which ONNX Runtime does in 8 bits at two to three times
NumPy's speed. Each row has a scale of its own, so no result depends on what else is in the batch.
"""

from typing import NamedTuple

import numpy as np
import onnxruntime
from numba import njit
from onnx import TensorProto, helper, numpy_helper

from tmend.base.kernels import kernel

# Processors without VNNI add two products of a byte and a weight in 16 bits: 2 × 255 × 63 < 2¹⁵.
_LARGEST_WEIGHT = 63
_SMOOTHING = 0.75
_ZERO = 128  # the byte that stands for an input of 0

onnxruntime.disable_telemetry_events()
_vectorized = njit(fastmath=True, error_model="numpy", forceinline=True, _nrt=False)


class Linear:
    """rows @ weights.T + bias. It runs on the calling thread."""

    def __init__(self, weights: np.ndarray, bias: np.ndarray | None = None) -> None:
        weights = np.ascontiguousarray(weights, np.float32)
        self._bias = np.zeros(len(weights), np.float32) if bias is None else bias.astype(np.float32).ravel()
        # A few inputs have far larger weights than the rest, and would use up the range. Their size is
        # moved to the rows (Xiao et al. 2023, SmoothQuant).
        self._sizes = np.sqrt(np.einsum("ij,ij->j", weights, weights)) ** _SMOOTHING + 1e-10
        whole, self._scales = _quantize(weights, 1 / self._sizes, _LARGEST_WEIGHT, 0)
        constants = {"weights": whole.view(np.int8).T, "zero": np.array(_ZERO, np.uint8)}
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["rows", "weights", "zero"], ["sums"])],
            "linear",
            [helper.make_tensor_value_info("rows", TensorProto.UINT8, None)],
            [helper.make_tensor_value_info("sums", TensorProto.INT32, None)],
            [numpy_helper.from_array(array, name) for name, array in constants.items()],
        )
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        whole, scales = _quantize(rows, self._sizes, _ZERO - 1, _ZERO)
        [sums] = self._session.run(None, {"rows": whole})
        return _rescale(sums, scales, self._scales, self._bias)


@kernel
def _quantize(
    rows: np.ndarray, factors: np.ndarray, largest: int, zero: int
) -> tuple[np.ndarray, np.ndarray]:
    """Bytes and a scale for each row, such that row × factors ≈ (bytes − zero) × scale."""
    whole, scales = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
    for i in range(len(rows)):
        scales[i] = _largest_size(rows[i], factors) / largest
        inverse, shift = np.float32(1 / scales[i]), np.float32(zero)
        for j in range(rows.shape[1]):
            whole[i, j] = np.int32(np.rint(rows[i, j] * factors[j] * inverse + shift))
    return whole, scales


@_vectorized
def _largest_size(row: np.ndarray, factors: np.ndarray) -> np.float32:
    largest = np.float32(1e-20)
    for j in range(len(row)):
        largest = max(largest, abs(row[j] * factors[j]))
    return largest


@kernel
def _rescale(sums: np.ndarray, by_row: np.ndarray, by_column: np.ndarray, bias: np.ndarray) -> np.ndarray:
    rows = np.empty(sums.shape, np.float32)
    for i in range(len(sums)):
        scale = by_row[i]
        for j in range(sums.shape[1]):
            rows[i, j] = np.float32(sums[i, j]) * scale * by_column[j] + bias[j]
    return rows


class Norm(NamedTuple):
    """Layer normalisation, or with no bias T5's, which does not subtract the mean."""

    weights: np.ndarray
    bias: np.ndarray | None
    epsilon: float

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        if self.bias is not None:
            rows = rows - rows.mean(axis=1, keepdims=True)
        mean_squares = np.einsum("ij,ij->i", rows, rows) / rows.shape[1]
        rows = rows / np.sqrt(mean_squares + self.epsilon)[:, None]
        rows *= self.weights
        if self.bias is not None:
            rows += self.bias
        return rows


class Sight(NamedTuple):
    """Query i attends to the keys `rows[starts[i] : starts[i] + counts[i]]`, in order."""

    rows: np.ndarray
    starts: np.ndarray
    counts: np.ndarray
    positions: np.ndarray
    """Each query's own place in its segment."""


@kernel
def attend(queries: np.ndarray, keys_values: np.ndarray, sight: Sight, bias: np.ndarray) -> np.ndarray:
    """Attention for `queries` [n, heads, size] over `keys_values` [m, 2, heads, size].

    `bias` [offsets, heads] is added to the scores. Its middle row is for a key at the query's own place.
    """
    heads, size = queries.shape[1:]
    mixed = np.zeros(queries.shape, np.float32)
    weights = np.empty((heads, sight.counts.max()), np.float32)
    for i in range(len(queries)):
        seen = sight.rows[sight.starts[i] : sight.starts[i] + sight.counts[i]]
        first_offset = len(bias) // 2 - sight.positions[i]
        for j, row in enumerate(seen):
            for head in range(heads):
                score = dot(queries[i, head], keys_values[row, 0, head])
                weights[head, j] = score + bias[first_offset + j, head]
        for head in range(heads):
            _softmax(weights[head, : len(seen)])
        for j, row in enumerate(seen):
            for head in range(heads):
                _add_scaled(mixed[i, head], weights[head, j], keys_values[row, 1, head])
    return mixed.reshape(len(queries), heads * size)


@_vectorized
def dot(one: np.ndarray, other: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(len(one)):
        total += one[k] * other[k]
    return total


@_vectorized
def _add_scaled(total: np.ndarray, weight: float, row: np.ndarray) -> None:
    for k in range(len(total)):
        total[k] += weight * row[k]


@_vectorized
def _softmax(scores: np.ndarray) -> None:
    highest, total = scores[0], np.float32(0)
    for j in range(len(scores)):
        highest = max(highest, scores[j])
    for j in range(len(scores)):
        scores[j] = np.exp(scores[j] - highest)
        total += scores[j]
    for j in range(len(scores)):
        scores[j] /= total
