"""Human evaluation: the items that the rating page shows, and the means of what it saved."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import orjson

from tmend.base.errors import TmendError
from tmend.base.files import atomic_write
from tmend.base.progress import log
from tmend.text.codes import display
from tmend.text.languages import Pair
from tmend.text.proposals import Proposal


class Rating(NamedTuple):
    system: str
    rating: int
    source: str | None
    target: str | None


def write_items(path: Path, proposals: Mapping[str, Sequence[Proposal]], pair: Pair) -> None:
    """A JSON line `{"source", "outputs": {system: text}, "languages"}` for each segment with any output."""
    with atomic_write(path) as file:
        for row in zip(*proposals.values(), strict=True):
            outputs = {
                name: display(one.target) for name, one in zip(proposals, row, strict=True) if one.target
            }
            if outputs:
                item = {"source": display(row[0].source), "outputs": outputs, "languages": list(pair)}
                file.write(orjson.dumps(item) + b"\n")


def json_lines(path: Path) -> list[bytes]:
    """A file's lines, without the byte-order mark that an editor may have added."""
    return path.read_bytes().removeprefix("\ufeff".encode()).splitlines()


def read_ratings(path: Path, sources: Iterable[str]) -> list[Rating]:
    """A file's ratings of these sources. Those of any other test set are left out."""
    ratings = []
    for number, line in enumerate(json_lines(path), 1):
        try:
            record = orjson.loads(line) if line.strip() else None
        except orjson.JSONDecodeError as error:
            raise TmendError(f"{path}, line {number}: not JSON: {error.msg}") from error
        match record:
            case {"system": str(system), "rating": 1 | 2 | 3 | 4 | 5 as rating, **rest}:
                source, target = (str(rest[key]) if key in rest else None for key in ("source", "target"))
                ratings.append(Rating(system, rating, source, target))
            case _ if line.strip():
                raise TmendError(f"{path}, line {number}: needs a system and a rating from 1 to 5")
    if not ratings:
        raise TmendError(f"{path}: has no ratings")
    tested = {None, *map(display, sources)}
    ours = [rating for rating in ratings if rating.source in tested]
    if not ours:
        raise TmendError(f"{path}: rates another test set; none of its sources is in this one")
    if others := len(ratings) - len(ours):
        log.warning("%s: left out %d ratings of sources that are not in this test set", path, others)
    return ours


def mean_ratings(ratings: Iterable[Rating]) -> dict[str, dict[str, float]]:
    """Each system's mean and number of ratings."""
    given = defaultdict(list)
    for rating in ratings:
        given[rating.system].append(rating.rating)
    return {system: {"mean": fmean(values), "ratings": len(values)} for system, values in given.items()}


def of_other_wording(ratings: Iterable[Rating], proposals: Mapping[str, Sequence[Proposal]]) -> int:
    """How many ratings are of a text that their system did not write this time."""
    written = {
        (name, display(one.source), display(one.target or ""))
        for name in proposals
        for one in proposals[name]
    }
    return sum(
        (one.system, one.source, one.target) not in written
        for one in ratings
        if one.system in proposals and one.source and one.target
    )
