"""The segments that a unit was seen after, which decide between exact matches.

A memory knows each by the key of its source. The order of a file usually shows them. Where it does not, as
for a corrected unit in an export, they travel in a property that lists the keys in hexadecimal.
"""

import re
import sqlite3
from collections.abc import Sequence

import orjson

from tmend.text.units import Unit

NOTHING = 0
"""In place of a key, for a unit that came first or alone."""

_PROPERTY = "x-tmend-previous"
_KEY = re.compile(r"\b[0-9a-f]{16}\b")

Properties = tuple[tuple[str, str], ...]


def of_units(db: sqlite3.Connection, ids: Sequence[int]) -> dict[int, list[int]]:
    """For each unit, the keys of the segments that it was seen after, or else NOTHING."""
    found: dict[int, set[int]] = {id: set() for id in ids}
    for id, *keys in db.execute(
        "SELECT units.id, units.previous, coalesce(supplies.previous, units.previous) FROM json_each(?)"
        " CROSS JOIN units ON units.id = value LEFT JOIN supplies ON unit = units.id",
        (orjson.dumps(ids).decode(),),
    ):
        found[id].update(keys)
    return {id: sorted(keys - {NOTHING}) or [NOTHING] for id, keys in found.items()}


def attached(unit: Unit, keys: Sequence[int]) -> Unit:
    listed = " ".join(key.to_bytes(8, signed=True).hex() for key in keys if key != NOTHING)
    return unit._replace(properties=(*unit.properties, (_PROPERTY, listed or "none")))


def detached(properties: Properties, implied: Sequence[int]) -> tuple[Properties, Sequence[int]]:
    """A unit's own properties, and the keys that were attached to them, or else the implied ones."""
    for name, listed in properties:
        if name == _PROPERTY:
            keys = [int.from_bytes(bytes.fromhex(key), signed=True) for key in _KEY.findall(listed)]
            return tuple(other for other in properties if other[0] != _PROPERTY), keys or [NOTHING]
    return properties, implied
