"""Which way a language is written."""

from typing import Literal

from tmend.text.languages import script

_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"}


def direction(language: str) -> Literal["ltr", "rtl"]:
    """HTML's `dir` for a language tag. A browser's own guess fails on text that begins with a Latin word."""
    return "rtl" if script(language) in _RIGHT_TO_LEFT_SCRIPTS else "ltr"
