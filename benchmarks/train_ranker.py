"""Remake the ranker's weights, src/tmend/selection/ranker.weights, after a change to how repair works.

The exercises are the memories' own units, hidden; the development sets; and the release updates of some
projects on PyPI. No `test` or `new` set is read.
With `--blind` the release sets' `dev` parts are left out too, so that they can judge the change.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from common import CORPORA, lines, stored
from wheels import FOR_TRAINING, release_updates

from tmend import Memory, Unit, open_memory
from tmend.base import arrays, progress
from tmend.evaluation.testset import read_test
from tmend.memory.library import Library
from tmend.selection.adjusting import WEIGHTS
from tmend.selection.costs import Stakes
from tmend.selection.exercises import Exercise, exercises_of, left_out
from tmend.selection.ranker import rules_alone
from tmend.selection.training import Effort, train

STAKES = Stakes(omitted_letter=0.15, being_worse=6, fault=0.55)
EFFORT = Effort(operator=4, hypothesis=5, final=5, confidence=4, rate=0.003, stakes=STAKES)
LARGE = ("law.en-fr", "software.en-de")
HIDDEN_SHARES = 0.25, 0.5  # new text has more unseen words than a unit that is left out alone
TINY_SIZES = 1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 30, 80  # units of memories that have just been started
SOFTWARE = ("software.en-de", "software.en-nl", "software.en-hu")
PROJECTS, PROJECT_UNITS = 5, 3000
DEV_REPEATS = 2
FIRST_ROUND_EVERY = 5


def of_memory(
    memory: Memory, units: int, share: float = HIDDEN_SHARES[0], seed: int = 0
) -> Iterator[Exercise]:
    library = Library.of([memory])
    ids = np.random.default_rng(seed).permutation(library.shelves[0].lexicon.view.layers[0].rows.ids)
    return left_out(library, ids[:units].tolist(), share)


def of_dev_set(memory: Memory, path: Path) -> Iterator[Exercise]:
    units = read_test([path], memory.pair).units
    return exercises_of(
        Library.of([memory]), [unit.source for unit in units], [unit.target for unit in units]
    )


def of_tiny_memory(memory: Memory, size: int, folder: str) -> Iterator[Exercise]:
    """A memory aligned from a few units knows far less than a large one with most of its units hidden."""
    units = [Unit(unit.source, unit.target) for unit in memory.store.all_wordings()]
    random.Random(f"{memory.pair} {size}").shuffle(units)
    tiny = Memory.create(Path(folder) / f"{memory.path.name}-{size}", *memory.pair)
    tiny.add_units("sample", units[:size])
    found = tiny.match([unit.source for unit in units[size:]], 1)
    matched = [unit for unit, matches in zip(units[size:], found, strict=True) if matches]
    return exercises_of(
        Library.of([tiny]), [unit.source for unit in matched], [unit.target for unit in matched]
    )


def of_projects(corpus: str, count: int, folder: str) -> Iterator[Exercise]:
    """Stretches of a large memory of many projects, each as a small memory of its own."""
    units = [Unit(*line.split("\t")) for line in lines(f"{corpus}.memory.tsv.xz")]
    for start in np.linspace(0, len(units) - PROJECT_UNITS, count, dtype=int).tolist():
        memory = Memory.create(Path(folder) / f"{corpus}-{start}", *corpus.partition(".")[2].split("-"))
        memory.add_units("project", units[start : start + PROJECT_UNITS])
        yield from of_memory(memory, PROJECT_UNITS // 3)


def exercises(options: argparse.Namespace, folder: str) -> Iterator[Exercise]:
    for path in sorted((CORPORA / "releases").glob("*.memory.tsv.xz")):
        name = path.name.removesuffix(".memory.tsv.xz")
        memory = open_memory(path, *name.partition(".")[2].split("-"))
        for seed, share in enumerate(HIDDEN_SHARES):
            yield from of_memory(memory, options.units, share, seed)
        for size in TINY_SIZES:
            yield from of_tiny_memory(memory, size, folder)
        for _ in range(0 if options.blind else DEV_REPEATS):
            yield from of_dev_set(memory, path.with_name(f"{name}.dev.tsv.xz"))
    for update in chain.from_iterable(map(release_updates, FOR_TRAINING)):
        yield from of_dev_set(open_memory(update.memory, "en", update.language), update.added)
    for path in sorted(CORPORA.glob("dgt.*.tsv.xz")):
        yield from of_memory(open_memory(path), options.units // 10)
    for corpus in SOFTWARE:
        yield from of_projects(corpus, PROJECTS, folder)
    for corpus in () if options.small else LARGE:
        yield from of_memory(Memory(stored(corpus)), options.units // 2, 0.03)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=3000, help="the most that are taken from one memory")
    parser.add_argument("--blind", action="store_true")
    parser.add_argument(
        "--small", action="store_true", help="leave out the large memories, for a quick trial"
    )
    options = parser.parse_args()
    progress.show()
    with tempfile.TemporaryDirectory() as folder:
        every = list(exercises(options, folder))
        ranker = rules_alone()
        for some in every[::FIRST_ROUND_EVERY], every:  # the first ranker makes the second one's hypotheses
            with progress.task("Training", len(some)) as advance:
                ranker = train(ranker, some, EFFORT, advance)
        arrays.save(WEIGHTS, ranker, "ranker")


if __name__ == "__main__":
    main()
