"""Capitals and small letters by each language's own rules."""

import unicodedata

from tmend.text import languages

_DOTTED_I = ("tr", "az", "crh")
_TONOS = "\u0301"


def upper(text: str, language: str) -> str:
    """Turkish keeps the dot of an i, and Greek drops its accents."""
    code = languages.parse(language).language
    if code == "el":
        text = unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace(_TONOS, ""))
    return (text.replace("i", "İ") if code in _DOTTED_I else text).upper()


def lower(text: str, language: str) -> str:
    is_dotted = languages.parse(language).language in _DOTTED_I
    return (text.replace("I", "ı") if is_dotted else text).replace("İ", "i").lower()


def capitalised(word: str, language: str) -> str:
    """Dutch capitalises both letters of `ij`."""
    code = languages.parse(language).language
    if code == "nl" and word.startswith("ij"):
        return "IJ" + word[2:]
    return ("İ" if word[0] == "i" and code in _DOTTED_I else word[0].title()) + word[1:]
