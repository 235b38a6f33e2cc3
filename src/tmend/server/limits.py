"""What a request may hold."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field

from tmend.text import codes
from tmend.text.units import MAX_SEGMENT_CHARS

BODY_BYTES = 4 << 20
DOCUMENT_BYTES = 64 << 20
HEAD_BYTES = 256 << 10
BATCH_SEGMENTS = 1000
SEGMENT_CHARS = 10_000
UNION_TAGS = ("as text", "as object")
"""Names for the two forms of a segment. They are not fields, so messages leave them out."""

_T = TypeVar("_T")
_RESERVED = frozenset("\0" + codes.FENCES)


def _well_formed(text: str) -> str:
    if not _RESERVED.isdisjoint(codes.plain(text)) or "\0" in text:
        raise ValueError("has a NUL, or one of U+FDD0 to U+FDD2 outside an inline code")
    return text


LongText = Annotated[str, Field(max_length=MAX_SEGMENT_CHARS), AfterValidator(_well_formed)]
SegmentText = Annotated[str, Field(max_length=SEGMENT_CHARS), AfterValidator(_well_formed)]
FilledText = Annotated[SegmentText, Field(pattern=r"\S")]
Batch = Annotated[list[_T], Field(max_length=BATCH_SEGMENTS)]
Form = Annotated[int, Field(ge=0, le=99)]
Language = Annotated[str, Field(max_length=40)]
