"""tmserver, for Weblate, Okapi and Virtaal: the only protocol with scores and the matched source."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, TypeAdapter
from starlette.convertors import PathConvertor, register_url_convertor

from tmend.server.limits import FilledText, Language, SegmentText
from tmend.server.service import AllServices
from tmend.text.codes import display
from tmend.text.proposals import Proposal
from tmend.text.units import Match, Unit

_WEBLATE_CUT = 500
_DOUBTED_QUALITY = 89.0
"""The protocol has no field for doubts. This keeps such a proposal in sight, but out of the top band."""


class _Lines(PathConvertor):
    regex = "(?s:.*)"


register_url_convertor("lines", _Lines())
router = APIRouter(prefix="/tmserver")


class _Confirmed(BaseModel):
    source: FilledText
    target: FilledText
    context: SegmentText | None = None


class _Stored(BaseModel):
    source: SegmentText
    target: SegmentText | None = None
    context: SegmentText | None = None


@router.get("/languages/")
async def languages(services: AllServices) -> Any:
    sources, targets = (
        list(dict.fromkeys(tag.lower().replace("-", "_") for tag in side))
        for side in zip(*services.spellings, strict=True)
    )
    return {"sourceLanguages": sources, "targetLanguages": targets}


@router.get("/{src}/{tgt}/unit/{text:lines}")
async def suggest(
    src: Language,
    tgt: Language,
    text: SegmentText,
    services: AllServices,
    source: SegmentText = "",
    min_similarity: Annotated[float | None, Query(ge=0, le=100)] = None,
    max_candidates: Annotated[int, Query(ge=1)] = 5,
) -> Any:
    """The proposal, then the raw matches."""
    if not services.serves(src, tgt):
        return []
    service = await services.get(src, tgt)
    pipeline, segment, top = service.pipeline, text or source, min(max_candidates, 100)
    threshold = None if min_similarity is None else min_similarity / 100
    [matches] = await service.scheduler.short(lambda: pipeline.match([segment], top, threshold))
    [proposal] = await service.translate([segment])
    if len(text) == _WEBLATE_CUT and proposal.origin != "exact":
        proposal = Proposal(segment)  # mending a match to fit a cut text would cut its translation too
    return [entry for entry in _entries(proposal, matches) if entry["quality"] >= (min_similarity or 0)][:top]


def _entries(proposal: Proposal, matches: list[Match]) -> list[dict[str, Any]]:
    """Only a sure proposal gets 100. Nothing ties with the proposal, as Weblate takes the last of equals."""
    offers, ceiling = [], 99.0
    if proposal.target:
        estimate = 100 * max(proposal.score, proposal.confidence or 0)
        highest = _DOUBTED_QUALITY if proposal.doubts else ceiling
        quality = min(estimate, highest) if proposal.review else 100.0
        offers.append(((proposal.match or proposal).source, proposal.target, quality))
        ceiling = quality - 1
    offers += [
        (m.source, m.target, min(100 * m.score, ceiling)) for m in matches if m.target != proposal.target
    ]
    return [
        {"source": display(source), "target": display(target), "quality": round(quality, 1)}
        for source, target, quality in offers
    ]


# Virtaal labels its JSON as a form, so these two read the body themselves.
@router.api_route("/{src}/{tgt}/unit/{text:lines}", methods=["PUT", "POST"])
async def add(src: Language, tgt: Language, request: Request, services: AllServices) -> Any:
    service = await services.get(src, tgt)
    unit = _Confirmed.model_validate_json(await request.body())
    await service.write(
        lambda memory: memory.add(unit.source, unit.target, unit.context or "", origin="tmserver"),
        adapter=True,
    )
    return ""


@router.post("/{src}/{tgt}/store/{name:lines}")
async def store(
    src: Language, tgt: Language, name: SegmentText, request: Request, services: AllServices
) -> Any:
    """Add a file's translated units, as one import that can be taken back."""
    service = await services.get(src, tgt)
    units = [
        Unit(unit.source, unit.target, unit.context or "", origin=name, changed=int(time.time()))
        for unit in TypeAdapter(list[_Stored]).validate_json(await request.body())
        if unit.source.strip() and unit.target and unit.target.strip()
    ]
    supplied = await service.write(lambda memory: memory.add_units(name, units), adapter=True)
    return f"added {supplied.added} units"
