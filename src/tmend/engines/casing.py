"""Whether a word keeps its capital within a sentence, as German nouns and all names do."""

import re
from collections import Counter
from functools import cached_property
from itertools import islice

from tmend.memory.memory import Memory
from tmend.text.languages import parse

_UNITS_READ = 20_000
_WORD = re.compile(r"[^\W\d_]+")
_WITHIN = re.compile(r"(?<=[\w,] )[^\W\d_]+")
_CAPITALISE_NOUNS = ("de", "lb")


class Casing:
    """Goes by the memory's targets, and for a word that they lack, by the language."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    @cached_property
    def _counts(self) -> Counter[str]:
        units = islice(self._memory.store.all_wordings(), _UNITS_READ)
        return Counter(word for unit in units for word in _WITHIN.findall(unit.target))

    def as_within(self, text: str) -> str:
        """A text that starts with a capital, as it would stand within a sentence."""
        first, *others = _WORD.findall(text) or [""]
        if not first.istitle():
            return text
        capital, small = self._counts[first], self._counts[first.lower()]
        if capital == small:  # the only capital of a German phrase is most often its noun's
            noun = parse(self._memory.pair.target).language in _CAPITALISE_NOUNS and not any(
                map(str.istitle, others)
            )
            capital += noun
        return text if capital > small else text.replace(first, first.lower(), 1)
