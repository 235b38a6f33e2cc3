"""Keeping a memory consistent: finding conflicting translations, and replacing a term in all of them."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tmend.base.errors import TmendError
from tmend.memory.database import LONE_SURROGATE
from tmend.memory.store import Store, Wording
from tmend.text import characters, placeholders
from tmend.text.units import Unit

_ADDRESS = re.compile(r"(?<![\w.+-])(?:[a-z][\w+.-]*+://|www\.|[\w.+-]++@)[^\s<>\"\ufdd0]+|`[^`\n]+`")
"""Web and mail addresses, and code between backticks."""

Runs = list[tuple[str, bool]]
"""A text in pieces, each with whether it is one that changes."""


class Rival(NamedTuple):
    id: int
    unit: Unit


def conflicts(store: Store, any_context: bool = False) -> Iterator[list[Rival]]:
    """For each source with several translations in one context and form, its units, newest first."""

    def place(rival: Rival) -> tuple[str, int]:
        return "" if any_context else rival.unit.context, -1 if rival.unit.form is None else rival.unit.form

    with store.reading():
        for source in store.repeated_sources():
            rivals = sorted((Rival(found.id, found.unit) for found in store.exact(source)), key=place)
            for group in (list(group) for _, group in groupby(rivals, place)):
                if len({rival.unit.target for rival in group}) > 1:
                    yield group


class Term:
    """A word or phrase, and what to put in its place.

    It is also found with a capital first letter and in all capitals, and its replacement follows suit.
    Placeholders, codes and addresses are never touched.
    """

    def __init__(self, old: str, new: str, inside_words: bool = False) -> None:
        old, new = (unicodedata.normalize("NFC", text) for text in (old, new))
        if not old.strip() or old == new:
            raise TmendError("give the term to replace, and then a different one to put in its place")
        if re.search("[\ud800-\udfff]", old + new):
            raise TmendError(LONE_SURROGATE)
        self.old, self.new, self._inside_words = old, new, inside_words
        # Where two spellings of the old term are the same, the replacement as given wins.
        olds, news = ((text.upper(), text[:1].upper() + text[1:], text) for text in (old, new))
        self._replacements = dict(zip(olds, news, strict=True))
        # Where the new term holds the old, as "user account" does "account", it is not replaced again.
        for spelling in news:
            if any(form in spelling for form in olds) and len(spelling) > len(old):
                self._replacements.setdefault(spelling, spelling)
        longest_first = sorted(self._replacements, key=len, reverse=True)
        self._pattern = re.compile("|".join(f"({_spellings(text)})" for text in longest_first))
        self._by_group = [self._replacements[text] for text in longest_first]
        self._loose = re.compile(_spellings(old), re.IGNORECASE)

    def occurs_in(self, text: str) -> bool:
        """In any case, and also inside a word or a placeholder."""
        return bool(self._loose.search(text))

    def replaced(self, text: str) -> tuple[Runs, Runs]:
        """The text before and after."""
        kept = [found[:2] for found in placeholders.scan(text)]
        kept += (found.span() for found in _ADDRESS.finditer(text))
        before: Runs = []
        after: Runs = []
        done = at = 0
        while found := self._pattern.search(text, at):
            start, end = found.span()
            cuts_a_word = not self._inside_words and (_joined(text, start) or _joined(text, end))
            if cuts_a_word or any(start < stop and first < end for first, stop in kept):
                at = start + 1
                continue
            at, new = end, self._by_group[(found.lastindex or 1) - 1]
            if new != unicodedata.normalize("NFC", " ".join(found[0].split())):
                before += (text[done:start], False), (found[0], True)
                after += (text[done:start], False), (new, True)
                done = end
        return [*before, (text[done:], False)], [*after, (text[done:], False)]


def _spellings(term: str) -> str:
    """A pattern for a term with any kind of space or apostrophe, and with its accents composed or not."""
    forms = dict.fromkeys(unicodedata.normalize(form, term) for form in ("NFC", "NFD"))
    return "|".join(re.sub("['’]", "['’]", re.escape(form).replace("\\ ", r"[^\S\n]")) for form in forms)


def _joined(text: str, at: int) -> bool:
    """Whether a word runs on across a place. Scripts without spaces have no such words."""
    in_word = characters.MARK, characters.DIGIT, characters.LETTER, characters.CAPITAL
    if not 0 < at < len(text):
        return False
    points = np.array([ord(text[at - 1]), ord(text[at])], np.uint32)
    characters.learn(points)
    return all(kind in in_word for kind in characters.classes[points])


class Rewording(NamedTuple):
    unit: Wording
    before: Runs
    after: Runs

    @property
    def target(self) -> str:
        return "".join(text for text, _ in self.after)


class Plan(NamedTuple):
    rewordings: list[Rewording]
    left_alone: int
    """The units that have the term only inside words or placeholders, or in another case."""


def plan_replacement(store: Store, term: Term, in_source: str = "") -> Plan:
    """What replacing a term in the targets would change, in those units whose source has `in_source`."""
    wanted = re.compile(_spellings(in_source), re.IGNORECASE)
    rewordings, left_alone = [], 0
    for unit in store.all_wordings():
        if term.occurs_in(unit.target) and wanted.search(unit.source):
            rewording = Rewording(unit, *term.replaced(unit.target))
            if rewording.target != unit.target and rewording.target.strip():
                rewordings.append(rewording)
            else:
                left_alone += 1
    return Plan(rewordings, left_alone)


def replace_term(store: Store, term: Term, in_source: str = "") -> tuple[Plan, int | None]:
    """Carry a replacement out, all or nothing. Returns the number that `undo` takes, if anything changed."""
    with store.writing() as writer:
        plan = plan_replacement(store, term, in_source)
        targets = {rewording.unit.id: rewording.target for rewording in plan.rewordings}
        return plan, writer.replace(f"replace “{term.old}” with “{term.new}”", targets) if targets else None
