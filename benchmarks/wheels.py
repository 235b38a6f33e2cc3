"""Real release updates, from the catalogs in projects' wheels. Each wheel is downloaded from PyPI once.

The memory is an old release's translations, and the text is what a later release added.
"""

import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from common import SCRATCH, run, write_lines

from tmend.formats.catalogs import read_po
from tmend.formats.inputs import Input

LEAST_OLD, LEAST_NEW = 600, 150  # units of a language that is kept up


class Project(NamedTuple):
    name: str
    old: str
    new: str


FOR_TRAINING = (
    Project("wagtail", "2.5.1", "6.4"),
    Project("indico", "3.0", "3.3.8"),
    Project("django-oscar", "1.1.1", "3.2.2"),
)
NEVER_TRAINED_ON = (Project("spyder", "4.1.3", "6.0.1"), Project("horizon", "14.0.0", "25.2.0"))


class ReleaseUpdate(NamedTuple):
    """Two tables of English strings and their translations."""

    name: str
    language: str
    memory: Path
    added: Path


def unpacked(project: str, version: str) -> Path:
    """A folder with the catalogs and templates of a release."""
    folder = SCRATCH / f"{project}-{version}"
    if not (folder / "catalogs").is_dir():
        options = "--quiet", "--no-deps", "--ignore-requires-python", "--only-binary", ":all:"
        run(sys.executable, "-m", "pip", "download", *options, "--dest", folder, f"{project}=={version}")
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            names = [name for name in wheel.namelist() if name.endswith((".po", ".pot"))]
            wheel.extractall(folder / "catalogs", names)
    return folder / "catalogs"


def release_updates(project: Project) -> Iterator[ReleaseUpdate]:
    old, new = (_translations(unpacked(project.name, version)) for version in (project.old, project.new))
    known = set().union(*old.values())
    for language in sorted(old.keys() & new.keys()):
        added = {source: target for source, target in new[language].items() if source not in known}
        if len(old[language]) >= LEAST_OLD and len(added) >= LEAST_NEW and not language.startswith("en"):
            name = f"{project.name}.en-{language}"
            tables = _table(f"{name}.memory.tsv", old[language]), _table(f"{name}.added.tsv", added)
            yield ReleaseUpdate(name, language, *tables)


def _translations(folder: Path) -> dict[str, dict[str, str]]:
    """By language, the reviewed translation of each string that has one line and no plural."""
    found: dict[str, dict[str, str]] = {}
    for path in sorted(folder.glob("**/LC_MESSAGES/*.po")):
        for entry in read_po(Input.of(path)).entries:
            source, target = entry.source.strip(), entry.targets[0].strip()
            if target and not entry.fuzzy and entry.plural is None and not {"\n", "\t"} & {*source, *target}:
                found.setdefault(path.parent.parent.name, {})[source] = target
    return found


def _table(name: str, translations: dict[str, str]) -> Path:
    path = SCRATCH / name
    return path if path.exists() else write_lines(name, map("\t".join, translations.items()))
