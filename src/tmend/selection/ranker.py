"""Choosing among a query's hypotheses without a reference, in four steps.

1. A sieve drops the operators that have little evidence for them.
2. Each other operator gets the number of edits that it is expected to save, which guides their combining.
3. Each hypothesis gets a chance of being the best.
4. Each of the likely ones is scored again, knowing how far it is from the others: its risk.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tmend.base.ragged import ranks_by, ranks_within
from tmend.lexicon.text import Text
from tmend.repair.hypotheses import NO_MATCH, Hypotheses
from tmend.repair.patches import Patches
from tmend.selection.agreement import agreement
from tmend.selection.columns import Features
from tmend.selection.faults import faults, needless
from tmend.selection.hypothesising import hypothesise
from tmend.selection.network import Network, by_rule
from tmend.selection.sifting import sifted

_FINALISTS = 20  # more seldom win, and each is compared with all the anchors
_MOST_CONFIDENCE = 0.99  # 1 is for exact matches

Overrule = Callable[[Patches, Hypotheses, Text], np.ndarray]
"""Gives scores that take the place of the ranker's, as an oracle does."""


class Ranker(NamedTuple):
    sieve: Network
    operator: Network
    hypothesis: Network
    final: Network
    confidence: Network


class Ranked(NamedTuple):
    """Each query's finalists, best first."""

    hypotheses: Hypotheses
    pool: np.ndarray
    confidences: np.ndarray


def rules_alone() -> Ranker:
    """Where training starts from."""
    both = {"uncovered": -0.5, "unexplained": -0.3, "stale": -0.3, "repeated": -0.3, "doubled": -0.5}
    both |= {"slots_missing": -1.0, "slots_extra": -1.0, "punctuation_missing": -0.2}
    operator = {"chance": 0.6, "both_sides": 0.4, "sure": 0.2, "offered": 1.0, "kept": 0.4, "fluency": 0.03}
    hypothesis = {"masked_score": 4.0, "first": 0.3, "gain": 0.25, "kept": 0.2, "fluency": 0.03}
    hypothesis |= {"old_tokens": -0.25, "new_tokens": -0.25, "support": 0.15, "offered": 0.5, "whole": 0.5}
    hypothesis["operators"] = -0.2
    return Ranker(
        by_rule({"chance": 0.6, "both_sides": 0.4, "sure": 0.2, "composed": 0.6}),
        by_rule(operator | both),
        by_rule(hypothesis | both),
        by_rule({"logit": 0.7, "more_risk": -0.4}),
        by_rule({"masked_score": 0.8, "whole": 0.3, "risk_share": -0.3, "uncovered": -0.02}),
    )


def rank(ranker: Ranker, patches: Patches, overrule: Overrule | None = None) -> Ranked:
    hypotheses, pool, features = hypothesise(
        ranker.operator, ranker.hypothesis, sifted(ranker.sieve, patches)
    )
    texts, logits = hypotheses.text(pool), ranker.hypothesis(features)
    merits = (
        overrule(patches, hypotheses, texts)
        if overrule
        else logits - faults(features) - needless(patches, texts, hypotheses.queries)
    )
    # Hypotheses from phrases alone have no stale number, so they may pass the checks when no other does.
    which, features = finalists(
        texts, hypotheses.queries, features, logits, merits, hypotheses.matches == NO_MATCH
    )
    scores = merits[which] if overrule else merits[which] - logits[which] + ranker.final(features)
    order = np.lexsort((-scores, hypotheses.queries[which]))
    return Ranked(
        hypotheses.select(which[order]),
        pool,
        ranker.confidence(features.rows(order)).clip(0, _MOST_CONFIDENCE),
    )


def finalists(
    texts: Text,
    queries: np.ndarray,
    features: Features,
    logits: np.ndarray,
    merits: np.ndarray,
    spare: np.ndarray | bool = False,
) -> tuple[np.ndarray, Features]:
    """The places of those of most merit, the best match and any `spare`; and their features, with more."""
    ranks = ranks_by(merits, queries)
    which = np.flatnonzero((ranks < _FINALISTS) | spare | (ranks_within(queries) == 0))
    agreed = agreement(texts.select(which), queries[which], logits[which], ranks[which])
    return which, Features.side_by_side(features.rows(which), agreed)
