"""What the likely hypotheses say of one another. One that is close to them all is a safe choice."""

import numpy as np

from tmend.base.ragged import bounds_by
from tmend.lexicon.text import Text
from tmend.selection.columns import Features
from tmend.selection.distances import NO_ANCHOR, edit_distances

_ANCHORS = 16  # the likeliest hypotheses, which stand in for the reference
_TINY = 1e-9


def chances(logits: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The softmax within each query."""
    top = np.full(queries.max(initial=0) + 1, -np.inf, logits.dtype)
    np.maximum.at(top, queries, logits)
    weights = np.exp(logits - top[queries])
    return weights / np.bincount(queries, weights)[queries]


def agreement(texts: Text, queries: np.ndarray, logits: np.ndarray, ranks: np.ndarray) -> Features:
    """For hypotheses in order of query, each query's first being its best match, unpatched."""
    groups, likely = bounds_by(queries, queries.max(initial=0) + 1), np.flatnonzero(ranks < _ANCHORS)
    firsts = groups[queries]
    anchors = np.full((len(groups) - 1, _ANCHORS + 1), NO_ANCHOR)
    anchors[queries[likely], ranks[likely]], anchors[queries, _ANCHORS] = likely, firsts
    distances = edit_distances(texts, groups, anchors)
    apart, chance = distances[:, :_ANCHORS], chances(logits, queries)
    weights = np.where(anchors == NO_ANCHOR, 0, np.append(chance, 0)[anchors])[queries, :_ANCHORS]
    weights /= weights.sum(1, keepdims=True).clip(np.finfo(float).tiny)
    risk, least = (apart * weights).sum(1), np.full(len(anchors), np.inf)
    np.minimum.at(least, queries, risk)
    return Features.of(
        logit=np.log(chance + _TINY),
        chance=chance,
        risk=risk,  # the edits that it is expected to need
        more_risk=risk - least[queries],
        risk_share=risk / (np.diff(texts.bounds) + 1),
        chance_worse=((apart > apart[firsts]) * weights).sum(1),  # than the match
        from_first=distances[:, _ANCHORS],
        least_risk=least[queries],
    )
