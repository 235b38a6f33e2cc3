"""Parts of a memory. Each is stored on its own, so nothing derived from the whole can reach it."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tmend.base.errors import TmendError
from tmend.base.progress import task
from tmend.evaluation.testset import too_long
from tmend.memory.memory import Memory
from tmend.text.codes import plain
from tmend.text.units import Unit

_IGNORED = re.compile(r"[\s&_~]")


@contextmanager
def temporary_memory(like: Memory, units: Iterable[Unit] = ()) -> Iterator[Memory]:
    with TemporaryDirectory(prefix="tmend-", ignore_cleanup_errors=True) as folder:
        memory = Memory.create(Path(folder, "part.tmend"), *like.pair, pretokenized=like.pretokenized)
        with closing(memory.store):
            with task("Copying part of the memory"):
                memory.add_units("part", units)
            yield memory


@contextmanager
def hold_out(memories: Sequence[Memory], count: int, seed: int = 0) -> Iterator[tuple[list[Unit], Memory]]:
    """Yield `count` units with distinct sources, and a memory of the rest with no perfect match for them."""
    last = {_folded(unit): place for place, unit in enumerate(_units(memories)) if not too_long(*unit[:2])}
    if count >= len(last):
        names = ", ".join(str(memory.path) for memory in memories)
        raise TmendError(f"{names}: holding out {count:,} of {len(last):,} distinct sources leaves no memory")
    drawn = dict(random.Random(seed).sample(list(last.items()), count))
    places = set(drawn.values())
    test = [unit for place, unit in enumerate(_units(memories)) if place in places]
    rest = (unit for unit in _units(memories) if _folded(unit) not in drawn)
    with temporary_memory(memories[0], rest) as memory:
        yield test, memory


def subset(memories: Sequence[Memory], share: float, seed: int = 0) -> Iterator[Unit]:
    """About that share of the units, at random. With one seed, each subset holds all the smaller ones."""
    chance = random.Random(seed)
    return (unit for unit in _units(memories) if chance.random() < share)


def _units(memories: Sequence[Memory]) -> Iterator[Unit]:
    for memory in memories:
        yield from memory.store.units()


def _folded(unit: Unit) -> str:
    """One key for sources that differ only in case, spacing, codes or accelerator marks."""
    return _IGNORED.sub("", plain(unit.source)).casefold()
