"""Wordfast memories: a header whose fields start with `%`, and then one tab-separated unit a line."""

import re
from collections.abc import Iterator

from tmend.formats import dates
from tmend.formats.inputs import Input
from tmend.formats.sides import FOREIGN, Sides
from tmend.text.units import Unit

_SOURCE_LANGUAGE, _TARGET_LANGUAGE, _FIRST_ATTRIBUTE = 3, 5, 7
_ESCAPE = re.compile(r"&'([0-9A-F]{1,2});")
_MAC_PUNCTUATION = {0xA8, 0xAA, *range(0xC7, 0xCB), *range(0xD0, 0xD6), 0xE2, 0xE3}
_DATE = re.compile(r"(\d{8})\D(\d{6})")


def read(file: Input, sides: Sides) -> Iterator[Unit | str]:
    rows = (line.rstrip("\r\n").split("\t") for line in file.lines())
    header = [field.removeprefix("%") for field in next(rows)] + [""] * _FIRST_ATTRIBUTE
    directions: dict[tuple[str, str], int] = {}
    for number, row in enumerate(rows, 2):
        if not any(map(str.strip, row)):
            continue
        if len(row) < _FIRST_ATTRIBUTE:
            fields = "date, user, count, language, source, language and target"
            raise file.error(f"has {len(row)} fields, but a Wordfast unit has {fields}", number)
        date, author, _, source_language, source, target_language, target, *attributes = row
        languages = source_language or header[_SOURCE_LANGUAGE], target_language or header[_TARGET_LANGUAGE]
        if languages not in directions:
            directions[languages] = sides.direction(file, *languages)
        if not directions[languages]:
            yield FOREIGN
            continue
        texts = [file.segment(_ESCAPE.sub(_character, text), number) for text in (source, target)]
        source, target = texts[:: directions[languages]]
        stamp = _DATE.fullmatch(date)
        changed = dates.seconds("T".join(stamp.groups())) if stamp else None
        properties = tuple(("x-attribute", attribute) for attribute in attributes if attribute.strip())
        yield Unit(source, target, origin=file.origin, changed=changed, author=author, properties=properties)


def _character(escape: re.Match[str]) -> str:
    """Wordfast escapes punctuation as a byte of the Windows or the Mac code page, and a line break as B."""
    byte = int(escape[1], 16)
    character = bytes([byte]).decode("mac-roman" if byte in _MAC_PUNCTUATION else "cp1252", "ignore")
    return character.replace("\v", "\n").strip("\0") or escape[0]
