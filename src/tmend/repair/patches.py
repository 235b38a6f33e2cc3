"""All that could be done to a batch's matches: their mismatches, and the operators that mend them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tmend.base.ragged import bounds_by
from tmend.base.records import stacked
from tmend.engines.protocol import Engine
from tmend.lexicon.counts import Bitext
from tmend.lexicon.phrases import Options, find_options
from tmend.lexicon.text import Text
from tmend.repair.fragments import Asked, ask
from tmend.repair.gaps import find_fillings, find_gaps
from tmend.repair.mismatches import compare
from tmend.repair.operators import Operators, find_operators
from tmend.repair.retrieval import Retrieved


@dataclass(frozen=True)
class Patches:
    found: Retrieved
    served: np.ndarray
    """For each query, whether it gets hypotheses at all."""
    asked: Asked
    options: Options
    pool: np.ndarray
    pairs: Bitext
    """The unit of each match."""
    filled: Text
    """Each match's target with the query's slots. These tokens are the last rows of the pool."""
    mismatches: np.ndarray
    differences: np.ndarray
    fates: Text
    gaps: np.ndarray
    operators: Operators

    @cached_property
    def target_rows(self) -> np.ndarray:
        """The target of match m is the pool's target_rows[m]:target_rows[m + 1]."""
        return len(self.pool) - len(self.filled.tokens) + self.filled.bounds

    @cached_property
    def mismatch_bounds(self) -> np.ndarray:
        return bounds_by(self.mismatches["match"], len(self.found.matches))

    @cached_property
    def operator_gaps(self) -> np.ndarray:
        """The GAP that each operator fills."""
        return self.gaps.take(self.operators.edits["gap"])


def find_patches(
    found: Retrieved,
    engines: Sequence[Engine] = (),
    glossary: Engine | None = None,
    unmatched_too: bool = False,
) -> Patches:
    """With `unmatched_too`, the phrases of queries that have no match are looked up as well."""
    library, queries = found.library, found.queries
    served = (np.diff(found.bounds) > 0) | unmatched_too
    pairs = found.pairs()
    asked = ask(found, pairs, engines, glossary)
    options, pool = find_options(library.layers, library.counts, asked.offers, queries, served)
    mismatches, rows, differences, fates, _ = compare(pairs, found.matches, queries, asked.offers)
    pool, filled = stacked([pool, rows]), Text(rows["token"].copy(), pairs.target.bounds)
    gaps, spans = find_gaps(mismatches, pairs, found.matches["query"], queries)
    fillings = find_fillings(spans, options, pool, library.counts)
    operators = find_operators(pairs, filled, pool, asked.offers, gaps, fillings)
    return Patches(
        found, served, asked, options, pool, pairs, filled, mismatches, differences, fates, gaps, operators
    )
