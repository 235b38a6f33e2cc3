"""Where in a hypothesis each of its query's tokens is translated."""

from typing import NamedTuple

import numpy as np

from tmend.base.kernels import tight
from tmend.base.records import record
from tmend.lexicon.pool import COVER_BITS, KEPT
from tmend.lexicon.text import Text

NOWHERE = -1
SPOT = record(first=np.int64, last=np.int64, runs=np.int64)


class Origins(NamedTuple):
    """Where the hypotheses come from: each token's row in the pool, and each one's query and match."""

    rows: np.ndarray
    queries: np.ndarray
    matches: np.ndarray
    pool: np.ndarray
    fates: Text
    differences: np.ndarray


@tight
def find_spots(rows: np.ndarray, pool: np.ndarray, spots: np.ndarray) -> None:
    """Fill in a SPOT for each token of the query, from a hypothesis's rows."""
    for spot in spots:
        spot.first, spot.last, spot.runs = NOWHERE, NOWHERE, 0
    for at in range(len(rows)):
        row = pool[rows[at]]
        for k in range(row.covers_from, min(row.covers_from + COVER_BITS, len(spots))):
            if not row.covers >> (k - row.covers_from):
                break
            if row.covers >> (k - row.covers_from) & 1:
                spot = spots[k]
                spot.runs += spot.first == NOWHERE or (row.maker != KEPT and at > spot.last + 1)
                spot.first, spot.last = at if spot.first == NOWHERE else spot.first, at
