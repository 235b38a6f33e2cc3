"""Segments with the places of their tokens, from which a repair takes its spelling and spacing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tmend.lexicon.reading import Reading
from tmend.text.tokens import PUNCTUATION


@dataclass(slots=True)
class Passage:
    """A segment, with the offsets and kinds of its tokens."""

    text: str
    starts: list[int]
    ends: list[int]
    kinds: list[int]
    source: str = ""
    """What it translates."""

    def token(self, at: int) -> str:
        return self.text[self.starts[at] : self.ends[at]]

    def stretch(self, start: int, end: int) -> str:
        """The text of the tokens start:end, which must not be empty."""
        return self.text[self.starts[start] : self.ends[end - 1]]

    def gap(self, at: int) -> str:
        """The white space before a token that is not the first."""
        return self.text[self.ends[at - 1] : self.starts[at]]


JOINERS = Passage("-", [0, 1], [1, 1], [PUNCTUATION, PUNCTUATION])
"""The home of a hyphen, and of a joint, that no unit gave."""


def passages(texts: Sequence[str], reading: Reading, sources: Sequence[str] = ()) -> list[Passage]:
    starts, ends, kinds = reading.starts.tolist(), reading.ends.tolist(), reading.text.kinds().tolist()
    return [
        Passage(text, starts[a:b], ends[a:b], kinds[a:b], source)
        for text, (a, b), source in zip(
            texts, pairwise(reading.text.bounds.tolist()), sources or texts, strict=True
        )
    ]
