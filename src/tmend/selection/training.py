"""Training the ranker on exercises: segments that are repaired, and then compared with their references."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from tmend.base.kernels import in_threads
from tmend.base.ragged import bounds_of, owners_of, ranks_by, ranks_within
from tmend.lexicon.text import Text
from tmend.repair.patches import Patches, find_patches
from tmend.repair.retrieval import retrieve
from tmend.selection.agreement import chances
from tmend.selection.columns import Features
from tmend.selection.costs import Stakes, costs_of
from tmend.selection.exercises import Exercise
from tmend.selection.faults import faults, faults_added
from tmend.selection.features import Describer
from tmend.selection.hypothesising import hypothesise
from tmend.selection.network import Gradient, Network, fit
from tmend.selection.ranker import Ranker, finalists
from tmend.selection.sifting import sifted
from tmend.text.units import Query

_THRESHOLD = 0.5
_OPERATORS_A_QUERY = 30  # a sample of them: more teach a little more, and take time in proportion
_UNMATCHED_EVERY = 4  # exercises; the others pass over segments that have no match
_SHARPNESS = 0.8  # how quickly the chance that a hypothesis should get falls with its cost
_LIKELY, _UNLIKELY_SHARE = 30, 0.15  # a query's best hypotheses are learned from, and some of the rest
_CROSS_ENTROPY = 0.15
_MOST_REGRET = 12.0  # so that long segments do not outweigh all the rest
_CONTENDS = 0.08  # confidence is learned from hypotheses with at least this chance of being chosen
_LARGE_GAIN, _LARGE_SHARE = 2.0, 1.0  # errors beyond these count in proportion, and not by their square


class Effort(NamedTuple):
    """Passes over the examples for each network, the learning rate, and what is to be avoided."""

    operator: int
    hypothesis: int
    final: int
    confidence: int
    rate: float
    stakes: Stakes


class Solved(NamedTuple):
    """An exercise's hypotheses in order of query, and how good each turned out."""

    texts: Text
    queries: np.ndarray
    features: Features
    costs: np.ndarray
    unedited: np.ndarray


def train(
    start: Ranker, exercises: Sequence[Exercise], effort: Effort, advance: Callable[[float], None]
) -> Ranker:
    """`advance` is told each exercise that has been solved."""
    with threadpool_limits(1):
        ranker = _fit_operators(start, exercises, effort) if effort.operator else start
        solved = []
        for each in in_threads(
            lambda n: solve(ranker, exercises[n], effort.stakes, n % _UNMATCHED_EVERY == 0),
            range(len(exercises)),
        ):
            solved.append(each)
            advance(1)
        return fit_choice(ranker, solved, effort)


def _set(exercise: Exercise, unmatched_too: bool) -> tuple[Patches, Text]:
    found = retrieve(exercise.library, list(map(Query, exercise.sources)), _THRESHOLD)
    references = exercise.library.readers.target(exercise.targets).text
    return find_patches(found, unmatched_too=unmatched_too), references


def _fit_operators(start: Ranker, exercises: Sequence[Exercise], effort: Effort) -> Ranker:
    """The operators' network learns what each one saves, and the sieve to guess what that network says."""
    evidence, tables, gains = zip(
        *in_threads(partial(_operator_examples, effort.stakes), exercises), strict=True
    )
    features, regress = (
        Features.stacked(tables),
        partial(_regress, large=_LARGE_GAIN, epochs=effort.operator, rate=effort.rate),
    )
    operator = regress(start.operator, features, np.concatenate(gains))
    sieve = regress(start.sieve, Features.stacked(evidence), operator(features) - faults_added(features))
    return start._replace(sieve=sieve, operator=operator)


def _operator_examples(stakes: Stakes, exercise: Exercise) -> tuple[Features, Features, np.ndarray]:
    """For a sample of operators: the features of their evidence, all their features, and their gains."""
    patches, references = _set(exercise, unmatched_too=False)
    describer = Describer(patches)
    singles, places, alone = describer.singles
    costs = costs_of(singles.text(patches.pool), singles.queries, references, stakes).total
    some = np.random.default_rng(0).permutation(len(places))[: _OPERATORS_A_QUERY * len(exercise.sources)]
    gains = costs[alone] - costs[places]
    return describer.of_evidence().rows(some), describer.of_operators().rows(some), gains[some]


def solve(ranker: Ranker, exercise: Exercise, stakes: Stakes, unmatched_too: bool) -> Solved:
    patches, references = _set(exercise, unmatched_too)
    hypotheses, pool, features = hypothesise(
        ranker.operator, ranker.hypothesis, sifted(ranker.sieve, patches)
    )
    texts, queries = hypotheses.text(pool), hypotheses.queries
    edits, total, unedited = costs_of(texts, queries, references, stakes)
    worse = edits > edits[np.searchsorted(queries, queries)]
    penalties = faults(features)
    costs = total + stakes.being_worse * worse + stakes.fault * penalties
    ranks = ranks_by(ranker.hypothesis(features) - penalties, queries)
    lucky = np.random.default_rng(0).random(len(queries)) < _UNLIKELY_SHARE
    kept = np.flatnonzero((ranks < _LIKELY) | lucky | (ranks_within(queries) == 0))
    return Solved(texts.select(kept), queries[kept], features.rows(kept), costs[kept], unedited[kept])


def fit_choice(ranker: Ranker, solved: Sequence[Solved], effort: Effort) -> Ranker:
    features, groups = _stacked(solved)
    hypothesis = fit(
        ranker.hypothesis, features, groups, _listwise(solved, groups), effort.hypothesis, effort.rate
    )
    best = list(map(partial(_finalists, hypothesis), solved))
    features, groups = _stacked(best)
    final = fit(ranker.final, features, groups, _listwise(best, groups), effort.final, effort.rate)
    contending = np.flatnonzero(chances(final(features) - faults(features), owners_of(groups)) > _CONTENDS)
    unedited = np.concatenate([each.unedited for each in best])[contending]
    confidence = _regress(
        ranker.confidence, features.rows(contending), unedited, _LARGE_SHARE, effort.confidence, effort.rate
    )
    return ranker._replace(hypothesis=hypothesis, final=final, confidence=confidence)


def _finalists(hypothesis: Network, solved: Solved) -> Solved:
    logits = hypothesis(solved.features)
    which, features = finalists(
        solved.texts, solved.queries, solved.features, logits, logits - faults(solved.features)
    )
    return Solved(
        solved.texts.select(which),
        solved.queries[which],
        features,
        solved.costs[which],
        solved.unedited[which],
    )


def _stacked(solved: Sequence[Solved]) -> tuple[Features, np.ndarray]:
    sizes = np.concatenate([np.bincount(each.queries) for each in solved])
    return Features.stacked([each.features for each in solved]), bounds_of(sizes[sizes > 0])


def _regress(
    start: Network, features: Features, wanted: np.ndarray, large: float, epochs: int, rate: float
) -> Network:
    """Fit under Huber's loss."""

    def gradient(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return (scores - wanted[rows]).clip(-large, large)

    return fit(start, features, np.arange(len(wanted) + 1), gradient, epochs, rate)


def _listwise(solved: Sequence[Solved], groups: np.ndarray) -> Gradient:
    """The expected cost of the choice, and a little cross-entropy, which keeps the chances meaningful."""
    owners, costs = owners_of(groups), np.concatenate([each.costs for each in solved])
    wanted = chances(-_SHARPNESS * costs, owners)
    regrets = (costs - np.minimum.reduceat(costs, groups[:-1])[owners]).clip(max=_MOST_REGRET)

    def gradient(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        queries = np.cumsum(rows == groups[owners[rows]]) - 1
        chance = chances(scores, queries)
        expected = np.bincount(queries, chance * regrets[rows])[queries]
        return chance * (regrets[rows] - expected) + _CROSS_ENTROPY * (chance - wanted[rows])

    return gradient
