"""Placeholders: what a program replaces or interprets, so a translation must carry it unchanged."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tmend.text import codes

Kind = Literal["open", "close", "alone", "variable", "entity"]

_ARGUMENT = r"(?:\d+\$)?"
_PRINTF = (
    rf"(?:\d+\$|\([\w.]+\))?[-+#0']*(?:\d+|\*{_ARGUMENT})?(?:\.(?:\d+|\*{_ARGUMENT})?)?"
    r"(?:(?:hh|h|ll|l|L|j|z|t|I64)?[diouxXeEfFgGaAcCsSpnmr@]|<PRI\w+>|q[+#]?[a-zA-Z]|w[dux])"
)
_NOT_PERCENT = r"(?<!\d%)(?<!\d\s%)"
_NAME = r"[A-Za-z][\w:.-]{0,60}+"
_ATTRIBUTES = r"""(?:\s+[\w:.-]+\s*=\s*(?:"[^"\0]{0,2000}"|'[^'\0]{0,2000}'|[^\s<>"'\0]+))"""
_HTML = "a|b|i|u|p|br|hr|em|li|ul|ol|qt|nl|tt|td|tr|h[1-6]|div|pre|big|sub|sup|span|small|strong|html|body"

# Every branch starts with a literal, which lets the regex engine skip plain text at full speed.
# No branch crosses a NUL, which parts the segments of a batch.
_PATTERN = re.compile(
    "|".join(
        (
            "\ufdd0[^\ufdd0\ufdd2\0]*\ufdd2",
            r"%(?:\d+\$)?(?:#@\w+@|arg\b|Ln\b)",  # Apple's and Qt's plurals
            r"\$t\([^()\0]{1,200}\)",  # i18next
            r"@(?:\.\w+)?:(?:[A-Za-z](?:[\w.-]*\w)?|\([\w.-]+\))",  # vue-i18n
            r"</\d{1,3}>|<\d{1,3}/>|<(\d{1,3})>(?=[^\0]{0,2000}?</\1>)",  # react-i18next
            r"%(?<!\d%)(?:[A-Z][A-Z_]{2,}\d*%?(?![a-z])|\{\w+\})",  # %PRODUCTNAME, %{count}
            rf"%{_NOT_PERCENT}{_PRINTF}",
            rf"%(?!-\D){_PRINTF}(?![^\W\d])",  # after a number, but not the suffix of "50%ige" or "50 %-os"
            r"%(?:%|L?\d(?![.,]?\d))",  # Qt
            rf"%{_NOT_PERCENT}[-_]?[A-Za-z](?![a-z])",  # strftime
            r"\$(?:\{[\w.:-]+\}|\(\w+\)|[A-Za-z_]\w*\$|[A-Z][A-Z_]{2,}\d*\b)",
            r"\{\{[^{}\0]{1,200}\}\}",
            r"\{\s*+[$-]?[\w.\[\]-]{0,100}+(?:[:!,][^{}\0]{0,100})?\s*\}",
            r"\[X\d+X\]",  # Weblate
            rf"</{_NAME}\s*>",
            rf"<{_NAME}(?:{_ATTRIBUTES}++\s*/?|\s*/)>",
            # A bare <word> is markup only if HTML has it or it is closed: "--output <file>" is text.
            rf"<(?:(?i:{_HTML})>|({_NAME})>(?=[^\0]{{0,2000}}?</\2>))",
            r"&(?:[A-Za-z][\w.]{1,40}|#\d+|#x[\da-fA-F]+);",
        )
    )
)
_CHARACTER = re.compile(
    r"&(?:#.*|amp|lt|gt|apos|nbsp|[lr]?[ads]?quot?|[mn]dash|hellip|.(?:uml|acute|grave));"
)
_VOID = re.compile(r"<(?i:br|hr|img|input|meta|nl)\b")
_TAG_NAME = re.compile(r"</?([^\s/>]+)")
_POSITION = re.compile(r"%(\d+)\$")
_IN_ORDER = re.compile(rf"%(?![A-Z][A-Z_]{{2}}|\(|m){_PRINTF}")


class Placeholder(NamedTuple):
    """An `entity` stands for a character, such as `&amp;`, and a translation may do without it."""

    start: int
    end: int
    text: str
    kind: Kind


def scan(text: str) -> Iterator[Placeholder]:
    for found in _PATTERN.finditer(text):
        yield Placeholder(*found.span(), found[0], _kind(found[0]))


def find(segment: str) -> list[Placeholder]:
    """The inline codes, markup and variables that a translation must have too, in order."""
    return [found for found in scan(segment) if found.kind != "entity"]


def blanked(segment: str, codes_only: bool = False) -> str:
    """The segment, as long as before, with spaces for its placeholders."""
    return _PATTERN.sub(
        lambda found: found[0] if codes_only and _kind(found[0]) == "variable" else " " * len(found[0]),
        segment,
    )


def without(text: str, found: list[Placeholder], filler: str = " ") -> str:
    """The text, as long as before, with a filler for the placeholders that were found in it."""
    parts: list[str] = []
    done = 0
    for each in found:
        parts += text[done : each.start], filler * (each.end - each.start)
        done = each.end
    return "".join((*parts, text[done:]))


def _kind(text: str) -> Kind:
    match text[0]:
        case "\ufdd0":
            return "open" if text[1] == "o" else "close" if text[1] == "c" else "alone"
        case "<":
            return "close" if text[1] == "/" else "alone" if text[-2] == "/" or _VOID.match(text) else "open"
    return "entity" if text == "%%" or _CHARACTER.fullmatch(text) else "variable"


def identities(found: list[Placeholder]) -> list[str]:
    """What each placeholder stands for: the second of `%s %d` and the first of `%2$d %1$s` are one."""
    names, position = [], 0
    for placeholder in found:
        name = placeholder.text
        if _IN_ORDER.fullmatch(name) and not _POSITION.match(name):
            position += 1
            name = f"%{position}${name[1:]}"
        names.append(name)
    return names


def twin_names(found: list[Placeholder]) -> list[str]:
    """Names that a placeholder shares with its twin in a translation: a code's id, an argument's position."""
    names, opened = identities(found), []
    for place, placeholder in enumerate(found):
        if code := codes.CODE.match(placeholder.text):
            names[place] = code[1] + code[2]
        elif placeholder.kind == "open":
            opened.append(placeholder.text)
        elif placeholder.kind == "close" and opened:
            names[place] += opened.pop()
    return names


def agree(source: str, target: str) -> bool:
    """Whether the target has the source's placeholders and no others, nested as soundly."""
    ours, theirs = find(source), [each for each in find(target) if not _is_percentage(each.text, source)]
    if not ours and not theirs:
        return True
    printf = [found.text for found in theirs if _IN_ORDER.fullmatch(found.text)]
    mixed = len({_POSITION.match(text) is None for text in printf}) > 1
    same = Counter(identities(ours)) == Counter(identities(theirs))
    if [found.text for found in ours] == [found.text for found in theirs]:
        return True
    return same and not mixed and _unpaired(ours) == _unpaired(theirs)


def _is_percentage(text: str, source: str) -> bool:
    """Turkish writes 5% as %5."""
    return text[1:].isdecimal() and text not in source and bool(re.search(rf"{text[1:]}\s?%", source))


def _unpaired(found: list[Placeholder]) -> list[str]:
    """The ends that are left, in order, once well-nested pairs are struck out."""
    stack: list[Placeholder] = []
    for end in found:
        if end.kind == "close" and stack and stack[-1].kind == "open" and _pair(stack[-1]) == _pair(end):
            stack.pop()
        elif end.kind in ("open", "close"):
            stack.append(end)
    return [end.text for end in stack]


def _pair(end: Placeholder) -> str:
    code = codes.CODE.match(end.text)
    name = _TAG_NAME.match(end.text)
    return code[2] if code else name[1].lower() if name else ""
