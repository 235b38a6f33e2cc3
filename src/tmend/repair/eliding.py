"""Elisions and contractions where words from different units meet. What a translator wrote together stays."""

from tmend.lexicon.pool import MEMORY, SOURCE
from tmend.repair.passages import Passage
from tmend.repair.words import Word
from tmend.text import sandhi
from tmend.text.tokens import WORD

_APOSTROPHES = ("'", "’")
_PRONOUNS = ("it", "them", "him", "her")


def elide(words: list[Word], query: Passage, language: str, apostrophe: str) -> list[Word]:
    """All the words must have their gaps. An apostrophe that is put in becomes the next word's gap."""
    if not sandhi.has_rules(language):
        return words
    kept = words[:1]
    for word in words[1:]:
        if word.kind == WORD and not kept[-1].precedes(word):
            _fit_to_next(kept, word, language, apostrophe)
        kept.append(word)
    return _contracted(kept, query, language)


def _fit_to_next(earlier: list[Word], word: Word, language: str, apostrophe: str) -> None:
    is_elided = len(earlier) > 1 and earlier[-1].text in _APOSTROPHES and not earlier[-1].gap
    short = earlier[-1 - is_elided]
    is_attached_or_a_name = short is not earlier[0] and (not short.gap or short.text[0].isupper())
    if short.maker == SOURCE or is_attached_or_a_name or not (is_elided or word.gap == " "):
        return
    old = short.text.lower() + "'" * is_elided
    new = sandhi.form_before(old, word.text, language)
    if new != old:
        if is_elided:
            earlier.pop()
        _respell(short, new.removesuffix("'"))
        word.gap = apostrophe if new.endswith("'") else " "


def _contracted(words: list[Word], query: Passage, language: str) -> list[Word]:
    kept = words[:1]
    for word in words[1:]:
        before = kept[-1]
        is_seam = word.gap == " " and not before.precedes(word) and SOURCE not in (before.maker, word.maker)
        both = is_seam and sandhi.contraction(before.text.lower(), word.text.lower(), language)
        if both and _is_article(word, query):
            _respell(before, both)
            before.covers += word.covers
        else:
            kept.append(word)
    return kept


def _is_article(word: Word, query: Passage) -> bool:
    """It is not in "de le supprimer", where it is a pronoun, nor in "de El Salvador"."""
    is_pronoun = any(query.token(at).lower() in _PRONOUNS for at in word.covers)
    return not is_pronoun and (word.text.islower() or word.at == 0)


def _respell(word: Word, text: str) -> None:
    word.text, word.maker = text.capitalize() if word.text[0].isupper() else text, MEMORY
