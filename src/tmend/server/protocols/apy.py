"""Apertium APy, for OmegaT and Weblate."""

from typing import Any

from fastapi import APIRouter

from tmend.server.limits import Language, SegmentText
from tmend.server.service import AllServices
from tmend.text.codes import display

router = APIRouter(prefix="/apy")


def answer(data: Any, status: int = 200, details: str | None = None) -> dict[str, Any]:
    """Errors too go out as HTTP 200: OmegaT shows no others."""
    return {"responseStatus": status, "responseData": data, "responseDetails": details}


@router.get("/listPairs")
async def list_pairs(services: AllServices) -> Any:
    return answer(
        [
            {"sourceLanguage": source.replace("-", "_"), "targetLanguage": target.replace("-", "_")}
            for source, target in services.spellings
        ]
    )


@router.get("/translate")
async def translate(q: SegmentText, langpair: Language, services: AllServices) -> Any:
    source, _, target = langpair.partition("|")
    service = await services.get(source, target)
    [proposal] = await service.translate([q])
    return answer({"translatedText": display(proposal.target or "")})
