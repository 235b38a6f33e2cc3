"""The systems that an evaluation compares. Each is a configuration of the one pipeline, or a file."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tmend.engines.protocol import BriefedEngine
from tmend.evaluation.segments import Segment
from tmend.memory.memory import Memory
from tmend.pipeline.pipeline import Pipeline, Selection
from tmend.text.proposals import Proposal


class Run(NamedTuple):
    """A system's proposal for each test segment."""

    description: str
    proposals: list[Proposal]
    sees_reference: bool = False


class System(NamedTuple):
    description: str
    pipeline: Pipeline

    def run(self, segments: Sequence[Segment]) -> Run:
        """Only an oracle is handed the references."""
        oracle = "oracle" in (self.pipeline.selection, self.pipeline.drafts)
        references = [segment.reference for segment in segments] if oracle else None
        proposals = self.pipeline.translate([segment.query for segment in segments], references=references)
        return Run(self.description, proposals, oracle)


def raw_run(segments: Sequence[Segment]) -> Run:
    """The raw matches themselves, which every saving is measured from."""
    proposals = [
        Proposal(query.source, match.target, "match", match=match) if match else Proposal(query.source)
        for query, _, match in segments
    ]
    return Run("The best match of 50% or more as it is, as in a CAT tool", proposals)


def repaired(pipeline: Pipeline, selection: Selection = "ranker") -> System:
    """Only tmend's own choice asks a chat model, since other drafts would mean new requests to pay for."""
    engines = [
        each for each in pipeline.engines if selection == "ranker" or not isinstance(each, BriefedEngine)
    ]
    how = {"ranker": "by the ranker", "random": "at random", "oracle": "by the reference"}[selection]
    return System(
        f"Repair with no model, chosen {how}",
        replace(pipeline, engine=engines, models=(), selection=selection),
    )


def systems(pipeline: Pipeline, nothing: Memory) -> Iterator[tuple[str, System]]:
    """What a pipeline makes available, by name. `nothing` is an empty memory."""
    yield "tmend", System("What translate proposes with the same options", pipeline)
    if pipeline.models:
        yield "repair", repaired(pipeline)
    yield "random", repaired(pipeline, "random")
    yield "oracle", repaired(pipeline, "oracle")
    if pipeline.engines:
        back_off = replace(pipeline, models=(), repair=False)
        names = " or ".join(engine.name for engine in pipeline.engines)
        yield "match+mt", System(f"The best match as it is, or else {names}", back_off)
    for number, engine in enumerate(pipeline.engines, 1):
        name = "mt" if number == 1 else f"mt{number}"
        yield name, System(f"{engine.name} alone", Pipeline([nothing], engine=engine))
    for model in pipeline.models:
        alone = replace(pipeline, models=[model], selection="model")
        yield (
            f"{model.origin}:{model.name}",
            System("This model's output, wherever it passes the checks", alone),
        )


def outside_run(segments: Sequence[Segment], outputs: Sequence[str]) -> Run:
    """An empty line is no proposal, as in what `translate` writes."""
    pairs = zip(segments, outputs, strict=True)
    proposals = [
        Proposal(segment.query.source, output if output.strip() else None) for segment, output in pairs
    ]
    return Run("An outside system, read from a file", proposals)


def unused(name: str, taken: Container[str]) -> str:
    return unused(f"{name}'", taken) if name in taken else name
