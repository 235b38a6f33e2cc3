"""Addresses, paths and code: text that a repair copies, though a translator is free to change it."""

import re
from collections.abc import Iterator

from tmend.text import placeholders
from tmend.text.placeholders import Placeholder

_END = r"""(?<![.,;:!?)\]'"])"""
_SPACED = r"""[^\s("'“„«‘\0]"""  # what may not come before a variable or an option

# Every branch starts with a literal, which lets the regex engine skip plain text at full speed.
_PATTERN = re.compile(
    "|".join(
        (
            r"""://[!#-&(-;=?-~]*""" + _END,
            r"`(?:`[^`\0\n]{1,200}`|[^`'\0\n]{1,200})`",
            r"/(?<![\w/)%]/)[A-Za-z._][\w.~/-]+" + _END,
            r"@[A-Za-z\d-]+(?:\.[A-Za-z\d-]+)+",
            rf":(?<!{_SPACED}:)[A-Za-z][A-Za-z_\d]+(?![:\w])",  # Laravel's :user
            rf"--(?<!{_SPACED}--)[a-z][A-Za-z\d]*(?:-[A-Za-z\d]+)*",
            r"\$[a-z_][A-Za-z_\d]*",
            r"\.(?<=[A-Za-z\d_]{2}\.)(?:[a-z][a-z\d]{1,3}\b\.?)+" + _END,  # a file or a host
        )
    ),
    re.ASCII,
)
_NAME_BEFORE = re.compile(r"[A-Za-z\d_][\w.+/-]{0,100}\Z", re.ASCII)
_LONGEST_NAME = 100


def scan(text: str, found: list[Placeholder]) -> Iterator[Placeholder]:
    """The stretches of a text that lie outside the placeholders that were `found` in it."""
    blanked, done = placeholders.without(text, found), 0
    for each in _PATTERN.finditer(blanked):
        start, end = each.span()
        if each[0].startswith(("://", "@", ".")):  # these follow a scheme, a user or a name
            name = _NAME_BEFORE.search(blanked, max(done, start - _LONGEST_NAME), start)
            start = name.start() if name else start
        if blanked[start:end] == text[start:end]:
            yield Placeholder(start, end, text[start:end], "variable")
            done = end


def find(segment: str) -> list[str]:
    return [each.text for each in scan(segment, list(placeholders.scan(segment)))]
