"""Inline codes: the formatting and objects that TMX and XLIFF keep inside a segment.

A segment is a `str`. Each code in it is fenced by Unicode noncharacters, which are reserved for a
program's internal use, so a segment can be stored, compared and sliced like any text, and text that
only looks like markup stays text.
"""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

Kind = Literal["open", "close", "alone"]

FENCES = "\ufdd0\ufdd1\ufdd2"
CODE = re.compile("\ufdd0(open|close|alone)([^\ufdd0-\ufdd2]*)\ufdd1([^\ufdd0-\ufdd2]*)\ufdd2")


class Code(NamedTuple):
    """`id` is shared by the two ends of a pair, and by a source's code and its twin in the target.

    `markup` is the code as its format wrote it, such as `<g id="7">` or `<ph x="1">&lt;br></ph>`.
    """

    kind: Kind
    id: str
    markup: str

    def __str__(self) -> str:
        return f"\ufdd0{self.kind}{self.id}\ufdd1{self.markup}\ufdd2"


def parts(segment: str) -> list[str | Code]:
    """The runs of text and the codes, in order. `join` is the inverse."""
    found: list[str | Code] = []
    end = 0
    for code in CODE.finditer(segment):
        found += segment[end : code.start()], Code(cast(Kind, code[1]), code[2], code[3])
        end = code.end()
    return [part for part in (*found, segment[end:]) if part]


def join(pieces: Iterable[str | Code]) -> str:
    return "".join(map(str, pieces))


def display(segment: str) -> str:
    """The segment as people, JSON and plain files see it: each code as its markup."""
    return CODE.sub(r"\3", segment) if "\ufdd0" in segment else segment


def plain(segment: str) -> str:
    """The text without its codes."""
    return CODE.sub("", segment) if "\ufdd0" in segment else segment
