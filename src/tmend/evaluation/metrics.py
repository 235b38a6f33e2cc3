"""The corpus metrics. Each is a function of counts that add up over segments.

So a segment is counted once, and any band or resample is then a sum.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU, CHRF, TER

from tmend.base.progress import task
from tmend.evaluation.meteor import Meteor
from tmend.evaluation.ter import ter_edits
from tmend.evaluation.words import SIGNATURE, edits, words
from tmend.text.codes import display
from tmend.text.languages import parse
from tmend.text.proposals import Proposal

RESAMPLES = 1000
_UNSPACED = {"zh": "zh", "ja": "char"}

Counts = dict[str, np.ndarray]
"""For each metric, an array [segments, its counts]."""


class Metric(NamedTuple):
    counts: Callable[[str, str], Sequence[float]]
    score: Callable[[Sequence[float]], float]
    signature: str


@cache
def metrics(target: str) -> dict[str, Metric]:
    """The metrics for a target language. Each scores in percent."""
    language = parse(target).language
    unspaced, meteor = language in _UNSPACED, Meteor(language)
    return {
        "bleu": _from_sacrebleu(BLEU(tokenize=_UNSPACED.get(language), force=True)),
        "chrf": _CHRF,
        "ter": _compiled(TER(normalized=unspaced, asian_support=unspaced)),
        "wer": Metric(
            lambda output, reference: (edits(output, reference), len(words(reference))),
            lambda counts: 100 * counts[0] / max(counts[1], 1),
            SIGNATURE,
        ),
        "meteor": Metric(meteor.counts, meteor.score, meteor.signature),
    }


def _from_sacrebleu(metric: Any) -> Metric:
    """sacreBLEU has no public name for the two steps that its own significance tests take."""
    metric.corpus_score([""], [[""]])  # the signature exists only once the references have been counted
    return Metric(
        lambda output, reference: metric._extract_corpus_statistics([output], [[reference]])[0],
        lambda counts: metric._compute_score_from_stats(counts).score,
        str(metric.get_signature()),
    )


def _compiled(ter: TER) -> Metric:
    """sacreBLEU's TER with its own tokens and score, but the search for edits done by compiled code."""

    def counts(output: str, reference: str) -> tuple[int, int]:
        ours, theirs = (ter._preprocess_segment(side).split() for side in (output, reference))
        return ter_edits(ours, theirs), len(theirs)

    return _from_sacrebleu(ter)._replace(counts=counts)


_CHRF = _from_sacrebleu(CHRF())
# Every system and band is set against the same raw matches, so each pair's counts are kept.
_CHRF = _CHRF._replace(counts=lru_cache(maxsize=100_000)(_CHRF.counts))


def chrf(outputs: Sequence[str], references: Sequence[str]) -> float:
    """The corpus chrF of one or more segments."""
    pairs = zip(map(display, outputs), map(display, references), strict=True)
    return _CHRF.score(np.sum([_CHRF.counts(*pair) for pair in pairs], axis=0).tolist())


class Scorer:
    """Counts each distinct pair of output and reference once."""

    def __init__(self, target: str, only: Sequence[str] = ()) -> None:
        self.metrics = {name: metrics(target)[name] for name in only or metrics(target)}
        self._known: dict[tuple[str, str], dict[str, Sequence[float]]] = {}

    def counts(self, proposals: Sequence[Proposal], references: Sequence[str]) -> Counts:
        """No proposal is scored as an empty line."""
        outputs = (display(proposal.target or "") for proposal in proposals)
        pairs = list(zip(outputs, map(display, references), strict=True))
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._known]
        with task("Scoring", len(new)) as advance:
            for pair in new:
                self._known[pair] = {name: metric.counts(*pair) for name, metric in self.metrics.items()}
                advance(1)
        return {name: np.array([self._known[pair][name] for pair in pairs], float) for name in self.metrics}

    def scores(self, counts: Counts) -> dict[str, float]:
        return {name: self.metrics[name].score(rows.sum(0).tolist()) for name, rows in counts.items()}

    def p_values(self, counts: Counts, baseline: Counts, seed: int = 0) -> dict[str, float]:
        """Paired bootstrap (Koehn 2004): how often a resample does not show the difference that is seen.

        Two-sided, so the share is doubled. Systems that never differ get 1.
        """
        ours, theirs = self.scores(counts), self.scores(baseline)
        against = dict.fromkeys(counts, 0)
        size, random = len(counts["bleu"]), np.random.default_rng(seed)
        for _ in range(RESAMPLES):
            times = np.bincount(random.integers(size, size=size), minlength=size).astype(float)
            for name, metric in self.metrics.items():
                one, other = (metric.score((times @ each[name]).tolist()) for each in (counts, baseline))
                against[name] += (one - other) * (ours[name] - theirs[name]) <= 0
        return {name: min(1.0, (2 * times + 1) / (RESAMPLES + 1)) for name, times in against.items()}
