"""Which of a file's languages are the source and the target, and why a unit is left out."""

import re
from collections.abc import Iterable, Sequence
from itertools import permutations

from tmend.base.errors import TmendError
from tmend.formats.inputs import Input
from tmend.text.languages import Pair, normal, parse, same_language, same_variety

# A reader yields one of these in place of a unit that it skips.
EMPTY = "with an empty or missing side"
UNREVIEWED = "not reviewed"
COPIED = "with only a copy of the source as target"
FOREIGN = "not in both languages"
UNTRANSLATABLE = "marked as not to be translated"
TITLE = "above the header"

_TAG = r"[a-z]{2}(?:[_-](?:Han[st]|Latn|Cyrl|Arab))?(?:[_-](?:[A-Z]{2}|419))?"
_NAMED_PAIR = re.compile(rf"(?:^|[._ ])({_TAG})[-_]({_TAG})(?=[._ ])")


def language(label: str | None) -> str | None:
    """A file's label as a language tag, if it is one. Trados and the DGT write `DA-01` for Danish."""
    try:
        tag = normal(re.sub(r"-\d\d$|\..*", "", label or ""))
    except TmendError:
        return None
    return None if tag == "und" else tag


def known_language(label: str) -> str | None:
    """As `language`, for a label that may as well be a word: CLDR must have a locale for it."""
    from babel.localedata import exists

    tag = language(label)
    return tag if tag and exists(parse(tag).language) else None


class Sides:
    """The pair that is wanted. What the user left open is settled by the first file that says."""

    def __init__(self, source: str | None = None, target: str | None = None, variety: str | None = None):
        self.source, self.target = source and normal(source), target and normal(target)
        self.variety = variety
        """The regional tag of the targets so far, which later ones must not contradict."""
        self.seen: dict[str, None] = {}

    def settle(self, file: Input, labels: Iterable[str | None] = (), declared: str | None = None) -> Pair:
        """Fix the pair from a file's languages, of which it declares one, or else the first, as source."""
        tags = list(dict.fromkeys(filter(None, map(language, labels))))
        if not (self.source and self.target):
            tags = tags if len(tags) > 1 else pair_in_name(file) or tags
            source = self.source or _likely_source(
                _apart(tags, self.target), language(declared), not self.target
            )
            targets = [self.target] if self.target else _apart(tags, source)
            if not (source and targets and all(same_variety(*two) for two in permutations(targets, 2))):
                found = f"has the languages {', '.join(tags)}" if len(tags) > 1 else "names no language pair"
                raise file.error(f"{found}; choose the pair with --from and --to")
            self.source, self.target = source, targets[0]
        return Pair(self.source, self.target)

    def pick(self, file: Input, labels: Sequence[str | None]) -> list[tuple[int, int]]:
        """The places of the source and of its translations among a unit's languages."""
        source, target = self.settle(file, labels)
        tags = {place: tag for place, label in enumerate(labels) if (tag := language(label))}
        self.seen.update(dict.fromkeys(tags.values()))
        fits = {
            (one, other): (tags[one] == source) + (tags[other] == target)
            for one, other in permutations(tags, 2)
            if same_language(tags[one], source) and same_variety(tags[other], target)
        }
        if not fits:
            return []
        best = max(fits, key=fits.__getitem__)
        picked = [places for places, fit in fits.items() if places[0] == best[0] and fit == fits[best]]
        for _, place in picked:
            if self.variety and not same_variety(self.variety, tags[place]):
                raise file.error(
                    f"has {tags[place]}, which is not merged with {self.variety} unasked;"
                    f" choose one with --to, as in --to {tags[place]}"
                )
            if parse(tags[place]).region:
                self.variety = tags[place]
        return picked

    def direction(self, file: Input, source: str | None, target: str | None) -> int:
        """1 if a bilingual file runs as wanted, -1 if the other way, else 0. It may leave a side unnamed."""
        source, target = language(source), language(target)
        pair = self.settle(file, (source, target))
        backward = (source and not same_language(source, pair.source)) or (
            target and not same_variety(target, pair.target)
        )
        usual = pair[::-1] if backward else pair
        return next((j - i for i, j in self.pick(file, (source or usual[0], target or usual[1]))), 0)


def _likely_source(tags: list[str], declared: str | None, or_first: bool) -> str | None:
    alike = [tag for tag in tags if declared and same_language(tag, declared)]
    if not alike and (or_first or all(same_language(tag, tags[0]) for tag in tags)):
        alike = tags
    return declared if declared in alike else next(iter(alike), None)


def _apart(tags: list[str], taken: str | None) -> list[str]:
    """The tags that are left for one side. Another region counts only if no other language is there."""
    if not taken:
        return tags
    return [tag for tag in tags if not same_language(tag, taken)] or [tag for tag in tags if tag != taken]


def pair_in_name(file: Input) -> list[str]:
    """The languages in a name such as `law.en-fr.tsv`."""
    for labels in _NAMED_PAIR.findall(file.origin):
        if len(tags := list(filter(None, map(known_language, labels)))) == 2:
            return tags
    return []
