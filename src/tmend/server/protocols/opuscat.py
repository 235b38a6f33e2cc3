"""OPUS-CAT, for its Trados and memoQ plug-ins and for Wordfast. Its paths arrive here in lower case."""

import re
from itertools import count, pairwise
from typing import Any

from fastapi import APIRouter, HTTPException

from tmend.memory.memory import Memory
from tmend.server.limits import Language, SegmentText
from tmend.server.service import AllServices
from tmend.text import codes
from tmend.text.languages import parse
from tmend.text.tokens import tokenize

router = APIRouter(prefix="/mtrestservice")

_KINDS: dict[str, codes.Kind] = {"PLACEHOLDER": "alone", "TAGPAIRSTART": "open", "TAGPAIREND": "close"}
_TAG_WORD = re.compile(rf" ?\b({'|'.join(_KINDS)})\b ?")  # the plug-ins pad each with two spaces
_TOUCHING = re.compile(r"(?<=\w)(?=\ufdd0)|(?<=\ufdd2)(?=[\w\ufdd0])")


@router.get("/listsupportedlanguagepairs")
async def list_pairs(services: AllServices) -> Any:
    return list(
        dict.fromkeys("-".join(parse(tag).language for tag in pair) for pair in services.collection.pairs)
    )


@router.get("/getlanguagepairmodeltags")
async def model_tags(srcLangCode: Language, trgLangCode: Language, services: AllServices) -> Any:
    return ["tmend"] if services.serves(srcLangCode, trgLangCode) else []


@router.get("/checkmodelstatus")
async def status(srcLangCode: Language, trgLangCode: Language, services: AllServices) -> Any:
    try:
        return f"Ready: tmend translates {services.pair(srcLangCode, trgLangCode)}."
    except HTTPException as error:
        return f"No memory for this pair: {error.detail}."


@router.post("/preorderbatch")
async def preorder() -> None:
    """Nothing is translated ahead, so that each answer has the benefit of the latest confirmations."""


@router.get("/translatejson")
@router.post("/translatepost")
async def translate(
    srcLangCode: Language, trgLangCode: Language, services: AllServices, input: SegmentText = ""
) -> Any:
    service = await services.get(srcLangCode, trgLangCode)
    [proposal] = await service.translate([_with_codes(input)])
    sides = codes.plain(proposal.source), codes.plain(proposal.target or "")
    translation = codes.display(_TOUCHING.sub(" ", proposal.target or ""))
    return {"translation": translation} | await service.scheduler.short(
        lambda: _aligned(service.memory, *sides)
    )


def _with_codes(text: str) -> str:
    """Each tag word as an inline code. An end belongs to the latest start that is still open."""
    numbers = count(1)
    unclosed: list[int] = []

    def code(word: re.Match[str]) -> str:
        kind = _KINDS[word[1]]
        number = unclosed.pop() if kind == "close" and unclosed else next(numbers)
        if kind == "open":
            unclosed.append(number)
        return str(codes.Code(kind, str(number), word[1]))

    return _TAG_WORD.sub(code, text)


def _aligned(memory: Memory, source: str, target: str) -> dict[str, Any]:
    """What "restore tags" places tags by. It needs at least one link, or the plug-ins fail."""
    links = sorted(memory.align([source], [target])[0]) or [(0, 0)]
    by_source: dict[int, list[int]] = {}
    for ours, theirs in links:
        by_source.setdefault(ours, []).append(theirs)
    return {
        "SegmentedSourceSentence": _subwords(source, memory),
        "SegmentedTranslation": _subwords(target, memory),
        "SegmentedAlignmentSourceToTarget": by_source,
        "AlignmentString": " ".join(f"{ours}-{theirs}" for ours, theirs in links),
    }


def _subwords(text: str, memory: Memory) -> list[str]:
    """Each token with the spaces before it, written as SentencePiece does."""
    ends = tokenize([text], memory.pretokenized).ends.tolist()
    return [text[start:end].replace(" ", "▁") for start, end in pairwise((0, *ends))]
