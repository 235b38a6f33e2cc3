"""Writing words together: the parts of compounds, hyphens, and Korean particles."""

from tmend.lexicon.pool import SOURCE
from tmend.lexicon.text import HYPHEN, JOINT, role_of
from tmend.repair.words import Word
from tmend.text import korean
from tmend.text.tokens import PUNCTUATION, WORD


def join_words(words: list[Word]) -> list[Word]:
    """The words less their joints, and less hyphens that have lost a neighbour. Joined ones get a gap."""
    kept: list[Word] = []
    for at, word in enumerate(words):
        before, after = kept[-1] if kept else None, words[at + 1] if at + 1 < len(words) else None
        if role_of(word.token) == JOINT:
            if before and after and before.kind == after.kind == WORD:
                _compound(before, after, as_found=before.precedes(word) and word.precedes(after))
        elif role_of(word.token) == HYPHEN and not (
            before and after and before.precedes(word) and word.precedes(after)
        ):
            if before and after and _joinable(before) and _joinable(after):
                word.gap = after.gap = ""
                kept.append(word)
        else:
            if before and not before.precedes(word) and _is_particle(word):
                word.gap, word.text = "", korean.agreeing(word.text, before.text)
            kept.append(word)
    return kept


def _compound(first: Word, second: Word, as_found: bool) -> None:
    """A name or an untranslated word is joined by a hyphen, as in `IP-Adresse`."""
    is_foreign = any(
        word.maker == SOURCE or not (word.text.isalpha() and word.text[1:].islower())
        for word in (first, second)
    )
    second.gap = "-" if is_foreign and not as_found else ""
    second.is_inner = not second.gap


def _joinable(word: Word) -> bool:
    return word.kind != PUNCTUATION


def _is_particle(word: Word) -> bool:
    return word.at > 0 and not word.home.gap(word.at) and korean.is_ending(word.text)
