"""Dates such as 1.7.2015, which a translation may write as 01.07.2015 or 2015.7.1."""

import re
from typing import NamedTuple

SHORTEST, LONGEST = len("1.1.2000"), len("31.12.2000")
_DAY, _MONTH, _YEAR = r"(?P<day>[0-3]?\d)", r"(?P<month>[01]?\d)", r"(?P<year>[12]\d{3})"
_DAY_FIRST = re.compile(rf"{_DAY}\.{_MONTH}\.{_YEAR}", re.ASCII)
_YEAR_FIRST = re.compile(rf"{_YEAR}\.{_MONTH}\.{_DAY}", re.ASCII)


class Date(NamedTuple):
    day: int
    month: int
    year: int


def read(number: str) -> Date | None:
    found = _DAY_FIRST.fullmatch(number) or _YEAR_FIRST.fullmatch(number)
    return Date(*(int(found[field]) for field in Date._fields)) if found else None


def as_shown(number: str, old: str, new: str) -> str | None:
    """A date in the form that a translator gave to another, `old`. None unless all three are dates."""
    date = read(number)
    if not date or not read(old) or read(old) != read(new):
        return None
    if old == new:
        return number
    width = 2 if any(field.startswith("0") for field in new.split(".")) else 1
    fields = date[::-1] if _YEAR_FIRST.fullmatch(new) else date
    return ".".join(f"{field:0{width}}" for field in fields)
