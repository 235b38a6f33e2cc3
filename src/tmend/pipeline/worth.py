"""What an engine is worth, found from the segments that it is asked to translate anyway.

A repair's confidence is the similarity that it is expected to have to the translator's sentence. So an
engine that writes what the translator would is, on average, that similar to the repairs, and a worse one
is less so. The ratio of the two is the engine's agreement. No unit has to be sent to find it, and an engine
that was trained on the memory gains nothing by knowing its units.
"""

import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from tmend.base.progress import log
from tmend.pipeline.consensus import words_of
from tmend.text.proposals import Candidate

_ENOUGH_SEGMENTS = 200
_PROOF = 20  # segments
_POOR_AGREEMENT = 0.45
_PRIOR_WEIGHT = 1.5  # about that of three segments


class Scale(NamedTuple):
    """From agreement to confidence, in straight lines between the points."""

    agreements: tuple[float, ...]
    confidences: tuple[float, ...]
    prior: float
    """The agreement that is assumed before any is seen."""


BLIND = Scale((0, 0.75, 0.88), (0, 0.7, 0.96), prior=0.85)
"""For an engine that sees the source alone."""
BRIEFED = Scale((0, 0.5, 0.75), (0, 0.3, 0.96), prior=1)
"""A chat model has seen the repair and departs from it on purpose, so it wins unless it is plainly lost."""


class Watch:
    """Tells the user, once, of an engine or a model that has yet to give anything of use."""

    def __init__(self, name: str) -> None:
        self._name, self._settled = name, False

    def see(self, passes: Iterable[bool]) -> None:
        """`passes` says for each segment that was asked whether a translation of it passed the checks."""
        if self._settled:
            return
        results = list(passes)
        self._settled = bool(results)
        if results and not any(results):
            log.warning(
                "%s gave no translation that passes the checks: each was empty, ran on, or lost "
                "a placeholder. Is it meant for these languages?",
                self._name,
            )


class Worth:
    """The evidence on one engine, which is gathered until there is enough. Safe to share between threads."""

    def __init__(self, scale: Scale) -> None:
        self._scale = scale
        self._seen: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    @property
    def wanted(self) -> int:
        """How many more segments it would learn from."""
        return _ENOUGH_SEGMENTS - len(self._seen)

    def observe(self, cases: Iterable[tuple[str, Candidate, str]]) -> None:
        """Each case is a source, its repair from the memory alone, and the engine's translation."""
        with self._lock:
            for source, repair, target in cases:
                if self.wanted:
                    self._seen[source] = (
                        repair.confidence,
                        Levenshtein.normalized_similarity(*words_of([repair.target, target])),
                    )

    @property
    def agreement(self) -> float:
        """The slope of similarity over confidence, to which the surest repairs add most."""
        with self._lock:
            expected, found = np.array(list(self._seen.values())).reshape(-1, 2).T
        return float(
            (expected @ found + _PRIOR_WEIGHT * self._scale.prior) / (expected @ expected + _PRIOR_WEIGHT)
        )

    @property
    def is_poor(self) -> bool:
        """Whether it has proved to be worse than what the memory's phrases make of a segment."""
        return len(self._seen) >= _PROOF and self.agreement < _POOR_AGREEMENT

    @property
    def confidence(self) -> float:
        return float(np.interp(self.agreement, self._scale.agreements, self._scale.confidences))
