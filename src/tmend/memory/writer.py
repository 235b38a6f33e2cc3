"""The changes that can be made to a stored memory."""

import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from tmend.base.errors import TmendError
from tmend.memory import preceding
from tmend.memory.replaced import Replaced, Row
from tmend.memory.schema import DETAILS, NEWEST_FIRST, as_id, key
from tmend.text.units import MAX_SEGMENT_CHARS, Unit

_BATCH = 1000
_NULL = float("nan")  # SQLite stores this as NULL, and Python binds it many times faster than None
_ROW = f"(NULL{', ?' * 14})"
_CONFIRMED = 0  # in place of an import, for a unit that was added on its own
_TAKE_NEWEST = (
    f"UPDATE units SET ({DETAILS}) ="
    f" (SELECT {DETAILS} FROM supplies WHERE unit = units.id ORDER BY {NEWEST_FIRST} LIMIT 1)"
)


class Supplied(NamedTuple):
    """How many units an import read, and how many of them the memory did not have."""

    read: int
    added: int


class Writer:
    """One transaction on a store."""

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db, self._path = db, path
        self.erased = False
        """Whether text was removed that the user wants gone from the file."""
        self.restored = 0
        """How many units got back the wording that they had before a replacement."""
        self._read = 0
        latest = db.execute("SELECT number, sequence FROM revisions ORDER BY number DESC").fetchone()
        self._revision, self._sequence = latest[0] + 1, latest[1]
        self._last_import = db.execute("SELECT coalesce(max(id), 0) FROM imports").fetchone()[0]

    def finish(self) -> None:
        self._db.execute(
            "INSERT INTO revisions SELECT ?, ?, coalesce(max(seq), 0), ? FROM sqlite_sequence"
            " WHERE name = 'units'",
            (self._revision, secrets.token_hex(8), self._sequence),
        )

    def add_import(self, name: str, units: Iterable[Unit]) -> Supplied:
        """Add a file's units, in the file's order, as one import that can be taken back."""
        id = self._list_import(name, 0)
        rows, before, added = self._rows(units, id), self._read, 0
        # SQLite needs no GIL, so it stores one batch while the next is being read.
        with ThreadPoolExecutor(1) as worker:
            storing = worker.submit(int)
            while batch := list(islice(rows, _BATCH)):
                added += storing.result()
                storing = worker.submit(self._supply, batch)
            supplied = Supplied(self._read - before, added + storing.result())
        self._db.execute("UPDATE imports SET units = ? WHERE id = ?", (supplied.read, id))
        self._db.execute("DELETE FROM imports WHERE units = 0")
        return supplied

    def _list_import(self, name: str, units: int) -> int:
        entry = name.encode(errors="replace").decode(), int(time.time()), units
        return self._db.execute("INSERT INTO imports VALUES (NULL, ?, ?, ?, NULL)", entry).lastrowid or 0

    def note_variety(self, tag: str | None) -> None:
        """Record that the targets of this transaction's imports are of one region, such as pt-BR."""
        self._db.execute("UPDATE imports SET variety = ? WHERE id > ?", (tag, self._last_import))

    def confirm(self, unit: Unit, previous: str = "") -> int:
        """Add a unit, or renew it, as of now. Returns its id."""
        return self._confirm(unit, [key(previous) if previous else preceding.NOTHING])

    def correct(self, id: int, unit: Unit, previous: str = "") -> int:
        """Confirm a unit in place of another, and after the same preceding segments. Returns its id."""
        seen_after = preceding.of_units(self._db, [id])[id] + ([key(previous)] if previous else [])
        self._remove(id)
        return self._confirm(unit, seen_after)

    def _confirm(self, unit: Unit, seen_after: list[int]) -> int:
        _check("source", unit.source)
        _check("target", unit.target)
        unit = unit._replace(created=unit.created or int(time.time()), changed=self._now(key(unit.source)))
        self._supply(list(self._rows([preceding.attached(unit, seen_after)], _CONFIRMED)))
        query = "SELECT id FROM units WHERE source_key = ? AND rest_key = ?"
        return self._db.execute(query, _keys(*unit[:4])).fetchone()[0]

    def _now(self, source_key: int) -> int:
        """The date for a new wording. A rival that a wrong clock dated in the future must not outrank it."""
        rival = self._db.execute("SELECT max(changed) FROM units WHERE source_key = ?", (source_key,))
        return max(int(time.time()), rival.fetchone()[0] or 0)

    def replace(self, name: str, targets: Mapping[int, str]) -> int:
        """Give units other targets, as one step that is listed and taken back like an import.

        A new wording is dated now, as a correction is. But one that replaces a runner-up keeps its date,
        and so stays a runner-up. Returns the number of the step.
        """
        step, reworded = self._list_import(name, len(targets)), []
        for id, target in targets.items():
            _check("target", target)
            source_key, source, context, form = self._db.execute(
                "SELECT source_key, source, context, form FROM units WHERE id = ?", (id,)
            ).fetchone()
            rivals = self._db.execute(
                "SELECT id FROM units WHERE source_key = ? AND context = ? AND form IS ?"
                f" ORDER BY {NEWEST_FIRST}",
                (source_key, context, form),
            ).fetchall()
            leads = all(rival in targets for (rival,) in rivals[: rivals.index((id,))])
            _, rest_key = _keys(source, target, context, form)
            supplies = self._replaced.keep(step, id, rest_key)
            reworded += [
                (row._replace(rest_key=rest_key, target=target, import_id=step), leads) for row in supplies
            ]
        for id in targets:
            self._drop(id)
        rows = []
        for row, leads in sorted(reworded, key=lambda both: both[0].age):
            if leads:
                self._sequence += 1
                row = row._replace(changed=self._now(row.source_key), sequence=self._sequence)
            rows.append(row)
        self._supply_all(rows)
        return step

    def delete(self, id: int) -> None:
        self._remove(id)
        self.erased = True

    def _remove(self, id: int) -> None:
        """Remove a unit, and the wordings that it replaced."""
        keys = self._db.execute(
            "SELECT source_key, rest_key FROM units WHERE id = ?", (as_id(id),)
        ).fetchone()
        if not keys:
            raise TmendError(f"{self._path}: has no unit {id}")
        self._replaced.forget(*keys)
        self._drop(id)

    def _drop(self, id: int) -> None:
        self._db.execute("DELETE FROM units WHERE id = ?", (id,))
        self._db.execute("DELETE FROM supplies WHERE unit = ?", (id,))
        self._db.execute("INSERT OR IGNORE INTO touched VALUES (?, ?)", (self._revision, id))

    def take_back(self, import_id: int) -> int:
        """Undo an import or a replacement. Returns the number of units that only it had supplied."""
        db = self._db
        if not db.execute("SELECT 1 FROM imports WHERE id = ?", (as_id(import_id),)).fetchone():
            raise TmendError(f"{self._path}: has no import {import_id}; `tmend info` lists them")
        if later := self._replaced.latest_step_over(import_id):
            raise TmendError(
                f"{self._path}: replacement {later} has changed its units since; undo {later} first"
            )
        earlier = self._replaced.take(import_id)
        db.execute("DELETE FROM imports WHERE id = ?", (import_id,))
        db.execute("DELETE FROM supplies WHERE import = ?", (import_id,))
        db.execute(
            "INSERT OR IGNORE INTO touched SELECT ?, id FROM units WHERE import = ?",
            (self._revision, import_id),
        )
        gone = db.execute(
            "DELETE FROM units WHERE import = ? AND id NOT IN (SELECT unit FROM supplies)", (import_id,)
        ).rowcount
        db.execute(f"{_TAKE_NEWEST} WHERE import = ?", (import_id,))
        self._supply_all(earlier)
        self.erased, self.restored = True, len({(row.source_key, row.rest_key) for row in earlier})
        return gone

    @cached_property
    def _replaced(self) -> Replaced:
        return Replaced(self._db)

    def _supply_all(self, rows: Sequence[Row]) -> None:
        for start in range(0, len(rows), _BATCH):
            self._supply(rows[start : start + _BATCH])

    def _rows(self, units: Iterable[Unit], import_id: int) -> Iterator[tuple[Any, ...]]:
        """A row for each unit and each segment that it follows, which by default is the one before it."""
        implied = preceding.NOTHING
        for source, target, context, form, origin, created, changed, author, properties in units:
            source_key, rest_key = _keys(source, target, context, form)
            seen_after: Sequence[int] = (implied,)
            if properties:
                properties, seen_after = preceding.detached(properties, seen_after)
            self._read += 1
            for previous in seen_after:
                self._sequence += 1
                yield (
                    source_key, rest_key, source, target, context, _NULL if form is None else form,
                    import_id, previous, self._sequence, origin,
                    _NULL if created is None else created, _NULL if changed is None else changed,
                    author, _json(properties) if properties else _NULL,
                )  # fmt: skip
            implied = source_key

    def _supply(self, rows: Sequence[tuple[Any, ...]]) -> int:
        """Returns the number of units that are new."""
        insert = f"INSERT OR IGNORE INTO units VALUES {', '.join([_ROW] * len(rows))}"
        new = self._db.execute(insert, list(chain.from_iterable(rows))).rowcount
        if new < len(rows):
            self._supply_again(rows)
        return new

    def _supply_again(self, rows: Sequence[tuple[Any, ...]]) -> None:
        """Record the rows whose unit was there already, and give each such unit its newest details."""
        db = self._db
        known = db.execute(
            "SELECT key, id FROM (SELECT key, value FROM json_each(?)) CROSS JOIN units"
            " ON source_key = json_extract(value, '$[0]') AND rest_key = json_extract(value, '$[1]')"
            " WHERE sequence != json_extract(value, '$[2]')",
            (orjson.dumps([(row[0], row[1], row[8]) for row in rows]).decode(),),
        ).fetchall()
        ids = [(id,) for _, id in known]
        db.executemany(f"INSERT OR IGNORE INTO supplies SELECT id, {DETAILS} FROM units WHERE id = ?", ids)
        db.executemany(
            f"INSERT INTO supplies VALUES (?{', ?' * 8}) ON CONFLICT (unit, import, previous) DO UPDATE"
            f" SET ({DETAILS}) = (excluded.{DETAILS.replace(' ', ' excluded.')})"
            " WHERE changed IS NULL OR excluded.changed >= changed",
            [(id, *rows[place][6:]) for place, id in known],
        )
        db.executemany(f"{_TAKE_NEWEST} WHERE id = ?", ids)
        db.executemany(f"INSERT OR IGNORE INTO touched VALUES ({self._revision}, ?)", ids)


def _check(side: str, text: str) -> None:
    if not text.strip():
        raise TmendError(f"a unit's {side} cannot be empty")
    if len(text) > MAX_SEGMENT_CHARS:
        raise TmendError(f"a unit's {side} is over the limit of {MAX_SEGMENT_CHARS:,} characters")


def _keys(source: str, target: str, context: str, form: int | None) -> tuple[int, int]:
    return key(source), key(f"{target}\0{context}\0{form}")


def _json(properties: Sequence[tuple[str, str]]) -> str:
    try:
        return orjson.dumps(properties).decode()
    except orjson.JSONEncodeError as error:
        raise TmendError(f"a unit's properties must be valid text: {error}") from error
