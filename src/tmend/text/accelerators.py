"""Accelerators: the mark before a menu item's key, as in `Pr&int`, `_Open` and `~Save`."""

import re
from typing import NamedTuple

from tmend.text import placeholders

_MARK = re.compile(r"[&_~]")
_MARKED_WORD = re.compile(r"(?<![\w&~=/\\$])([^\W_]*)([&_~])([^\W_]+)(?![\w&~=\\]|\.\w|\(\))")
_APPENDED = re.compile(r"\s*\(([&_~]+\w)\)")
_CJK = re.compile("[\u3040-\u9fff\uac00-\ud7a3]")
_AFTER_KEY = ".…:： \n"
_MOST_WORDS = 6  # of a label in which snake_case is read as a word with a mark


class Accelerator(NamedTuple):
    at: int
    mark: str
    word: str
    """With its mark."""


def find(segment: str) -> Accelerator | None:
    """A segment has one or none: `R&D`, `max_size` in a sentence and two marks of a kind are text."""
    if not _MARK.search(segment):
        return None
    text = placeholders.blanked(segment)
    for found in _MARKED_WORD.finditer(text):
        head, mark, tail = found.groups()
        name = bool(head) and (head + tail).isupper()
        if head and mark == "_":
            label = text.lstrip()[0].isupper() and len(text.split()) <= _MOST_WORDS
            name |= not tail.islower() or not (label or head[0].isupper())
        if not name and text.replace(mark * 2, "").count(mark) == 1 and (mark == "_" or tail[0].isalpha()):
            return Accelerator(found.start(2), mark, found[0])
    return None


def edit_for(target: str, source: str) -> tuple[int, int, str] | None:
    """What to put in place of target[start:end] so that it has an accelerator just if its source has one.

    Chinese, Japanese and Korean add the source's key in brackets, as in `開く(&O)`.
    """
    wanted, appended = find(source), _APPENDED.search(target)
    if not wanted:
        return (*appended.span(), "") if appended and not _APPENDED.search(source) else None
    letter = source[wanted.at + 1]
    if appended:
        return *appended.span(1), wanted.mark + letter.upper()
    if re.search(rf"(?<!{wanted.mark}){wanted.mark}\w", placeholders.blanked(target)):
        return None
    if _CJK.search(target) and letter.isascii():
        end = len(target.rstrip(_AFTER_KEY))
        return end, end, f"({wanted.mark}{letter.upper()})"
    at = place_for(target, letter)
    return (at, at, wanted.mark) if at >= 0 else None


def place_for(target: str, letter: str) -> int:
    """Where to put a mark: before the source's own key if the target has it, at best at a word's start.

    It is -1 if there is no letter.
    """
    text, key = placeholders.blanked(target), re.escape(letter)
    found = re.search(rf"(?i)\b{key}", text) or re.search(rf"(?i){key}", text) or re.search(r"[^\W\d_]", text)
    return found.start() if found else -1
