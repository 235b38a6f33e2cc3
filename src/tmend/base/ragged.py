"""Rows of different lengths, kept as one flat array and its bounds: row i is bounds[i]:bounds[i + 1]."""

import numpy as np


def bounds_of(lengths: np.ndarray) -> np.ndarray:
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def places_of(bounds: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the items of the given rows are in the flat array, and the bounds of that selection."""
    lengths = bounds[rows + 1] - bounds[rows]
    chosen = bounds_of(lengths)
    places = np.repeat(bounds[rows] - chosen[:-1], lengths)
    places += np.arange(len(places))
    return places, chosen


def owners_of(bounds: np.ndarray) -> np.ndarray:
    """The row that each item is in."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def bounds_by(owners: np.ndarray, rows: int) -> np.ndarray:
    """The inverse of `owners_of`, for items that are in order of row."""
    return np.searchsorted(owners, np.arange(rows + 1))


def ranks_within(owners: np.ndarray) -> np.ndarray:
    """Each item's place in its row, for items that are in order of row."""
    return np.arange(len(owners)) - np.searchsorted(owners, owners)


def ranks_by(scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Each item's rank in its row, from 0 for the highest score, for items that are in order of row."""
    ranks = np.empty(len(owners), np.int64)
    ranks[np.lexsort((-scores, owners))] = ranks_within(owners)
    return ranks
