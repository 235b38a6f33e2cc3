"""The whole `augment` process, format 3 at 0.5, beside RapidFuzz: on the law memory, and up to a million."""

import math
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import TMEND, lines, main, run, sources, stored, table
from search import LAW, EveryPair, sample

from tmend.memory.store import Store
from tmend.neural.inputs import BREAK, Recipe, build_input

HEADER = (
    "Units",
    "Seconds",
    "Peak MB",
    "Units/s",
    "RapidFuzz, on the sample",
    "times",
    "Same lines in the sample",
)


def _measure(memory: Path, checked: float) -> tuple[object, ...]:
    units = list(Store(memory).units())
    rows = random.Random(0).sample(range(len(units)), max(int(checked), 10))
    with tempfile.TemporaryDirectory() as folder:
        whole = run(TMEND, "augment", "--memory", memory, "-o", folder, "--format", 3, "--mode", "unified")
        written = _last_lines(Path(folder) / "train.src", set(rows))
    texts = [unit.source for unit in units]
    peer, matches, _ = EveryPair(texts, [texts[row] for row in rows]).search(3, perfect=False)
    same = sum(
        written[row].split() == build_input(Recipe(3), texts[row], [units[at].target for at in best]).split()
        for row, best in zip(rows, matches, strict=True)
    )
    speed = len(units) / whole.seconds
    return len(units), *whole, speed, peer, speed / peer, f"{same} of {len(rows)}"


def _last_lines(path: Path, rows: set[int]) -> dict[int, str]:
    """A unified file has each unit's bare source, and then its augmented one if it has a match."""
    found, row = {}, -1
    with path.open(encoding="utf-8") as file:
        for line in file:
            row += BREAK not in line
            if row in rows:
                found[row] = line
    return found


def law(scale: float) -> None:
    table("Augmenting the law memory", HEADER, [_measure(stored(LAW), 1000 * scale)])


def million(scale: float) -> None:
    """Most of this text has no translation, so each segment stands in for its own."""
    texts = sorted({*sources(f"{LAW}.memory.tsv.xz"), *lines("law-more.en.txt.xz")})
    measured = []

    def rows() -> Iterator[tuple[object, ...]]:
        for size in (int(size * scale) for size in (100_000, 300_000, 1_000_000)):
            pairs = (f"{text}\t{text}" for text in sample(texts, size))
            measured.append(_measure(stored(f"law{size}.en-fr", pairs), 400 * scale))
            yield measured[-1]

    table("Growth", HEADER, rows())
    (fewer, sooner, *_), (units, seconds, *_) = measured[-2:]
    power = math.log(seconds / sooner, units / fewer)
    estimate = seconds * (2_400_000 / units) ** power
    print(f"\nTime grows as size to the power {power:.2f}. An estimate for 2.4 million: {estimate:.0f} s.")


if __name__ == "__main__":
    main(__doc__, law, million)
