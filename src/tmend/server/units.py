"""Changing the units of a memory on a caller's word."""

import unicodedata
from collections.abc import Collection

from fastapi import HTTPException

from tmend.memory.memory import Memory
from tmend.text import codes, placeholders
from tmend.text.units import Query, Unit

MISSING_CODES = "it must have its source's tags, each once and well nested"


def same_codes(source: str, target: str) -> bool:
    """A target that lacks an inline code, or adds one, would break the document that it goes into."""
    ours, theirs = ("".join(code[0] for code in codes.CODE.finditer(side)) for side in (source, target))
    return placeholders.agree(ours, theirs)


def require_unit(memory: Memory, id: int, source: str) -> Unit:
    """The unit with this id, which must have this source.

    Each memory counts its own ids, so an id alone could name a unit that the caller never saw.
    """
    stored = memory.store.texts("source", [id])
    if not stored or _as_copied(stored[0]) != _as_copied(source):
        raise HTTPException(404, f"the first memory has no unit {id} with this source; it may have changed")
    return memory.unit(id)


def _as_copied(text: str) -> str:
    """What is left of a text after a clipboard or terminal: no kinds of space, and no invisible marks."""
    visible = (each for each in codes.display(text) if unicodedata.category(each) != "Cf")
    return " ".join(unicodedata.normalize("NFC", "".join(visible)).split())


def confirm(memory: Memory, query: Query, target: str, replaces: Collection[str]) -> list[str]:
    """Store a translation in place of the segment's units whose targets are in `replaces`, and return those.

    A unit of another context or plural form is another segment's, and stays.
    """
    with memory.store.writing() as writer:
        wrong = [
            found
            for found in memory.store.exact(query.source)
            if (found.unit.context, found.unit.form) == (query.context, query.form)
            and found.unit.target in replaces
            and found.unit.target != target
        ]
        unit = Unit(query.source, target, query.context, query.form, "workbench")
        for found in wrong:
            writer.correct(found.id, unit._replace(properties=found.unit.properties), query.previous)
        if not wrong:
            writer.confirm(unit, query.previous)
    return [found.unit.target for found in wrong]
