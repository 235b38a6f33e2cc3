"""The guard that keeps a command's output from destroying its user's files."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tmend.base.errors import TmendError
from tmend.base.files import refuse_database

_STANDARD_INPUT = Path("-")
_RESOURCES = {".tbx": "a glossary", ".tmx": "a translation memory"}
_ADVICE = "name another file for the output"


def check_output(
    output: Path, inputs: Iterable[Path | None], in_place: Path | None = None, writes_tmx: bool = False
) -> None:
    """Refuse an output whose writing would lose something. Call it before any slow work.

    `inputs` are all the files and folders that the command reads, and its other outputs. `in_place` is a
    document that the output holds whole, and so may replace. Links are followed.
    """
    if not output.parent.is_dir():
        raise TmendError(f"{output}: there is no folder {output.parent}")
    if output.is_dir():
        raise TmendError(f"{output}: is a folder; name a file for the output")
    if output.exists() and not output.is_file():  # a pipe or a device holds nothing to lose
        return
    refuse_database(output)
    if output.exists() and not os.access(output, os.W_OK):
        raise TmendError(f"{output}: is write-protected; {_ADVICE}")
    if in_place and _same_file(output, in_place):
        return
    for used in filter(None, inputs):
        if _same_file(output, used):
            raise TmendError(f"{output}: is one of the inputs; {_ADVICE}")
        if output.exists() and any(_same_file(output, file) for file in _files_under(used)):
            raise TmendError(f"{output}: is in the folder {used}, which is one of the inputs; {_ADVICE}")
    suffix = output.resolve().suffix.lower()
    if output.exists() and suffix in _RESOURCES and not (writes_tmx and suffix == ".tmx"):
        raise TmendError(f"{output}: is {_RESOURCES[suffix]}; {_ADVICE}")


def _files_under(folder: Path) -> Iterator[Path]:
    if folder.is_dir():
        yield from folder.rglob("*")


def _same_file(output: Path, used: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(output.stat(), os.fstat(0) if used == _STANDARD_INPUT else used.stat())
    return os.path.realpath(output) == os.path.realpath(used)
