"""Numbers in the target's notation."""

import re
from functools import cache

from tmend.text import dotted_dates, languages, placeholders
from tmend.text.languages import Pair

_DIGITS = re.compile(r"\d+")
SIGNS = "$¢£¤¥€₹₽₩₺₴₪₫฿₦₱%‰°±≤≥≠×÷½⅓⅔¼¾⅛"
"""Marks that mean as much as a word."""
_SIGN = re.compile(rf"[{re.escape(SIGNS)}％]|(?<![^\s(])[-−–](?=\d)")
_SEPARATOR = re.compile(r"\D")
_MEASURE = re.compile(
    rf"\s*(?:[{re.escape(SIGNS)}]|(?:[kMGTmµcdn]?(?:g|m|l|L|W|Wh|V|A|Ah|Hz|Pa|N|J|B|iB|bit|bar|s)|t|h|min|ha|px|pt"
    r"|lbs?|oz|ft|mph|rpm|dB|EUR|USD|GBP|CHF|(?:second|minute|hour|day|year|lit(?:re|er)|met(?:re|er))s"
    r"|[mb]illion|percent|inches)\b)"
)
"""What makes the number before it an amount, and not a version or a section."""


def digits(number: str) -> str:
    """The digits alone, in ASCII."""
    return "".join(str(int(character)) for character in number if character.isdecimal())


def runs(segment: str) -> set[str]:
    """The runs of digits outside placeholders."""
    found = set(_DIGITS.findall(segment))
    if found and placeholders.find(segment):
        found = set(_DIGITS.findall(placeholders.blanked(segment)))
    return {run if run.isascii() else digits(run) for run in found}


def signs(segment: str) -> set[str]:
    """The SIGNS outside placeholders, and `-` if there is a negative number."""
    if not _SIGN.search(segment):
        return set()
    text = placeholders.without(segment, placeholders.find(segment), filler="x")
    return {{"−": "-", "–": "-", "％": "%"}.get(sign, sign) for sign in _SIGN.findall(text)}


def localised(number: str, example: tuple[str, str] | None, pair: Pair, after: str = "") -> str:
    """Write a source's number as an example pair of numbers shows, or else as the languages do.

    Without an example, "2.5" may be a version or a section, and stays, unless `after` makes it an amount.
    """
    old, new = example or ("", "0")
    if number == old:
        return new
    if date := dotted_dates.as_shown(number, old, new):
        return date
    separators, known = _SEPARATOR.findall(number), _SEPARATOR.findall(old)
    shown = dict(zip(known, _SEPARATOR.findall(new), strict=False)) if len(old) == len(new) else {}
    as_shown = separators == known
    if not (set(separators) <= set(shown) and (as_shown or _is_amount(number, pair.source, after))):
        shown = dict(zip(_symbols(pair.source), _symbols(pair.target), strict=True))
        shown = shown if separators and _is_amount(number, pair.source, after) else {}
    zero = ord(new[0]) - int(new[0])
    return "".join(chr(zero + int(sign)) if sign.isdecimal() else shown.get(sign, sign) for sign in number)


def _is_amount(number: str, language: str, after: str) -> bool:
    group, point = map(re.escape, _symbols(language))
    grouped = re.fullmatch(rf"[1-9]\d{{0,2}}({group}\d{{3}})+({point}\d+)?", number)
    return bool(grouped or (_MEASURE.match(after) and re.fullmatch(rf"\d+{point}\d+", number)))


@cache
def _symbols(language: str) -> tuple[str, str]:
    """A language's group separator and decimal point."""
    from babel import localedata, numbers

    tag = languages.parse(language)
    name = next(filter(localedata.exists, (f"{tag.language}_{tag.region}", tag.language, "root")))
    return numbers.get_group_symbol(name), numbers.get_decimal_symbol(name)
