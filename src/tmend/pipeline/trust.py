"""How far selection should trust a model, found by repairing units that the model has not learned."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from rapidfuzz.distance import Levenshtein

from tmend.base import progress
from tmend.base.kernels import in_threads
from tmend.neural.model import Model, Request
from tmend.pipeline.choice import model_confidence
from tmend.pipeline.drafts import repaired
from tmend.pipeline.pipeline import Pipeline
from tmend.pipeline.sources.repairs import Repairs
from tmend.selection.adjusting import ranker_of
from tmend.selection.exercises import Exercise, left_out
from tmend.text.proposals import Candidate

_TRUSTS = (-8.0, -5.0, -2.0, -1.0, 0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0)
_LEAST_UNITS = 30


def tune_trust(pipeline: Pipeline, model: Model, ids: Sequence[int]) -> float:
    """The trust that leaves the fewest edits. With too few units to tell, the model keeps what it has."""
    ranker_of(pipeline.memories[0])
    with progress.task("Weighing the model against repair"):
        parts = in_threads(partial(_doubted, pipeline), left_out(pipeline.library(), ids))
        cases = [case for part in parts for case in part]
        if len(cases) < _LEAST_UNITS:
            return model.card.trust
        outputs = model.propose([request for request, _, _ in cases])
    totals = np.zeros(len(_TRUSTS))
    for (_, repair, reference), output in zip(cases, outputs, strict=True):
        chosen = (
            output if output and model_confidence(trust) > repair.confidence else repair.target
            for trust in _TRUSTS
        )
        totals += [Levenshtein.distance(target.split(), reference.split()) for target in chosen]
    return _TRUSTS[np.convolve(np.pad(totals, 1, "edge"), [1, 2, 1], "valid").argmin()]


def _doubted(pipeline: Pipeline, exercise: Exercise) -> list[tuple[Request, Candidate, str]]:
    """Where a model's output would meet a repair: what it is asked, that repair, and the reference."""
    batch, candidates = repaired(exercise, pipeline.threshold, Repairs())
    return [
        (
            Request(exercise.sources[number], batch.near(number), some[0].target),
            some[0],
            exercise.targets[number],
        )
        for number, some in enumerate(candidates)
        if some and some[0].confidence < pipeline.sure
    ]
