"""TBX termbases: version 2 (`martif`) and version 3, in either of its styles."""

import re
from collections.abc import Iterator

from tmend.formats import parsing
from tmend.formats.inputs import Input
from tmend.formats.parsing import Element
from tmend.formats.sides import EMPTY, FOREIGN, Sides
from tmend.text.units import Unit

_STATUS = ("administrativeStatus", "normativeAuthorization", "usageStatus")
_REFUSED = re.compile(r"deprecated|superseded|obsolete|not ?recommended|forbidden", re.IGNORECASE)


def read(file: Input, sides: Sides) -> Iterator[Unit | str]:
    """Each source term of a concept, with the target term that is preferred, or else the first allowed.

    A deprecated source term still turns up in texts, so it is kept.
    """
    root = parsing.parse(file, file.read())
    if parsing.name(root) not in ("martif", "tbx"):
        raise file.error(f"is not TBX: its root element is <{parsing.name(root)}>")
    for concept in root.iter("{*}termEntry", "{*}conceptEntry"):
        sections = list(concept.iter("{*}langSet", "{*}langSec"))
        picked = sides.pick(file, [section.get(f"{parsing.XML}lang") for section in sections])
        if not picked:
            yield FOREIGN
            continue
        targets = [term for _, place in picked for term in _terms(file, sections[place])]
        allowed = [(text, status) for text, status in targets if not _REFUSED.search(status)]
        best = max(allowed, key=lambda term: "preferred" in term[1].lower(), default=None)
        for source, _ in _terms(file, sections[picked[0][0]]):
            yield Unit(source, best[0], origin=file.origin) if best else EMPTY


def _terms(file: Input, section: Element) -> Iterator[tuple[str, str]]:
    """Each term, and its status: a `termNote` of that type, or an element of that name."""
    for term in section.iter("{*}term"):
        notes = term.getparent().iter("{*}*")
        status = " ".join(
            note.text or "" for note in notes if note.get("type", parsing.name(note)) in _STATUS
        )
        if text := term.xpath("normalize-space()"):
            yield file.segment(str(text), term.sourceline), status
