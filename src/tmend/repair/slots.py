"""Giving a hypothesis the query's own numbers, codes and placeholders, each once."""

import re
from collections.abc import Container
from itertools import pairwise

from tmend.lexicon.pool import NOT_COPIED, SOURCE, STALE
from tmend.repair.passages import Passage
from tmend.repair.words import Word, without
from tmend.text import dotted_dates, numbers, placeholders
from tmend.text.languages import Pair
from tmend.text.tokens import CLOSE, NUMBER, OPEN, PUNCTUATION, VARIABLE

_NUMBER = re.compile(r"\d+(?:[.,\xa0\u2009\u202f]\d+)*")
_UNIT_CHARACTERS = 12  # after a number, that may show it to be an amount


def complete(
    words: list[Word], query: Passage, tokens: list[int], old_source: str, later: Container[int]
) -> list[Word]:
    """The words with each of the query's placeholders once, and no other; but none of those left for `later`.

    One that is not the query's gives way to one that is missing, or goes. An address that the match's source
    has too stays as its translator wrote it.
    """
    missing = dict.fromkeys(at for at, kind in enumerate(query.kinds) if kind >= VARIABLE and at not in later)
    extra = [word for word in words if word.kind >= VARIABLE and missing.pop(word.copy, word) is word]
    for at in list(missing):
        if _is_address(query.token(at)) and query.token(at) in old_source:
            del missing[at]
    dropped = []
    for word in extra:
        word.copy = next((at for at in missing if _may_stand_for(word, query, at)), NOT_COPIED)
        if word.copy != NOT_COPIED:
            word.token, word.kind = tokens[word.copy], query.kinds[word.copy]
            word.maker, word.covers = SOURCE, (word.copy,)
            del missing[word.copy]
        elif not _is_address(word.text) or word.maker in (STALE, SOURCE):
            dropped.append(word)
    words = without(words, dropped)
    for at in missing:
        words.insert(
            _place(words, query, at), Word(query.token(at), tokens[at], SOURCE, at, query, at, covers=(at,))
        )
    return words


def _is_address(text: str) -> bool:
    return not placeholders.find(text)


def _may_stand_for(word: Word, query: Passage, at: int) -> bool:
    if _is_address(word.text) != _is_address(query.token(at)) and word.maker != STALE:
        return False
    return query.kinds[at] == word.kind or {query.kinds[at], word.kind}.isdisjoint((OPEN, CLOSE))


def _place(words: list[Word], query: Passage, at: int) -> int:
    """A missing placeholder goes after the translation of what it follows."""
    if all(kind >= VARIABLE for kind in query.kinds[:at]):
        return sum(0 <= word.copy < at for word in words[:at])
    if all(kind >= VARIABLE for kind in query.kinds[at:]):
        return len(words)
    before = [(other, place) for place, word in enumerate(words) for other in word.covers if other < at]
    place = max(before)[1] + 1 if before else round(len(words) * at / len(query.kinds))
    while place < len(words) and words[place].is_inner:
        place += 1
    return place


def spell_slots(words: list[Word], query: Passage, pair: Pair) -> None:
    """Write each slot and symbol as the query does, and each number in the target's notation."""
    _renumber(words, query)
    for word in words:
        if word.copy != NOT_COPIED and word.maker == SOURCE and word.kind == PUNCTUATION:
            word.text = query.token(word.copy)
        elif word.copy != NOT_COPIED and word.kind >= NUMBER:
            text, number = query.token(word.copy), _NUMBER.search(query.token(word.copy))
            if word.kind == NUMBER and number and number.end() == len(text):
                after = query.text[query.ends[word.copy] :][:_UNIT_CHARACTERS]
                before = query.text[: query.starts[word.copy]][-2:].strip()
                context = before[-1] if before and before[-1] in numbers.SIGNS else after
                sign = _sign(text[: number.start()], word)
                text = sign + numbers.localised(number[0], _example(word, query), pair, context)
            word.text = text


def _sign(sign: str, word: Word) -> str:
    """A minus is written as the match's translator wrote one."""
    return word.text[0] if sign == "-" and word.text[0] in "−–" else sign


def _renumber(words: list[Word], query: Passage) -> None:
    """A stale number gives way to one of the query's that is missing."""
    stale = [word for word in words if word.kind == NUMBER and word.maker == STALE]
    if stale:
        there = {numbers.digits(word.text) if word.copy == NOT_COPIED else word.copy for word in words}
        own = {at: numbers.digits(query.token(at)) for at, kind in enumerate(query.kinds) if kind == NUMBER}
        missing = [at for at, value in own.items() if there.isdisjoint((at, value))]
        stale = [word for word in stale if numbers.digits(word.text) not in own.values()]
        for word, at in zip(stale, missing, strict=False):
            word.copy, word.maker = at, SOURCE


def _example(word: Word, query: Passage) -> tuple[str, str] | None:
    """The number that stood in this place, in its source and in its target."""
    if word.home is not query and (new := _NUMBER.search(word.text)):
        value, date = numbers.digits(word.text), dotted_dates.read(new[0])
        for old in _NUMBER.findall(word.home.source):
            if old == new[0] or numbers.digits(old) == value or (date and dotted_dates.read(old) == date):
                return old, new[0]
    return None


def order_slots(words: list[Word], query: Passage) -> None:
    """Number printf arguments that have changed places. If that will not do, restore the query's order."""
    slots = [word for word in words if word.kind >= VARIABLE and not _is_address(word.text)]
    if all(one.copy < other.copy for one, other in pairwise(slots)):
        return
    in_query = sorted(slots, key=lambda word: word.copy)
    names = placeholders.identities(
        [placeholders.Placeholder(0, 0, word.text, "variable") for word in in_query]
    )
    arguments = [word.copy for word, name in zip(in_query, names, strict=True) if name != word.text]
    have_moved = arguments != [word.copy for word in slots if word.copy in arguments]
    if have_moved and not any("*" in name for name in names):  # a width of * takes an argument of its own
        for word, name in zip(in_query, names, strict=True):
            word.text = name
    for some in ([word for word in slots if word.kind >= OPEN], slots):
        if not placeholders.agree(query.text, " ".join(word.text for word in slots)):
            for word, copy in zip(some, sorted(word.copy for word in some), strict=True):
                word.text, word.copy = query.token(copy), copy
