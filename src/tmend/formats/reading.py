"""The reviewed units of any files, folders and archives, in one language pair."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from tmend.base.errors import TmendError
from tmend.formats import plain, tables
from tmend.formats.apps.layouts import FORMATS, format_of
from tmend.formats.apps.opening import AppImport
from tmend.formats.inputs import ARCHIVES, Input, files_at
from tmend.formats.kinds import MODULES, module_for
from tmend.formats.sides import EMPTY, FOREIGN, Sides
from tmend.formats.tables import read_rows
from tmend.text.languages import Pair
from tmend.text.units import Unit

__all__ = ["Reader", "read_rows", "read_units"]

_SUFFIXES = {*MODULES, *FORMATS}


class Reader:
    """Iterate over it for the units. `skipped` then counts, by reason, those that were left out."""

    def __init__(self, paths: Iterable[Path | str | Input], sides: Sides) -> None:
        given = [path if isinstance(path, Input) else Path(path) for path in paths]
        self.paths = [Path(path.name) if isinstance(path, Input) else path for path in given]
        self.sides = sides
        named = [path for path in given if isinstance(path, Input) or not path.is_dir()]
        inputs = {path: path if isinstance(path, Input) else Input.of(path) for path in named}
        self._apps = AppImport([file for file in inputs.values() if file.suffix in FORMATS], sides)
        self.files = [
            file for path in given for file in ([inputs[path]] if path in inputs else self._under(path))
        ]
        self.skipped: Counter[str] = Counter()
        self._read = 0

    def _under(self, path: Path | Input) -> list[Input]:
        folder = Path(path.name) if isinstance(path, Input) else path
        found = files_at(folder, _SUFFIXES)
        return [file for file in found if file.suffix not in FORMATS or self._apps.wants(file, folder)]

    @property
    def pair(self) -> Pair:
        """The pair that was asked for, or else the one that the first file names."""
        sides = self.sides
        if not (sides.source and sides.target):
            for _, found in self._opened([file.quiet() for file in self.files]):
                next(found, None)
                if sides.source and sides.target:
                    break
            else:
                raise TmendError(f"{self._names}: names no language pair; give it with --from and --to")
        return Pair(sides.source, sides.target)

    @property
    def watched(self) -> list[Path]:
        """The files on disk that the units come from."""
        others = (path for file in self.files if file.suffix in FORMATS for path in self._apps.watched(file))
        return [*(Path(file.name) for file in self.files), *others]

    @property
    def _names(self) -> str:
        return ", ".join(map(str, self.paths))

    def __iter__(self) -> Iterator[Unit]:
        return chain.from_iterable(units for _, units in self.by_file())

    def by_file(
        self, advance: Callable[[float], None] = lambda _: None
    ) -> Iterator[tuple[str, Iterator[Unit]]]:
        """Each file's name and units. An archive counts as one file, and so does an aligned pair."""
        self.skipped, self._read = Counter(), 0
        languages: tuple[str, ...] = ()
        with suppress(TmendError):  # reading the files says it better
            languages = self.pair
        files = [replace(file, advance=advance, languages=languages) for file in self.files]
        for name, found in self._opened(files):
            yield name, self._kept(found)
        if self.skipped[FOREIGN] and not self._read:
            seen = ", ".join(self.sides.seen)
            raise TmendError(f"{self._names}: has no unit for {self.pair}; its languages are {seen}")

    def _kept(self, found: Iterator[Unit | str]) -> Iterator[Unit]:
        for unit in found:
            if isinstance(unit, str):
                self.skipped[unit] += 1
            elif unit[0] and unit[1] and not unit[0].isspace() and not unit[1].isspace():
                self._read += 1
                yield unit
            else:
                self.skipped[EMPTY] += 1

    def _opened(self, files: list[Input]) -> Iterator[tuple[str, Iterator[Unit | str]]]:
        if not files:
            raise TmendError(f"{self._names}: holds no file of a format that tmend reads")
        texts = [file for file in files if file.suffix not in ARCHIVES and not module_for(file)]
        aligned = [file for file in texts if not _tabbed(file)]
        if len(texts) == 2 and aligned:
            aligned = texts
        elif len(aligned) % 2:
            raise aligned[-1].error("is neither a table with tabs nor one of two line-aligned files")
        partners = dict(zip(aligned[::2], aligned[1::2], strict=True))
        for file in files:
            if file in partners:
                yield (
                    f"{file.name} + {partners[file].origin}",
                    plain.read_aligned(file, partners[file], self.sides),
                )
            elif file not in aligned:
                yield file.name, self._units(file, self._apps)

    def _units(self, file: Input, apps: AppImport) -> Iterator[Unit | str]:
        if file.suffix not in ARCHIVES:
            return apps.read(file) if format_of(file) else (module_for(file) or tables).read(file, self.sides)
        everything = list(file.quiet().members())
        if not any(map(_is_memory, file.quiet().members(_SUFFIXES))):
            raise file.error("holds no file of a format that tmend reads")
        inside = AppImport((), self.sides, everything)
        members = filter(_is_memory, file.members(_SUFFIXES))
        return chain.from_iterable(self._units(member, inside) for member in members)


def _is_memory(file: Input) -> bool:
    return file.suffix in MODULES or bool(format_of(file))


def _tabbed(file: Input) -> bool:
    """Whether most of a text file's first lines have a tab, which makes it a table."""
    lines = [line for line in islice(file.quiet().lines(), 50) if line.strip()]
    return 2 * sum("\t" in line for line in lines) > len(lines)


def read_units(
    paths: Iterable[Path | str] | Path | str, source: str | None = None, target: str | None = None
) -> Reader:
    return Reader([paths] if isinstance(paths, Path | str) else paths, Sides(source, target))
