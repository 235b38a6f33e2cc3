"""What a table's columns hold, as its header says or else by their order."""

import re
from dataclasses import dataclass, field
from functools import cache

from tmend.formats.inputs import Input
from tmend.formats.notes import MARK
from tmend.formats.sides import Sides, known_language, pair_in_name
from tmend.text.languages import parse, same_language

NAME_THEM = "name the source's and the target's columns with --columns, by heading or number"

Sample = list[tuple[int, list[str]]]
"""The first rows that hold anything, with their numbers."""

_HEADER_ROWS = 10
_ROLES = {
    "source": "source|src|original|msgid",
    "target": "target|tgt|trg|translation|translated|msgstr",
    "context": "context|msgctxt|key|resname|developer_comments",
    "created": "created(?:[ _](?:at|on))?|creation[ _]?date|date[ _]created",
    "changed": "(?:last[ _]|date[ _])?(?:changed|modified|updated)(?:[ _](?:at|on))?|(?:change[ _]?)?date",
    **{role: role for role in ("form", "origin", "author", "tmend", "fuzzy")},
    "id": "id",
    "note": "notes?|comments?",
}
_ROLE = re.compile(
    "(?:{})(?:[ _]?(?:text|segment|sentence|string|term))?".format(
        "|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items())
    )
    + r"(?:[ _:(\[-]+(?P<rest>.+?)[)\]]?)?",
    re.IGNORECASE,
)


@dataclass
class Columns:
    header: int = 0
    """The header's row number, or 0 if there is none."""
    names: list[str] = field(default_factory=list)
    roles: dict[str, int] = field(default_factory=dict)
    languages: dict[int, str] = field(default_factory=dict)
    day_first: bool | None = None
    """How to read a date such as 03/04/2019."""
    width: int = 0
    """How many cells a row may have."""


def find_columns(file: Input, sample: Sample, sides: Sides) -> Columns:
    """The columns that the user named, or else those that the table's header names."""
    columns = _by_header(sample, sides)
    if file.hints.columns:
        columns = _as_named(file, sample, sides, columns)
    columns.width = max(columns.width, len(columns.names), max(columns.roles.values(), default=0) + 1)
    return columns


def _as_named(file: Input, sample: Sample, sides: Sides, usual: Columns) -> Columns:
    """A command may read several tables. One that lacks the named columns is read as it says, if it does."""
    named = dict(file.hints.columns)
    headings = {column.casefold() for column in named.values() if not column.isdecimal()}
    width = max(sum(not MARK.match(cell) for cell in row) for _, row in sample)
    candidates = [_as_header(number, row, sides) for number, row in sample[:_HEADER_ROWS]]
    for header in candidates if headings else [usual]:
        places = {name.casefold(): place for place, name in enumerate(header.names)}
        roles = {
            role: int(column) - 1 if column.isdecimal() else places.get(column.casefold(), -1)
            for role, column in named.items()
        }
        if min(roles.values()) >= 0 and roles["source"] < width:
            others = {role: place for role, place in header.roles.items() if place not in roles.values()}
            return Columns(
                header.header, header.names, (others if header.header else {}) | roles, width=width
            )
    if usual.header or pair_in_name(file):
        file.warn(f"lacks the columns {', '.join(named.values())}, so it is read as it says itself")
        return usual
    number, row = sample[0]
    raise file.error(
        f"lacks the columns {', '.join(named.values())}: it starts {', '.join(row)[:200]}", number
    )


def _by_header(sample: Sample, sides: Sides) -> Columns:
    """Read the header among the first rows. With none, the source comes first."""
    used = sorted(
        {n for _, row in sample for n, cell in enumerate(row) if cell.strip() and not MARK.match(cell)}
    )
    first = True
    for number, row in sample[:_HEADER_ROWS]:
        columns = _as_header(number, row, sides)
        tags, cells = set(columns.languages.values()), sum(bool(cell.strip()) for cell in row)
        ours = any(same_language(tag, sides.source or tag) for tag in tags)
        if {"source", "target"} <= columns.roles.keys():
            return columns
        # Words such as `to` and `zu` are language tags too, so below other rows they must fit the pair.
        if len(tags) > 1 and (first or ours):
            return columns
        # A header with the source alone has a heading for each column. With two, it could be a unit.
        known = len({*columns.roles.values(), *columns.languages}) == 2 and len(columns.languages) < 2
        if first and ("source" in columns.roles or ours) and cells == len(used) and (cells != 2 or known):
            return columns
        # Headings such as `de` and `date` are no unit either, though they name no source.
        theirs = "target" in columns.roles or any(same_language(tag, sides.target or tag) for tag in tags)
        if first and theirs and len({*columns.roles.values(), *columns.languages}) == cells > 1:
            return columns
        first = first and cells < 2
    source = used[0] if used else 0
    return Columns(roles={"source": source, "target": used[1] if len(used) > 1 else source + 1})


def _as_header(number: int, row: list[str], sides: Sides) -> Columns:
    columns = Columns(number, [cell.strip() for cell in row])
    for place, name in enumerate(columns.names):
        if not 0 < len(name) < 40:
            continue
        found = _ROLE.fullmatch(name)
        if tag := _language((found["rest"] or "") if found else name, sides):
            columns.languages[place] = tag
        if found and (tag or not found["rest"]):
            columns.roles.setdefault(next(role for role in _ROLES if found[role]), place)
    return columns


def _language(name: str, sides: Sides) -> str | None:
    """The language that a heading such as `de-AT`, `German`, `Deutsch` or `German (de-AT)` names."""
    head, _, aside = (part.strip(" )") for part in name.partition("("))
    if name in (sides.source, sides.target):
        return name
    if not head or name.casefold() == "id":  # far more often a key than Indonesian
        return None
    named = _names(sides.source, sides.target).get(head.casefold())
    if not named:
        return known_language(name) if re.fullmatch(r"(?:[a-z]{2}|[A-Z]{2})(?:[-_]\w+)*", name) else None
    tag = known_language(aside)
    if tag and same_language(tag, named):
        return tag
    region = aside.upper().replace("UK", "GB") if len(aside) == 2 else _regions().get(aside.casefold())
    return known_language(f"{named}-{region}") if region else named


@cache
def _names(*tags: str | None) -> dict[str, str]:
    """Language tags by their names in English and in the given languages."""
    from babel import Locale

    locales = [Locale(parse(tag).language) for tag in (*tags, "en") if tag and known_language(tag)]
    return {
        name.casefold(): tag for locale in locales for tag, name in locale.languages.items() if len(tag) != 3
    }


@cache
def _regions() -> dict[str, str]:
    from babel import Locale

    return {name.casefold(): code for code, name in Locale("en").territories.items()}
