"""Giving words from different units the capitals that their new places call for."""

import re

from tmend.lexicon.pool import GLOSSARY, MEMORY, MT, SOURCE, STALE
from tmend.repair.passages import Passage
from tmend.repair.words import Word, is_sign
from tmend.text import casing, placeholders
from tmend.text.tokens import NUMBER, WORD
from tmend.text.units import Match

_STOPS = (".", "!", "?")
_ABBREVIATION = 3  # letters of a word whose full stop may not end a sentence
_LONGEST_ACRONYM = 4  # letters
_LETTERS = re.compile(r"[^\W\d_]+")
_FIRST_LETTER = re.compile(r"[\W_]*([^\W\d_])")


def set_case(words: list[Word], query: Passage, match: Match, language: str) -> None:
    """A word that has moved to or from the start of a sentence takes its usual case.

    The segment begins as the match does, unless the source begins otherwise than the match's source.
    """
    ours, theirs, upper = map(_starts_upper, (query.text, match.source, match.target))
    if upper is None or ours not in (theirs, None):
        upper = ours
    shouting, lead = _shouts(query.text, match.source), _lead([word.kind for word in words])
    spellings = {query.token(at).casefold(): query.token(at) for at in range(len(query.kinds))}
    homes = {id(word.home): word.home for word in words}
    shouted = {key: _shouts(home.source, query.text) for key, home in homes.items()}
    for place, word in enumerate(words):
        is_settled = word.maker in (SOURCE, GLOSSARY) or (word.maker == MT and word.home.source.islower())
        if word.kind != WORD or is_settled:
            continue
        own = spellings.get(word.text.casefold(), word.text)
        if own != word.text and (own[1:] != word.text[1:] or len(own) == 1) and _was_copied(word):
            word.text = own
        elif shouted[id(word.home)] != shouting and word.text not in query.text:
            small = _with_initial(
                casing.lower(word.text, language), word.capitalised and not word.is_inner, language
            )
            word.text = casing.upper(word.text, language) if shouting else small
        elif (initial := _initial(words, place, lead, ours != theirs)) is not None:
            word.text = _with_initial(word.text, initial, language)
        elif place > max(lead, 0) and _has_needless_capital(word, words[place - 1], query):
            word.text = _with_initial(word.text, False, language)
    if lead >= 0 and upper and not (ours is False and query.text.lstrip().startswith(words[lead].text)):
        words[lead].text = _with_initial(words[lead].text, True, language)


def _initial(words: list[Word], place: int, lead: int, start_differs: bool) -> bool | None:
    """Whether a word should begin with a capital here. None leaves it as it was at its home."""
    word, before = words[place], words[place - 1] if place else None
    if word.is_inner:
        return False
    stays = before is not None and before.precedes(word) and place != lead
    if (
        before
        and not stays
        and before.text in _STOPS
        and word.gap
        and place > 1
        and len(words[place - 2].text) > _ABBREVIATION
        and (words[place - 2].kind != NUMBER or before.covers)  # or else it makes an ordinal
    ):
        return True
    following = words[place + 1] if place + 1 < len(words) else None
    if (
        stays
        and place > lead >= 0
        and before
        and before.kind == WORD
        and not (following and following.is_inner)
    ):
        return None
    led = word.at == _lead(word.home.kinds)
    if following and following.is_inner and (led or following.home is not word.home):
        return following.capitalised  # a compound is of the kind of its last part
    began_sentence = led or (word.at > 0 and word.home.token(word.at - 1) in (*_STOPS, ":"))
    if place == lead:
        return word.capitalised if not led or word.maker > STALE or start_differs else None
    return word.capitalised if word.was_inner or (began_sentence and not stays) or led else None


def _was_copied(word: Word) -> bool:
    return word.text in re.findall(r"\w+", word.home.source)


def _has_needless_capital(word: Word, before: Word, query: Passage) -> bool:
    """A word that seldom has one may owe it to a neighbour that it has lost, or to a source in title case."""
    if word.capitalised or not word.text[0].isupper() or word.text in query.text:
        return False
    if any(at > 0 and query.token(at)[0].isupper() for at in word.covers):
        return False
    has_moved = word.maker == MEMORY and before.kind == WORD and not before.precedes(word)
    ours, theirs = _LETTERS.findall(query.text), _LETTERS.findall(word.home.source)[1:]
    return has_moved or any(each not in ours and each.lower() in ours for each in theirs)


def _shouts(segment: str, other: str) -> bool:
    """Whether a source is in capitals. Beside "Image URL", "API URL" is not, but "IMAGE URL" is."""
    if not segment.isupper():
        return False
    words = _LETTERS.findall(placeholders.blanked(segment))
    theirs = () if other.isupper() else _LETTERS.findall(other)
    if any(each not in words and each.upper() in words for each in theirs):
        return sum(map(len, words)) > _LONGEST_ACRONYM
    return sum(len(word) for word in words if word not in theirs) > _LONGEST_ACRONYM


def _lead(kinds: list[int]) -> int:
    """The place of the word that begins a segment, or -1 if a number or a variable does."""
    for at, kind in enumerate(kinds):
        if not is_sign(kind):
            return at if kind == WORD else -1
    return -1


def _starts_upper(segment: str) -> bool | None:
    """None if it begins with no cased letter, or with a name like `iPad`, which says nothing."""
    found = _FIRST_LETTER.match(placeholders.blanked(segment, codes_only=True))
    if found and found[1].islower() and any(map(str.isupper, segment[found.end() :].partition(" ")[0])):
        return None
    return found[1].isupper() if found and found[1].upper() != found[1].lower() else None


def _with_initial(text: str, upper: bool, language: str) -> str:
    """A word with capitals inside it, such as `iPad` or `EU`, stays as it is."""
    found = _FIRST_LETTER.match(text)
    if not found or any(map(str.isupper, text[found.end() :])):
        return text
    start = found.start(1)
    return text[:start] + (casing.capitalised if upper else casing.lower)(text[start:], language)
