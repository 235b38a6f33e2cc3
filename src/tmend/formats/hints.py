"""What a user says about files that cannot say it themselves: their encoding, and their columns."""

import codecs
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from tmend.base.errors import TmendError

_ROLES = ("source", "target", "context", "note", "changed", "created", "author")


class Hints(NamedTuple):
    encoding: str | None = None
    """The encoding of those text files that are not UTF-8 and have no byte-order mark."""
    columns: tuple[tuple[str, str], ...] = ()
    """Roles such as "source", each with its column's heading or number."""

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Read the files that are opened inside this block with these hints."""
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


_CURRENT: ContextVar[Hints | None] = ContextVar("hints", default=None)


def current() -> Hints:
    return _CURRENT.get() or Hints()


def reading_as(encoding: str | None = None, columns: str | None = None) -> AbstractContextManager[None]:
    """A block in which files are read as with the options `--encoding` and `--columns`."""
    return Hints(_codec(encoding) if encoding else None, _columns(columns) if columns else ()).applied()


def _codec(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError) as error:
        raise TmendError(f"{name!r} is not a known encoding; write it like cp1252 or shift_jis") from error
    return codecs.lookup(name).name


def _columns(text: str) -> tuple[tuple[str, str], ...]:
    """Read `Text,3` or `source=Text,target=3`."""
    parts = [part.partition("=") for part in text.split(",")]
    named = [
        (first.strip().lower(), second.strip()) if equals else (usual, first.strip())
        for usual, (first, equals, second) in zip(_ROLES, parts, strict=False)
    ]
    roles, columns = {role for role, _ in named}, {column for _, column in named} - {"", "0"}
    if not {"source"} <= roles <= set(_ROLES) or not len(roles) == len(columns) == len(parts):
        raise TmendError(
            f"--columns takes the source's and the target's heading or number, as in English,German or 2,3;"
            f" or ROLE=COLUMN for each of {', '.join(_ROLES)} that there is. It cannot read {text!r}"
        )
    return tuple(named)
