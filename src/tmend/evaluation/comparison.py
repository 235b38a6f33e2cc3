"""Run a pipeline's systems on a test set, beside outside ones, and score them all."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tmend.base.errors import TmendError
from tmend.base.progress import task
from tmend.evaluation.figures import Figures, figures
from tmend.evaluation.metrics import Scorer
from tmend.evaluation.segments import Segment, with_matches
from tmend.evaluation.splits import temporary_memory
from tmend.evaluation.systems import Run, System, outside_run, raw_run, systems, unused
from tmend.evaluation.tables import RAW_LABEL
from tmend.pipeline.pipeline import Pipeline
from tmend.text.units import Unit


class Comparison(NamedTuple):
    segments: list[Segment]
    runs: dict[str, Run]
    figures: Figures


def compare(
    test: Sequence[Unit],
    pipeline: Pipeline,
    outside: Mapping[str, Sequence[str]] | None = None,
    baseline: str = "match",
) -> Comparison:
    """`outside` has each other system's outputs. A built-in system whose name it takes gets a prime."""
    outside = outside or {}
    pipeline = replace(pipeline, models=[replace(model, known={}) for model in pipeline.models])
    raw, subject = unused("match", outside), unused("tmend", outside)
    failures = []
    with temporary_memory(pipeline.memories[0]) as nothing:
        own: dict[str, System] = {}
        for name, system in systems(pipeline, nothing):
            own[unused(name, {*own, *outside})] = system
        if baseline not in (names := [raw, *own, *outside]):
            raise TmendError(
                f"there is no system {baseline!r} to be the baseline; choose from {', '.join(names)}"
            )
        segments = with_matches(test, pipeline.memories)
        runs = {raw: raw_run(segments)}
        for name, system in own.items():
            with task(f"Running {name}"):
                runs[name] = system.run(segments)
            # An engine forgets its failure at its next answer, so it is asked after each system.
            failures += [getattr(engine, "failure", None) for engine in pipeline.engines]
    runs |= {name: outside_run(segments, outputs) for name, outputs in outside.items()}
    setting = {
        "source_language": pipeline.pair.source,
        "target_language": pipeline.pair.target,
        "units": sum(map(len, pipeline.memories)),
        "threshold": pipeline.threshold,
        "subject": subject,
        "engines": [engine.name for engine in pipeline.engines],
        "engine_failures": list(dict.fromkeys(filter(None, failures))),
    }
    scored = figures(segments, runs, Scorer(pipeline.pair.target), baseline)
    scored["systems"][raw]["label"] = RAW_LABEL
    return Comparison(segments, runs, scored | setting)
