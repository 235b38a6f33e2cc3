"""Write units to a file in the format that its name asks for."""

from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

from tmend.base.files import atomic_write
from tmend.formats.inputs import Input
from tmend.formats.sides import language
from tmend.formats.tmx import labels_in
from tmend.text.languages import Pair, same_language, same_variety
from tmend.text.units import Unit

_WRITERS = {".tmx": ("tmx", "write"), ".tsv": ("tables", "write_tsv"), ".csv": ("tables", "write_csv")}


def export_units(units: Iterable[Unit], pair: Pair, path: Path) -> Counter[str]:
    """Returns what the format made it change, with the number of units for each kind of change."""
    named = Input.of(path, b"")
    if named.suffix not in _WRITERS:
        raise named.error(f"the name must end in one of {', '.join(_WRITERS)}, to choose the format")
    if named.suffix == ".tmx" and path.is_file():
        _refuse_other_languages(Input.of(path), pair)
    module, function = _WRITERS[named.suffix]
    write = getattr(import_module(f"tmend.formats.{module}"), function)
    changes: Counter[str] = Counter()
    with (
        atomic_write(path) as file,
        import_module(named.compression).open(file, "wb")
        if named.compression
        else nullcontext(file) as output,
    ):
        for text in write(units, pair, changes):
            output.write(text.encode())
    return +changes


def _refuse_other_languages(file: Input, pair: Pair) -> None:
    """An export may take the place of an earlier one, but not of a memory in other languages."""
    tags = filter(None, map(language, labels_in(file)[1]))
    others = [
        tag for tag in tags if not same_language(tag, pair.source) and not same_variety(tag, pair.target)
    ]
    if others:
        raise file.error(f"has units in {', '.join(others)}, which the export would erase; name another file")
