"""Which languages a file has, found with as little reading as its format allows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple, NoReturn

from tmend.formats import tables, tmx
from tmend.formats.apps.layouts import format_of
from tmend.formats.apps.opening import AppImport
from tmend.formats.inputs import ARCHIVES, Input
from tmend.formats.kinds import MODULES, module_for
from tmend.formats.sides import Sides, language, pair_in_name
from tmend.text.languages import Pair, same_language, same_variety

_STRAY_SHARE = 0.01


class Languages(NamedTuple):
    """The languages of a file, or of a part of one. The source may be unnamed."""

    source: str | None
    targets: list[str]
    strays: list[str]
    """In a file that is otherwise bilingual, the languages of only a few units."""

    @property
    def multilingual(self) -> bool:
        return len(self.targets) + len(self.strays) > 1

    def pairs(self, source: str) -> list[Pair]:
        """As the file runs. `source` stands in for an unnamed one."""
        return [Pair(self.source or source, target) for target in self.targets]

    def all_pairs(self, source: str) -> list[Pair]:
        """Between any two of its languages, either way."""
        return [Pair(*two) for two in permutations([self.source or source, *self.targets, *self.strays], 2)]

    def targets_for(self, pair: Pair) -> list[str]:
        """Those of its languages that it can give as the pair's target, if need be turned round."""
        if not self.source and (found := [tag for tag in self.targets if same_variety(tag, pair.target)]):
            return found
        tags = [self.source or "en", *self.targets, *self.strays]
        sources = {tag for tag in tags if same_language(tag, pair.source)}
        return [tag for tag in tags if same_variety(tag, pair.target) and sources - {tag}]


def survey(file: Input, source: str | None = None, target: str | None = None) -> list[Languages]:
    """Empty if the file names no target language. The wanted languages help to read a table's headings."""
    found = _parts(file.quiet(), source, target)
    return list({repr(part): part for part in found if part.targets}.values())


def _parts(
    file: Input, source: str | None, target: str | None, in_archive: Sequence[Input] | None = None
) -> Iterator[Languages]:
    if file.suffix in ARCHIVES:
        members = [member.quiet() for member in file.members()]
        for member in members:
            if member.suffix in MODULES or format_of(member):
                yield from _parts(member, source, target, members)
        return
    module, sides = module_for(file) or tables, _Listener(source, target)
    if format_of(file):
        yield from sides.hear(AppImport((), sides, in_archive).read(file))
    elif module is tmx:
        yield _of_tmx(file)
    elif hasattr(module, "languages"):
        for declared, translated in module.languages(file):
            yield Languages(declared, [translated] if translated else [], [])
    else:
        yield from sides.hear(module.read(file, sides))


def _of_tmx(file: Input) -> Languages:
    declared, labels = tmx.labels_in(file)
    counts: dict[str, int] = {}
    for label, count in labels.items():
        if tag := language(label):
            counts[tag] = counts.get(tag, 0) + count
    named = language(declared)
    alike = [tag for tag in counts if named and same_language(tag, named)]
    source = named if named in counts else next(iter(alike or counts), None)
    others = [tag for tag in counts if tag != source]
    # As in any import, another region of the source's language is a target only if nothing else is.
    targets = [tag for tag in others if source and not same_language(tag, source)] or others
    common = [tag for tag in targets if counts[tag] >= _STRAY_SHARE * max(counts.values())]
    targets = common if len(common) == 1 else targets
    return Languages(source, targets, [tag for tag in others if tag not in targets])


class _Heard(Exception):
    """A reader has said all that it will about languages."""


class _Listener(Sides):
    """Notes the languages that a reader asks about, and wants none of them."""

    def __init__(self, source: str | None, target: str | None) -> None:
        super().__init__(source, target)
        self.heard: dict[tuple[str | None, ...], Languages] = {}

    def hear(self, units: Iterator[object]) -> Iterable[Languages]:
        with suppress(_Heard):
            for _ in units:
                pass
        return self.heard.values()

    def settle(self, file: Input, labels: Iterable[str | None] = (), declared: str | None = None) -> NoReturn:
        """A reader that needs the pair can tell nothing more without it."""
        if (named := list(labels)) or not self.heard:
            self.pick(file, named or pair_in_name(file))
        raise _Heard

    def pick(self, file: Input, labels: Sequence[str | None]) -> list[tuple[int, int]]:
        if labels and tuple(labels) not in self.heard:
            source, *targets = map(language, labels)
            self.heard[tuple(labels)] = Languages(source, list(dict.fromkeys(filter(None, targets))), [])
        return []

    def direction(self, file: Input, source: str | None, target: str | None) -> int:
        self.pick(file, (source, target) if language(target) else pair_in_name(file))
        return 0
