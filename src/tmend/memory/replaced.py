"""The wordings that a replacement took out of a memory, kept so that `undo` can put them back.

A replacement is listed among the imports, and supplies the new wordings as an import would. Every supply of
an old wording moves to the table `replaced`, with the number of that step and the key of its successor.
The table is made on first need and adds to format 1, so any memory can have it.
"""

import math
import sqlite3
from typing import NamedTuple

from tmend.memory.schema import DETAILS

_UNIT = "source_key, rest_key, source, target, context, form"
_TABLES = (
    f"CREATE TABLE IF NOT EXISTS replaced (step INTEGER, successor INTEGER, {_UNIT}, {DETAILS})",
    "CREATE INDEX IF NOT EXISTS replaced_by_successor ON replaced (source_key, successor)",
    # tmend 0.2.0 would remove the new wordings, and not bring back the old.
    "CREATE TRIGGER IF NOT EXISTS keep_replaced BEFORE DELETE ON imports"
    " WHEN EXISTS (SELECT 1 FROM replaced WHERE step = old.id)"
    " BEGIN SELECT raise(ABORT, 'only a newer tmend can undo a replacement'); END",
)


class Row(NamedTuple):
    """A unit and one of its supplies, in the columns of `units` but for the id."""

    source_key: int
    rest_key: int
    source: str
    target: str
    context: str
    form: int | None
    import_id: int
    previous: int
    sequence: int
    origin: str
    created: int | None
    changed: int | None
    author: str
    properties: str | None

    @property
    def age(self) -> tuple[float, int]:
        """The oldest row has the lowest."""
        return -math.inf if self.changed is None else self.changed, self.sequence


class Replaced:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        for statement in _TABLES:
            db.execute(statement)

    def keep(self, step: int, id: int, successor: int) -> list[Row]:
        """Keep every supply of a unit, and return them."""
        details = ", ".join(f"supplies.{name}" for name in DETAILS.split(", "))
        rows = self._db.execute(
            f"SELECT {_UNIT}, {DETAILS} FROM units WHERE id = ?1"
            f" UNION SELECT {_UNIT}, {details} FROM units JOIN supplies ON unit = id WHERE id = ?1",
            (id,),
        ).fetchall()
        self._db.executemany(f"INSERT INTO replaced VALUES ({step}, {successor}{', ?' * 14})", rows)
        return list(map(Row._make, rows))

    def take(self, step: int) -> list[Row]:
        """Remove and return what a step replaced, oldest first."""
        query = f"SELECT {_UNIT}, {DETAILS} FROM replaced WHERE step = ? ORDER BY changed, sequence"
        rows = self._db.execute(query, (step,)).fetchall()
        self._db.execute("DELETE FROM replaced WHERE step = ?", (step,))
        return list(map(Row._make, rows))

    def latest_step_over(self, import_id: int) -> int | None:
        """The latest replacement that changed units of an import."""
        return self._db.execute("SELECT max(step) FROM replaced WHERE import = ?", (import_id,)).fetchone()[0]

    def forget(self, source_key: int, rest_key: int, before: float = math.inf) -> None:
        """Drop all earlier wordings of a unit that is being deleted or corrected, so that none comes back."""
        condition, values = "source_key = ? AND successor = ? AND step < ?", (source_key, rest_key, before)
        earlier = self._db.execute(f"SELECT DISTINCT rest_key, step FROM replaced WHERE {condition}", values)
        for its_key, step in earlier.fetchall():
            self.forget(source_key, its_key, step)
        self._db.execute(f"DELETE FROM replaced WHERE {condition}", values)
