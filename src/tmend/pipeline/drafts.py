"""Drafts for a post-editor to learn from: what tmend would offer for a unit if it did not have it."""

from collections.abc import Sequence
from typing import Literal

from tmend.base import progress
from tmend.base.kernels import in_threads
from tmend.pipeline.batch import Batch, retrieve_batch
from tmend.pipeline.checking import check
from tmend.pipeline.pipeline import Pipeline
from tmend.pipeline.sources.phrases import first_targets, pieced
from tmend.pipeline.sources.repairs import Repairs
from tmend.selection.adjusting import ranker_of
from tmend.selection.exercises import Exercise, left_out
from tmend.text.proposals import Candidate
from tmend.text.units import Query


def repaired(exercise: Exercise, threshold: float, repairs: Repairs) -> tuple[Batch, list[list[Candidate]]]:
    """An exercise's matches, and its repairs that pass the checks."""
    batch = retrieve_batch(exercise.library, list(map(Query, exercise.sources)), threshold, exercise.targets)
    return batch, check(batch, repairs.name, repairs.offer(batch, [[]] * len(exercise.ids)), repairs.wanted)


def make_drafts(
    pipeline: Pipeline, ids: Sequence[int], choice: Literal["ranker", "oracle", "random", "mt"]
) -> list[str | None]:
    """A repair of each unit of the first memory, or with "mt" the engine's or the phrases' translation."""
    engines = pipeline.outside_engines
    ranker_of(pipeline.memories[0])

    def draft(exercise: Exercise) -> dict[int, str | None]:
        if choice != "mt":
            _, candidates = repaired(
                exercise, pipeline.threshold, Repairs(pipeline.fragment_engines, selection=choice)
            )
            drafts = [each[0].target if each else None for each in candidates]
        elif engines:
            drafts = engines[0].translate(exercise.sources)
        else:
            drafts = first_targets(exercise.sources, pieced(exercise.library, exercise.sources))
        advance(len(drafts))
        return dict(zip(exercise.ids, drafts, strict=True))

    with progress.task("Making drafts", len(ids)) as advance:
        made = {
            id: text
            for some in in_threads(draft, left_out(pipeline.library(), ids))
            for id, text in some.items()
        }
    return [made.get(id) for id in ids]
