"""Making a batch's hypotheses: from the best sets of operators, from phrases alone, and by mending seams."""

from typing import NamedTuple

import numpy as np

from tmend.base.ragged import ranks_by
from tmend.repair.combining import combine
from tmend.repair.hypotheses import Hypotheses, from_phrases, patched
from tmend.repair.patches import Patches
from tmend.repair.seams import variants_of
from tmend.selection.columns import Features
from tmend.selection.distances import fingerprints
from tmend.selection.faults import faults, faults_added
from tmend.selection.features import Describer
from tmend.selection.network import Network

_FOR_MENDING = 0.1  # of two that need as many edits, the one that deals with a mismatch reads better
_POLISHED = 3  # of each query's best hypotheses; each brings some dozens of variants


class Described(NamedTuple):
    """Distinct hypotheses in order of query, the pool that they refer to, and a row of features for each."""

    hypotheses: Hypotheses
    pool: np.ndarray
    features: Features


def hypothesise(operator: Network, hypothesis: Network, patches: Patches) -> Described:
    """Each query's first hypothesis is its best match with its slots filled."""
    describer = Describer(patches)
    drafts, making = _drafts(operator, describer)
    kept, ways = _distinct(drafts, patches.pool)
    drafts, making = drafts.select(kept), making.rows(kept)
    texts = describer.of_texts(drafts, patches.pool)
    firsts = texts.rows(np.searchsorted(drafts.queries, drafts.queries))
    features = Features.side_by_side(
        texts, texts.less(firsts, "_relative"), making, describer.of_finish(drafts.queries, ways)
    )

    best = np.flatnonzero(ranks_by(hypothesis(features) - faults(features), drafts.queries) < _POLISHED)
    variants = variants_of(drafts.select(best), patches.pool, patches.found.library)
    kept, _ = _distinct(drafts + variants.hypotheses, variants.pool)
    new = kept[kept >= len(drafts)] - len(drafts)
    polished, parents = variants.hypotheses.select(new), best[variants.parents[new]]
    texts, finish = (
        describer.of_texts(polished, variants.pool),
        describer.of_finish(polished.queries, ways[parents], variants.changes[new]),
    )
    more = Features.side_by_side(
        texts, texts.less(firsts.rows(parents), "_relative"), making.rows(parents), finish
    )

    every = drafts + polished
    order = np.argsort(every.queries, kind="stable")
    return Described(every.select(order), variants.pool, Features.stacked([features, more]).rows(order))


def _drafts(operator: Network, describer: Describer) -> tuple[Hypotheses, Features]:
    """Patched matches and translations from phrases, with the features of how each was made."""
    patches, changes = describer.patches, describer.of_operators()
    gains = operator(changes)
    merits = gains.astype(float) - faults_added(changes) + _FOR_MENDING
    combinations = combine(
        np.diff(patches.mismatch_bounds), patches.operator_gaps, patches.operators.edits, merits
    )
    decoded, behind = from_phrases(patches)
    making = Features.stacked(
        [describer.of_combinations(combinations, gains), describer.of_decoded(decoded, behind)]
    )
    return patched(patches, combinations) + decoded, making


def _distinct(hypotheses: Hypotheses, pool: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first of each set with the same words, in order of query; and how many there were of it."""
    keys = fingerprints(hypotheses.text(pool), hypotheses.queries)
    _, firsts, ways = np.unique(keys, return_index=True, return_counts=True)
    order = np.lexsort((firsts, hypotheses.queries[firsts]))
    return firsts[order], ways[order]
