"""Short words that change with the word after them: French "de le" is "du", and "de API" is "d’API"."""

import re
import unicodedata
from itertools import product

from tmend.text import languages


def _table(prepositions: dict[str, str], articles: dict[str, str]) -> dict[tuple[str, str], str]:
    """Each preposition with each article, from the halves that they give to their contraction."""
    return {
        (one, other): prepositions[one] + articles[other] for one, other in product(prepositions, articles)
    }


_PORTUGUESE_ARTICLES = {article: article for article in ("o", "a", "os", "as")}
_CONTRACTIONS = {
    "ca": _table({"a": "a", "de": "de", "per": "pe"}, {"el": "l", "els": "ls"}),
    "es": _table({"a": "a", "de": "de"}, {"el": "l"}),
    "fr": {("à", "le"): "au", ("à", "les"): "aux", ("de", "le"): "du", ("de", "les"): "des"},
    "it": _table(
        {"a": "a", "da": "da", "di": "de", "in": "ne", "su": "su"},
        {"il": "l", "lo": "llo", "la": "lla", "l": "ll", "i": "i", "gli": "gli", "le": "lle"},
    ),
    "pt": _table({"de": "d", "em": "n", "por": "pel"}, _PORTUGUESE_ARTICLES)
    | {("a", "o"): "ao", ("a", "os"): "aos", ("a", "a"): "à", ("a", "as"): "às"},
}

# Spelling does not tell the sound of every letter, as with h, so before some a word keeps the form it has.
_VOWEL, _CONSONANT = "[aeiou]", "[b-df-gj-np-tv-xz]"
_FORMS = {
    "ca": [(_VOWEL, {"de": "d'", "el": "l'"}), (_CONSONANT, {"d'": "de"})],
    "en": [("[aio](?!ne)|e(?!u)", {"a": "an"}), (_CONSONANT, {"an": "a"})],
    "es": [("h?i(?![aeou])", {"y": "e"}), ("h?o", {"o": "u"})],
    "fr": [
        (_VOWEL, {"de": "d'", "le": "l'", "la": "l'", "ne": "n'", "que": "qu'", "se": "s'"}),
        (_VOWEL, {"du": "de l'", "au": "à l'"}),
        (_CONSONANT, {"d'": "de", "n'": "ne", "qu'": "que"}),
    ],
    "hu": [(_VOWEL, {"a": "az"}), (f"{_CONSONANT}|h", {"az": "a"})],
    "it": [(_VOWEL, {"il": "l'", "lo": "l'", "la": "l'", "una": "un'", "del": "dell'", "della": "dell'"})],
}
"""For each language, how the next word may begin, and what its short words then become."""
_SPELLED_OUT = re.compile(r"[FHLMNRSUX][A-Z\d]")  # "an SSH key": the letter's name begins with another sound


def has_rules(language: str) -> bool:
    return languages.parse(language).language in _CONTRACTIONS.keys() | _FORMS.keys()


def contraction(preposition: str, article: str, language: str) -> str | None:
    """The one word that two in lower case become."""
    return _CONTRACTIONS.get(languages.parse(language).language, {}).get((preposition, article))


def form_before(word: str, following: str, language: str) -> str:
    """The form that a word in lower case takes. An elided one ends in a plain apostrophe."""
    code, letters = languages.parse(language).language, unicodedata.normalize("NFD", following).lower()
    if code in ("en", "hu") and _SPELLED_OUT.match(following):
        return word
    return next(
        (forms[word] for start, forms in _FORMS.get(code, ()) if word in forms and re.match(start, letters)),
        word,
    )
