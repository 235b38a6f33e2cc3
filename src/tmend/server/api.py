"""The native JSON API."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Path, Request
from fastapi import Query as InQuery
from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from tmend.formats.plain import with_codes
from tmend.memory.concordance import concordance
from tmend.memory.memory import Memory
from tmend.server import units
from tmend.server.limits import UNION_TAGS, Batch, FilledText, Form, SegmentText
from tmend.server.service import READ_ONLY, AllServices, Served, SourceLanguage, TargetLanguage
from tmend.text import codes, icu
from tmend.text.proposals import Maker, Origin, match_json
from tmend.text.units import Query


class Error(BaseModel):
    error: str


async def _refuse_unknown_parameters(request: Request) -> None:
    known = {"from", "to", "key", *(each.alias for each in request.scope["route"].dependant.query_params)}
    if unknown := sorted(request.query_params.keys() - known):
        raise HTTPException(422, f"{unknown[0]}: is not a known parameter")


router = APIRouter(
    prefix="/api",
    dependencies=[Depends(_refuse_unknown_parameters)],
    responses={"4XX": {"model": Error, "description": "What was wrong"}},
)


def _example(**fields: Any) -> ConfigDict:
    return ConfigDict(extra="forbid", json_schema_extra={"examples": [fields]})


_OWN_SOURCE = "The unit's own source, as a check on the id"

UnitId = Annotated[int, Path(gt=0, lt=1 << 53, examples=[1])]
Context = Annotated[SegmentText, Field(description="A msgctxt or a resource name")]
PluralForm = Annotated[Form | None, Field(description="Which plural form of the target language")]
Previous = Annotated[SegmentText, Field(description="The source of the segment before this one")]


class Segment(BaseModel):
    model_config = ConfigDict(extra="forbid")
    source: SegmentText
    context: Context = ""
    form: PluralForm = None
    previous: Previous = ""
    following: SegmentText = Field("", description="The source of the segment after this one")
    comment: SegmentText = Field("", description="The developer's note to translators")
    max_length: int | None = Field(None, ge=1, description="The most characters that the target may have")
    quantity: int | None = Field(None, ge=0, description="A number that takes this plural form")


def _segment_form(value: object) -> str:
    return UNION_TAGS[isinstance(value, dict)]


TextOrSegment = Annotated[
    Annotated[SegmentText, Tag(UNION_TAGS[0])] | Annotated[Segment, Tag(UNION_TAGS[1])],
    Discriminator(_segment_form),
]


class MatchRequest(BaseModel):
    model_config = _example(segments=["Save the file before you quit."], top=3)
    segments: Batch[SegmentText]
    top: int = Field(5, ge=1, le=100)
    threshold: float | None = Field(None, ge=0, le=1, description="By default, the server's")


class TranslateRequest(BaseModel):
    model_config = _example(
        segments=["Save the file before you quit.", {"source": "Open", "context": "verb"}]
    )
    segments: Batch[TextOrSegment]
    alternatives: int = Field(0, ge=0, le=20, description="How many other hypotheses to return")


class Confirmation(BaseModel):
    model_config = _example(source="Save the file.", target="Speichern Sie die Datei.")
    source: FilledText
    target: FilledText
    context: Context = ""
    form: PluralForm = None
    previous: Previous = ""
    author: SegmentText = ""


class Correction(BaseModel):
    model_config = _example(source="Save the file.", target="Datei speichern.")
    source: FilledText = Field(description=_OWN_SOURCE)
    target: FilledText
    context: SegmentText | None = Field(None, description="By default, the unit keeps its own")
    author: SegmentText | None = Field(None, description="By default, the unit keeps its own")


class Match(BaseModel):
    score: float
    source: str
    target: str
    id: int
    origin: str = Field(description="The file or tool that the unit came from")


class Matches(BaseModel):
    source: str
    matches: list[Match]


class Piece(BaseModel):
    text: str
    by: Maker


class Doubt(BaseModel):
    kind: str
    text: str = Field(description="What a reviewer must look at, and why")
    words: list[str] = Field(description="The stretches of the target, or else of the source, to mark")


class Translation(BaseModel):
    source: str
    target: str | None
    confidence: float | None
    origin: Origin
    match: Match | None
    review: bool = Field(description="False only for an exact match that no other disputes")
    pieces: list[Piece] = Field(description="The target, cut by where each stretch came from")
    doubts: list[Doubt]
    alternatives: list[str]


class Saved(BaseModel):
    id: int
    placeholders_agree: bool


class Deleted(BaseModel):
    id: int


class Occurrence(BaseModel):
    id: int
    source: str
    target: str
    origin: str
    source_marks: list[tuple[int, int]] = Field(description="The phrase or its translation, in code points")
    target_marks: list[tuple[int, int]]


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    source_language: str
    target_language: str
    units: int
    read_only: str | None = Field(description="Why confirmations are refused, if they are")
    pairs: list[tuple[str, str]] = Field(description="Every source and target language that is served")


@router.post("/match", response_model=list[Matches])
async def match(request: MatchRequest, service: Served) -> Any:
    """The closest units for each segment, best first."""
    work = partial(service.pipeline.match, top=request.top, threshold=request.threshold)
    found = await service.scheduler.batch(work, request.segments)
    return [
        {"source": source, "matches": list(map(match_json, matches))}
        for source, matches in zip(request.segments, found, strict=True)
    ]


@router.post("/translate", response_model=list[Translation])
async def translate(request: TranslateRequest, service: Served) -> Any:
    """A proposal for each segment, in order. Where there is none, the target is null."""
    queries = [one if isinstance(one, str) else Query(**one.model_dump()) for one in request.segments]
    return [
        proposal.as_json()
        | {"alternatives": [codes.display(other.target) for other in proposal.alternatives]}
        for proposal in await service.translate(queries, request.alternatives)
    ]


@router.post("/units")
async def add(unit: Confirmation, service: Served) -> Saved:
    """Add a unit to the first memory, or renew its date. It is on disk before the reply."""
    if not units.same_codes(unit.source, unit.target):
        raise HTTPException(422, f"target: {units.MISSING_CODES}")
    id = await service.write(lambda memory: memory.add(**unit.model_dump(), origin="server"))
    return Saved(id=id, placeholders_agree=icu.agree(unit.source, unit.target))


@router.put("/units/{id}")
async def correct(id: UnitId, unit: Correction, service: Served) -> Saved:
    """Give a unit of the first memory another target, and so a new id."""

    def change(memory: Memory) -> Saved:
        stored = units.require_unit(memory, id, unit.source)
        for model in stored.target, stored.source:
            # JSON shows a unit's codes as their markup, and a caller sends them back so.
            target = with_codes(codes.display(unit.target), model)
            if units.same_codes(model, target):
                new_id = memory.correct(id, target, author=unit.author, context=unit.context)
                return Saved(id=new_id, placeholders_agree=icu.agree(stored.source, target))
        raise HTTPException(422, f"target: {units.MISSING_CODES}")

    return await service.write(change)


@router.delete("/units/{id}")
async def delete(
    id: UnitId,
    source: Annotated[SegmentText, InQuery(description=_OWN_SOURCE, examples=["Save the file."])],
    service: Served,
) -> Deleted:
    """Delete a unit of the first memory."""

    def change(memory: Memory) -> None:
        units.require_unit(memory, id, source)
        memory.delete(id)

    await service.write(change)
    return Deleted(id=id)


@router.get("/concordance", response_model=list[Occurrence])
async def search(
    q: Annotated[str, InQuery(pattern=r"\S", max_length=200, examples=["file"])],
    service: Served,
    side: Literal["source", "target"] = "source",
    limit: Annotated[int, InQuery(ge=1, le=200)] = 20,
) -> Any:
    """The units that contain a phrase, in any case, latest added first."""
    found = await service.scheduler.long(partial(concordance, service.pipeline.memories, q, side, limit))
    return [occurrence._asdict() for occurrence in found]


@router.get("/health")
async def health(
    services: AllServices, source: SourceLanguage = None, target: TargetLanguage = None
) -> Health:
    """The pairs that are served, and the size of the one that is named, or else of the first."""
    service = await services.get(*((source, target) if source or target else services.collection.pairs[0]))
    return Health(
        source_language=service.pipeline.pair.source,
        target_language=service.pipeline.pair.target,
        units=await service.scheduler.short(lambda: sum(map(len, service.pipeline.memories))),
        read_only=None if service.writable else READ_ONLY,
        pairs=[(source, target) for source, target in services.collection.pairs],
    )
