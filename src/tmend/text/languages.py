"""Language tags, compared by what they mean and not by how they are spelled."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from tmend.base.errors import TmendError

_KEPT_TAGS = 4096  # a server is sent tags by anyone
_SCRIPTS = {"latin": "Latn", "cyrillic": "Cyrl"}


class Pair(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source} to {self.target}"


class Tag(NamedTuple):
    language: str
    script: str | None
    region: str | None
    variant: str | None

    def __str__(self) -> str:
        return "-".join(part for part in self if part)


@lru_cache(_KEPT_TAGS)
def parse(tag: str) -> Tag:
    """Read `EN`, `en_US`, `eng`, `sr@latin` or `ca@valencia`, with CLDR's current name for the language."""
    from babel.core import get_global, parse_locale

    name, _, modifier = tag.strip().replace("_", "-").partition("@")
    try:
        language, region, writing, variant = parse_locale(name.split("-x-")[0], sep="-")[:4]
    except ValueError:
        language = ""
    if not (language.isascii() and 2 <= len(language) <= 3):
        raise TmendError(f"{tag!r} is not a language tag; write it like en, de or pt-BR")
    alias = parse_locale(get_global("language_aliases").get(language, language))
    modifier = modifier.lower()
    writing = writing or _SCRIPTS.get(modifier) or alias[2]
    if modifier not in _SCRIPTS and re.fullmatch("[a-z]{5,8}", modifier):
        variant = variant or modifier
    return Tag(alias[0], writing, region, variant and variant.lower())


def normal(tag: str) -> str:
    return str(parse(tag))


def same_language(one: str, other: str) -> bool:
    """Whether two tags can share a source side: one language in one script, in any region."""
    return _written(parse(one)) == _written(parse(other))


def same_variety(one: str, other: str) -> bool:
    """Whether two tags can share a target side: as above, and not two different regions."""
    regions = {parse(one).region, parse(other).region} - {None}
    return same_language(one, other) and len(regions) < 2


def script(tag: str) -> str | None:
    """The script that a tag names, or else the one that its language is usually written in."""
    return _written(parse(tag))[1]


def closest(wanted: str, tags: Iterable[str], same: Callable[[str, str], bool]) -> list[str]:
    """Those of the tags that come closest to a wanted one, by `same_language` or `same_variety`.

    A bare language stands for any of its scripts if nothing else fits, since many tools can only ask for
    `zh` or `sr`.
    """
    tags, asked = list(tags), parse(wanted)
    return (
        [tag for tag in tags if parse(tag) == asked]
        or [tag for tag in tags if same(tag, wanted)]
        or [tag for tag in tags if parse(tag).language == str(asked)]
    )


@lru_cache(_KEPT_TAGS)
def _written(tag: Tag) -> tuple[str, str | None]:
    from babel.core import get_global, parse_locale

    likely = get_global("likely_subtags")
    usual = likely.get(f"{tag.language}_{tag.region}") or likely.get(tag.language) or tag.language
    # Memories tagged with Norwegian at large are in Bokmål.
    return "nb" if tag.language == "no" else tag.language, tag.script or parse_locale(usual)[2]
