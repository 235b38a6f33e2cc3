"""What repair with no model saves over the raw match, and how far its confidence and doubts hold.

Tune on `dev`, `releases_dev` and `other_projects`; report `test` and `releases_test`. `--scale` is the share
of each set that is scored. `TMEND_SETS=weblate.en-de,en-ja` keeps the sets whose names hold one of those.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from statistics import fmean

from common import CORPORA, main, stored, table
from wheels import NEVER_TRAINED_ON, release_updates

from tmend import Memory, Pipeline, Unit, open_memory
from tmend.evaluation.savings import calibration, savings
from tmend.evaluation.segments import with_matches
from tmend.evaluation.splits import hold_out
from tmend.evaluation.systems import repaired
from tmend.evaluation.tables import ERRORS, SAVINGS, number
from tmend.evaluation.testset import read_test

LARGE = ("law.en-fr", "software.en-de", "software.en-nl", "software.en-hu")
RELEASES = CORPORA / "releases"
HELD_OUT = 500
MEASURES = SAVINGS | ERRORS
HEADER = ["Test set", "Matched", *MEASURES.values(), "Confidence error", "Edits saved by oracle"]

Row = tuple[str, list[float | None]]


def releases_dev(scale: float) -> None:
    table("Release updates, development sets (%)", HEADER, _with_mean(_releases("dev", scale)))


def releases_test(scale: float) -> None:
    table("Release updates, test sets (%)", HEADER, _with_mean(_releases("test", scale)))


def other_projects(scale: float) -> None:
    """The weights were never trained on these, though they have served to choose among designs."""

    def rows() -> Iterator[Row]:
        for update in chain.from_iterable(map(release_updates, NEVER_TRAINED_ON)):
            if _wanted(update.name):
                memory = open_memory(update.memory, "en", update.language)
                units = read_test([update.added], memory.pair).units
                yield _row(update.name, units[: round(scale * len(units))], memory)

    table("Release updates of other projects (%)", HEADER, _with_mean(rows()))


def dev(scale: float) -> None:
    table("Development sets (%)", HEADER, map(_cells, _large([(corpus, "dev") for corpus in LARGE], scale)))


def test(scale: float) -> None:
    sets = [(LARGE[0], "new"), *((corpus, "test") for corpus in LARGE)]
    table("Test sets (%)", HEADER, map(_cells, _large(sets, scale)))


def tagged(scale: float) -> None:
    table("Text with inline tags, held out (%)", HEADER, map(_cells, _held_out("tagged", scale)))


def small(scale: float) -> None:
    table("Small memories, held out (%)", HEADER, map(_cells, _held_out("dgt", scale)))


def _releases(part: str, scale: float) -> Iterator[Row]:
    for path in sorted(RELEASES.glob("*.memory.tsv.xz")):
        if _wanted(name := path.name.removesuffix(".memory.tsv.xz")):
            memory = open_memory(path, *name.partition(".")[2].split("-"))
            units = read_test([RELEASES / f"{name}.{part}.tsv.xz"], memory.pair).units
            yield _row(name, units[: round(scale * len(units))], memory)


def _large(sets: list[tuple[str, str]], scale: float) -> Iterator[Row]:
    for corpus, part in sets:
        if _wanted(corpus):
            memory = Memory(stored(corpus))
            units = read_test([CORPORA / f"{corpus}.{part}.tsv"], memory.pair).units
            yield _row(f"{corpus}.{part}", units[: round(scale * len(units))], memory)


def _held_out(corpus: str, scale: float) -> Iterator[Row]:
    for path in sorted(CORPORA.glob(f"{corpus}.*.tsv.xz")):
        if _wanted(path.name):
            with hold_out([open_memory(path)], round(scale * HELD_OUT)) as (units, rest):
                yield _row(path.name.removesuffix(".tsv.xz"), units, rest)


def _wanted(name: str) -> bool:
    return any(part in name for part in os.environ.get("TMEND_SETS", "").split(","))


def _row(name: str, units: Sequence[Unit], memory: Memory) -> Row:
    segments, pipeline = with_matches(units, [memory]), Pipeline([memory])
    proposals, best = (repaired(pipeline, how).run(segments).proposals for how in ("ranker", "oracle"))
    matched = 100 * sum(segment.match is not None for segment in segments) / len(segments)
    saved = savings(segments, proposals)._asdict()
    error, bound = calibration(segments, proposals).error, savings(segments, best).edits_saved
    return name, [matched, *(saved[key] for key in MEASURES), error, bound]


def _cells(row: Row) -> list[str]:
    name, figures = row
    return [name, *map(number, figures)]


def _with_mean(rows: Iterable[Row]) -> Iterator[list[str]]:
    seen = []
    for row in rows:
        seen.append(row[1])
        yield _cells(row)
    columns = ([figure for figure in column if figure is not None] for column in zip(*seen, strict=True))
    yield _cells((f"Mean of {len(seen)}", [fmean(column) if column else None for column in columns]))


if __name__ == "__main__":
    main(__doc__, releases_dev, releases_test, other_projects, dev, test, tagged, small)
