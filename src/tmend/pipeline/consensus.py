"""Choosing among candidates that a steered model has scored (Kumar and Byrne 2004, minimum Bayes risk).

The model and repair err in different ways. Their evidence is joined into one belief about which candidate
is right, and the best candidate is the one that is expected to need the fewest edits under that belief.
`benchmarks/steering.py consensus` fits the weights.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from tmend.text.proposals import Candidate
from tmend.text.tokens import tokenize

COST_OF_EDITING = 2
"""In edits: a translation that is ready as it stands saves more than its few edits."""
_CHARACTERS_A_WORD = 5
_CONFIDENCES = (0.05, 0.95)

Column = np.ndarray | float


class Evidence(NamedTuple):
    """That a candidate is right: each is an array with a number for each candidate, or else its weight."""

    disbelief: Column
    """The root of how far its log-probability is below the highest. A model is too sure of itself."""
    length: Column
    """In words. A model prefers to leave things out."""
    confidence: Column
    """The memory's confidence in it, if the memory made it."""
    departure: Column
    """Its edits from the memory's best candidate, times the confidence in that."""
    doubts: Column


class Signs(NamedTuple):
    """Of the share of a candidate's tokens that need no edit, in the same way."""

    constant: Column
    agreement: Column
    """Its expected similarity to the right candidate."""
    fluency: Column
    """The mean probability of its tokens."""
    support: Column
    """Its similarity to the memory's best candidate, times the confidence in that."""


BELIEF = Evidence(disbelief=-1.71, length=0.21, confidence=1.68, departure=-0.77, doubts=-0.14)
CONFIDENCE = Signs(constant=-0.08, agreement=0.36, fluency=0.41, support=0.33)


class Ballot:
    """One segment's distinct candidates. The memory's come first, best first; `judge` names the model."""

    def __init__(self, candidates: Sequence[Candidate], judge: str) -> None:
        distinct: dict[str, Candidate] = {}
        for candidate in candidates:
            distinct.setdefault(candidate.target, candidate)
        self.candidates = list(distinct.values())
        words = words_of(list(distinct))
        self.edits = np.array([[Levenshtein.distance(one, other) for other in words] for one in words])
        self._sizes = np.array([max(len(each), 1) for each in words])
        self._scores = np.array([each.scores[judge] for each in self.candidates])
        self._confidences = np.array([each.confidence * (each.source != judge) for each in self.candidates])
        self.evidence = Evidence(
            disbelief=np.sqrt(self._scores.max() - self._scores + 1),
            length=np.array([len(target) / _CHARACTERS_A_WORD for target in distinct]),
            confidence=self._confidences,
            departure=self.edits[0] * self._confidences[0],
            doubts=np.array([len(each.doubts) for each in self.candidates]),
        )

    def belief(self, weights: Sequence[Column]) -> np.ndarray:
        logits = _weighed(weights, self.evidence)
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()

    def risks(self, belief: np.ndarray) -> np.ndarray:
        return (self.edits + COST_OF_EDITING * (self.edits > 0)) @ belief

    def signs(self, belief: np.ndarray) -> Signs:
        similarities = 1 - self.edits / np.maximum.outer(self._sizes, self._sizes)
        return Signs(
            constant=np.ones(len(belief)),
            agreement=similarities @ belief,
            fluency=np.exp(self._scores / (self._sizes + 1)),
            support=similarities[0] * self._confidences[0],
        )

    def result(self) -> list[Candidate]:
        """The candidates, best first, with their confidence in the light of all the evidence."""
        belief = self.belief(BELIEF)
        confidences = _weighed(CONFIDENCE, self.signs(belief)).clip(*_CONFIDENCES).tolist()
        order = np.argsort(self.risks(belief), kind="stable")
        return [replace(self.candidates[n], confidence=confidences[n]) for n in order]


def _weighed(weights: Sequence[Column], columns: Sequence[Column]) -> np.ndarray:
    return np.array(weights) @ np.array(columns, float)


def words_of(texts: Sequence[str]) -> list[list[str]]:
    tokens = tokenize(texts)
    spans = list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    return [
        [text[start:end] for start, end in spans[first:last]]
        for text, (first, last) in zip(texts, pairwise(tokens.bounds.tolist()), strict=True)
    ]
