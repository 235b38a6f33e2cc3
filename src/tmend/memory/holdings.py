"""What one `--memory` path holds: stored memories and files, each with its languages."""

import re
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from tmend.base.errors import TmendError
from tmend.base.files import atomic_write, cache_folder, is_database
from tmend.formats import hints
from tmend.formats.inputs import Input
from tmend.formats.reading import Reader
from tmend.formats.sides import Sides
from tmend.formats.survey import Languages, survey
from tmend.memory.importing import digest, state_of
from tmend.memory.store import Store
from tmend.text.languages import Pair, closest, parse, same_language, same_variety


class Holding(NamedTuple):
    path: Path
    file: Input | None
    """None for a stored memory."""
    languages: list[Languages]
    """Empty for a file that names no pair."""
    fault: str = ""
    """Why its languages could not be read."""

    def targets_for(self, pair: Pair) -> list[str]:
        """The target languages with which it can serve a pair. A stored memory is never turned round."""
        return [
            tag
            for part in self.languages
            if self.file
            or (same_language(part.source or "", pair.source) and same_variety(part.targets[0], pair.target))
            for tag in part.targets_for(pair)
        ]


def holdings_at(path: Path, source: str | None, target: str | None) -> list[Holding]:
    """The stored memories first. The wanted languages help to read a table's headings."""
    if is_database(path) or not path.exists():
        return [_stored(path)]
    stored = []
    for found in sorted(path.rglob("*")) if path.is_dir() else ():
        if not any(part[0] == "." for part in found.relative_to(path).parts) and is_database(found):
            try:
                stored.append(_stored(found))
            except TmendError as error:  # perhaps another program's database
                stored.append(Holding(found, None, [], str(error)))
    return stored + _files(path, source, target)


def _stored(path: Path) -> Holding:
    with closing(Store(path)) as store:
        return Holding(path, None, [Languages(store.pair.source, [store.pair.target], [])])


def _files(path: Path, source: str | None, target: str | None) -> list[Holding]:
    """What was found in each file is kept in the user's cache, so an unchanged file is not read again."""
    notes = cache_folder("imported") / f"{digest(path.resolve(), source, target, hints.current())}.languages"
    known, found = {}, {}
    with suppress(OSError, ValueError):
        known = orjson.loads(notes.read_bytes())
    holdings = []
    for file in Reader([path], Sides(source)).files:
        name = Path(file.name)
        state = digest(name.resolve(), state_of([name]))
        try:
            found[state] = known[state] if state in known else survey(file, source, target)
        except TmendError as error:
            holdings.append(Holding(name, file, [], str(error)))
        else:
            holdings.append(Holding(name, file, [Languages(*part) for part in found[state]]))
    if found.keys() != known.keys():
        with suppress(OSError), atomic_write(notes) as output:
            output.write(orjson.dumps(found, tuple))
    return holdings


def serving(holdings: list[Holding], pair: Pair) -> list[Holding]:
    """Those that have units for a pair.

    A region and its language at large usually go together. But where `pt/app.po` stands beside
    `pt_BR/app.po`, their owner keeps them apart, so only the closer of such twins serves.
    """
    label = re.compile(rf"(?<![a-z]){parse(pair.target).language}(?:[-_@][a-z0-9]+)*(?![a-z])", re.IGNORECASE)
    offers = [(holding, label.sub("", str(holding.path)), holding.targets_for(pair)) for holding in holdings]
    twins: defaultdict[str, list[str]] = defaultdict(list)
    for _, place, tags in offers:
        twins[place] += tags
    return [
        holding
        for holding, place, tags in offers
        if set(tags).intersection(closest(pair.target, twins[place], same_variety))
    ]
