"""64-bit keys, and a table from keys to counts that is nothing but two arrays."""

from typing import NamedTuple

import numpy as np

from tmend.base.kernels import kernel, prefetch, step, tight


class Table(NamedTuple):
    """Open addressing. A key of 0 marks a free slot, and one slot is always free."""

    keys: np.ndarray  # uint64
    values: np.ndarray  # int32


@tight
def chain(key: np.uint64, part: np.uint64) -> np.uint64:
    """The key of a sequence, from the key of its beginning and its next part."""
    mixed = (np.uint64(key) ^ np.uint64(0x9E3779B97F4A7C15)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = ((mixed ^ (mixed >> np.uint64(29))) + np.uint64(part)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(32))


@tight
def _first_slot(table: Table, key: np.uint64) -> int:
    return int(np.int64(((key >> np.uint64(32)) * np.uint64(len(table.keys))) >> np.uint64(32)))


@tight
def slot_of(table: Table, key: np.uint64) -> int:
    """The slot that holds the key, or the free one where it belongs."""
    slot = _first_slot(table, key)
    while table.keys[slot] != key and table.keys[slot] != 0:
        slot = slot + 1 if slot + 1 < len(table.keys) else 0
    return slot


@tight
def fetch_ahead(table: Table, key: np.uint64) -> None:
    """In a large table, waiting for the slots of several keys at once is much quicker than in turn."""
    prefetch(table.keys, _first_slot(table, key))
    prefetch(table.values, _first_slot(table, key))


@tight
def value_of(table: Table, key: np.uint64) -> int:
    """The key's value, or 0."""
    slot = slot_of(table, key)
    return table.values[slot] if table.keys[slot] else 0


@step
def empty_table(room: int) -> Table:
    """A table for up to so many keys."""
    return Table(np.zeros(room * 3 // 2 + 1, np.uint64), np.zeros(room * 3 // 2 + 1, np.int32))


@kernel
def _fill(table: Table, keys: np.ndarray, values: np.ndarray) -> None:
    for n in range(len(keys)):
        slot = slot_of(table, keys[n])
        table.keys[slot] = keys[n]
        table.values[slot] += values[n]


def scrambled(numbers: np.ndarray) -> np.ndarray:
    """Distinct 64-bit integers as distinct keys whose top bits vary, since a table goes by those."""
    return numbers.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)


def make_table(keys: np.ndarray, values: np.ndarray) -> Table:
    """The values of a key that comes more than once are added up."""
    size = len(keys) * 3 // 2 + 1 if values.any() else 1
    table = Table(np.zeros(size, np.uint64), np.zeros(size, np.int32))
    _fill(table, keys[: size - 1], values.astype(np.int32))
    return table


@kernel
def look_up(table: Table, keys: np.ndarray) -> np.ndarray:
    values = np.empty(len(keys), np.int32)
    for n in range(len(keys)):
        values[n] = value_of(table, keys[n])
    return values


@kernel
def group(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place of the first of each distinct key, and each key's number among those. No key may be 0."""
    seen, used = empty_table(len(keys)), 0
    firsts, numbers = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    for at in range(len(keys)):
        slot = slot_of(seen, keys[at])
        if not seen.keys[slot]:
            seen.keys[slot], seen.values[slot], firsts[used] = keys[at], used, at
            used += 1
        numbers[at] = seen.values[slot]
    return firsts[:used], numbers


def number(keys: np.ndarray) -> tuple[Table, np.ndarray]:
    """Number the distinct keys from 1, commonest first. Returns the table, and each key's number."""
    distinct, counts = np.unique(keys, return_counts=True)
    table = make_table(distinct[np.argsort(-counts, kind="stable")], np.arange(1, len(distinct) + 1))
    return table, look_up(table, keys)
