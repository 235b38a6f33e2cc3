"""The HMM alignment model (Vogel et al. 1996) for one pair of segments, in one direction."""

import numpy as np

from tmend.base.kernels import step, summing

LONGEST = 250
"""Words are aligned in segments up to this many tokens."""

_NEGLIGIBLE = np.float32(0.001)  # following no jumps from a less likely place saves much time


def jump_weights() -> np.ndarray:
    """The weight of a jump of d tokens is at [0, LONGEST + 1 + d], and mirrored in row 1."""
    distance = np.arange(-LONGEST - 1, LONGEST + 2)
    weights = 0.16 / (1 + np.abs(distance - 1)) ** 1.7 + 0.0004
    weights[distance == 1], weights[distance == 0] = 0.6, 0.09
    return np.array([weights, weights[::-1]], np.float32)


@summing
def _spread(mass: np.ndarray, jumps: np.ndarray, out: np.ndarray) -> None:
    """out[k] += mass[i] * jumps[k - i], over all i and k."""
    for i in range(len(mass)):
        if mass[i] > _NEGLIGIBLE:
            weight, shifted = mass[i], jumps[LONGEST + 1 - i :]
            for k in range(len(out)):
                out[k] += weight * shifted[k]


@summing
def _normalise(values: np.ndarray) -> np.float32:
    total = np.float32(1e-30)
    for n in range(len(values)):
        total += values[n]
    scale = np.float32(1) / total
    for n in range(len(values)):
        values[n] *= scale
    return scale


@step
def posteriors(emissions: np.ndarray, alone: np.ndarray, jumps: np.ndarray) -> np.ndarray:
    """p(token j is linked to token i of the other side), for emissions[j, i] = p(token j | token i).

    With weight alone[j], token j has no link and leaves the position where it was.
    """
    length, width = emissions.shape
    linked, forward = np.zeros((length, width), np.float32), np.zeros((length + 1, width + 1), np.float32)
    forward[0, 0] = 1  # column 0 is before the first token
    for j in range(length):
        _spread(forward[j], jumps[0, 1:], linked[j])
        forward[j + 1, 0] = forward[j, 0] * alone[j]
        for i in range(width):
            linked[j, i] *= emissions[j, i]
            forward[j + 1, i + 1] = linked[j, i] + forward[j, i + 1] * alone[j]
        scale = _normalise(forward[j + 1])
        for i in range(width):
            linked[j, i] *= scale
    backward, mass = jumps[1, LONGEST - width : LONGEST + 1].copy(), np.empty(width, np.float32)
    for j in range(length - 1, -1, -1):
        share = np.float32(1) / _dot(forward[j + 1], backward)
        for i in range(width):
            linked[j, i] *= backward[i + 1] * share
            mass[i] = backward[i + 1] * emissions[j, i]
        scale = _normalise(mass) * alone[j]
        for i in range(width + 1):
            backward[i] *= scale
        backward[0] += _dot(mass, jumps[0, LONGEST + 2 :])
        _spread(mass, jumps[1], backward[1:])
        _normalise(backward)
    return linked


@summing
def _dot(one: np.ndarray, other: np.ndarray) -> np.float32:
    total = np.float32(1e-30)
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@step
def diagonal_posteriors(emissions: np.ndarray, alone: np.ndarray, pull: float) -> np.ndarray:
    """The same with no jumps, only a pull towards the diagonal: a safe start when nothing is known."""
    length, width = emissions.shape
    linked = np.empty((length, width), np.float32)
    for j in range(length):
        for i in range(width):
            linked[j, i] = emissions[j, i] / (
                width * (1 + pull * abs((i + 0.5) / width - (j + 0.5) / length))
            )
        total = np.float32(alone[j])
        for i in range(width):
            total += linked[j, i]
        for i in range(width):
            linked[j, i] /= total
    return linked
