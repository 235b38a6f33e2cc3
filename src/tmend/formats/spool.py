"""Several lists of units that grow at once, kept in one temporary file."""

from collections import defaultdict
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any

import orjson

from tmend.text.units import Unit

_BATCH = 200


class Spool:
    """Each list has a number. As with a reader, a string stands for a unit that was skipped."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._waiting: defaultdict[int, list[Unit | str]] = defaultdict(list)
        self._spans: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def close(self) -> None:
        self._file.close()

    def add(self, number: int, unit: Unit | str) -> None:
        """Add all units before any are read back."""
        batch = self._waiting[number]
        batch.append(unit)
        if len(batch) == _BATCH:
            self._spans[number].append((self._file.tell(), self._file.write(orjson.dumps(batch, tuple))))
            batch.clear()

    def units(self, number: int) -> Iterator[Unit | str]:
        for start, size in self._spans[number]:
            self._file.seek(start)
            yield from map(_restored, orjson.loads(self._file.read(size)))
        yield from self._waiting[number]


def _restored(fields: str | list[Any]) -> Unit | str:
    return fields if isinstance(fields, str) else Unit._make((*fields[:-1], tuple(map(tuple, fields[-1]))))
