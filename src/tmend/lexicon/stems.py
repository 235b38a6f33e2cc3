"""Stems, under which the forms of a word pool what is known of them.

They go by script and not by language, so that a name has one stem on both sides of a unit.
"""

import re
import threading
import unicodedata

from Stemmer import Stemmer

_LETTERS = 6  # fewer join more forms of a word, and more words that are not related
_SYLLABLES = 2
_ALGORITHMS = {
    "LATIN": "english",
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "DEVANAGARI": "hindi",
}
_HEBREW = re.compile("(?:[ושכ]?[בלה]|ו)?(.{3,}?)(?:ים|ות|[הת])?")
_stemmers = threading.local()  # one may not be shared


def stem_of(word: str) -> str:
    """The word must be case-folded."""
    script = "LATIN" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    if script == "HANGUL":
        return word[:_SYLLABLES]
    if script == "HEBREW" and (found := _HEBREW.fullmatch(word)):
        return found[1][: _LETTERS - 1]
    if script not in _ALGORITHMS:
        return word[:_LETTERS] if script != "KATAKANA" else word
    if not hasattr(_stemmers, script):
        setattr(_stemmers, script, Stemmer(_ALGORITHMS[script], 0))
    return getattr(_stemmers, script).stemWord(word)[:_LETTERS]
