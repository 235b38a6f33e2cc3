"""The records that pass between files, the memory and the pipeline."""

from typing import NamedTuple

MAX_SEGMENT_CHARS = 100_000


class Unit(NamedTuple):
    """A segment and its translation. The first four fields say which unit it is."""

    source: str
    target: str
    context: str = ""
    """A `msgctxt` or a resource name."""
    form: int | None = None
    """Which of the target language's plural forms this is, counted as gettext does."""
    origin: str = ""
    """The name of the file or tool that it came from."""
    created: int | None = None
    changed: int | None = None
    """Seconds since 1970, UTC. A unit with no date is older than any that has one."""
    author: str = ""
    properties: tuple[tuple[str, str], ...] = ()


class Query(NamedTuple):
    """A segment to translate, with what decides between exact matches."""

    source: str
    context: str = ""
    form: int | None = None
    previous: str = ""
    """The source of the segment before it."""
    following: str = ""
    """The source of the segment after it."""
    comment: str = ""
    """The developer's note to translators."""
    max_length: int | None = None
    """The most characters that the translation may have."""
    quantity: int | None = None
    """For a plural form, an example of a number that takes it."""
    earlier: tuple[str, str] | None = None
    """An earlier source of this segment and its translation, which count as one more match."""


class Match(NamedTuple):
    """A unit's text, and how close its source is to a query, from 0 to 1."""

    score: float
    source: str
    target: str
    id: int
    """The unit's number in its memory, which `Memory.unit`, `correct` and `delete` take."""
    origin: str = ""
    form: int | None = None
