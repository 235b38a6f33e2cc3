"""Which template belongs to which catalog."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from tmend.formats.kinds import MODULES
from tmend.formats.labels import around_label, label_in_path


class Template(NamedTuple):
    path: Path
    named: bool
    """Whether the user named it. One that was only found in the tree is merged only if it is newer."""


class Place(NamedTuple):
    """Where a catalog lies, apart from its language."""

    root: Path
    """The folder that holds all the languages."""
    template: PurePath
    """How the path of its template must end. It is empty if the catalog is named by its language alone."""
    suffix: str
    """That of its template."""


def place_of(path: Path, language: str) -> Place:
    """`locale/de/LC_MESSAGES/guide/intro.po` gives `locale` and `guide/intro.pot`.

    `po/app.de.po` gives `po` and `app.pot`, and `po/de.po` gives `po` alone.
    """
    folder = path.parent.resolve()
    whole, suffix = str(folder / path.name), ".pot" if path.suffix.lower() == ".po" else path.suffix
    label = label_in_path(whole, language)
    before, after = around_label(whole, label) if label else ("", path.suffix)
    if after == path.suffix:
        domain = path.stem.removesuffix(label).rstrip(".")
        return Place(folder, PurePath(domain + suffix if domain else ""), suffix)
    inner = [name for name in PurePath(after[1:]).parts if name != "LC_MESSAGES"]
    return Place(Path(before), PurePath(*inner).with_suffix(suffix), suffix)


def xliff_templates(paths: Sequence[Path], places: Sequence[Place]) -> list[Path]:
    """The named XLIFF files that others translate, as `messages.de.xlf` does `messages.xlf`.

    An XLIFF file has no date by which to tell that it is newer, so it is a template only if it is named.
    """
    wanted = {place.template.name for place in places}
    named = (path for path in paths if MODULES.get(path.suffix.lower()) == "xliff")
    return [path for path in named if path.name in wanted and not label_in_path(str(path))]


def choose_templates(places: Sequence[Place], templates: Sequence[Template]) -> list[Template | None]:
    """A template serves the catalogs in whose root it lies. A named one that lies in none may serve any."""
    roots = {place.root for place in places}
    paths = {each: each.path.parent.resolve() / each.path.name for each in templates}
    homes = {each: roots.intersection(path.parents) for each, path in paths.items()}
    chosen: dict[Place, Template | None] = {}
    for place in set(places):
        near = [each for each in paths if place.root in homes[each] or (each.named and not homes[each])]
        chosen[place] = _choose(place, {each: paths[each] for each in near})
    return [chosen[place] for place in places]


def _choose(place: Place, paths: dict[Template, Path]) -> Template | None:
    """A named template wins, and then the one that is least deep."""
    ending = place.template.parts
    if ending:
        fitting = [each for each, path in paths.items() if path.parts[-len(ending) :] == ending]
        return max(fitting, key=lambda each: (each.named, -len(paths[each].parts)), default=None)
    of_its_kind = [each for each, path in paths.items() if path.suffix == place.suffix]
    fitting = [each for each in of_its_kind if each.named]
    fitting = fitting or [each for each in of_its_kind if paths[each].parent == place.root]
    return fitting[0] if len(fitting) == 1 else None
