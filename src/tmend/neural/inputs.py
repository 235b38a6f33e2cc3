"""The input of a neural model, `source @@@ match ...` (Bulté and Tezcan 2019, section 3.2)."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

BREAK = "@@@"
FEATURE = "￨"
"""What parts a word from its mark, as OpenNMT-py writes source features."""

_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class Recipe:
    """How a model's inputs are built. Its folder keeps this, so translation builds them as training did."""

    format: int = 1
    """The number of slots for matches: 1, 2 or 3 as in the paper, or 0 for a model that sees none."""
    threshold: float = 0.5
    dedicated: bool = False
    """Whether the model has only seen inputs with a match or a draft."""
    draft: bool = False
    """Whether a draft to post-edit has a slot before the matches."""
    marks: bool = False
    """Whether each word is marked: S in the source; R or U in a match, as related to the source or not."""
    pieced: bool = False
    """Whether a translation pieced together from the memory's phrases stands in where nothing matches."""


def build_input(
    recipe: Recipe,
    source: str,
    matches: Sequence[str] = (),
    draft: str | None = None,
    related: Sequence[Collection[int]] = (),
    fits: Callable[[str], bool] | None = None,
) -> str:
    """The source, then the slots: blank where there is too little, and left out if all are blank.

    `matches` holds the matches' targets, best first. For marks, `related` holds for each match the
    offsets of its target's tokens that translate words of the source. While the input does not `fit`
    it loses its last match; the source is always whole.
    """
    slots = list(matches[: recipe.format])
    if recipe.marks:
        source = _WORD.sub(lambda word: _marked(word[0], "S"), source)
        slots = [_mark(target, offsets) for target, offsets in zip(slots, related, strict=False)]
    if recipe.draft:
        slots.insert(0, draft or "")
    source, mark = _escape(source), f"{FEATURE}S" if recipe.marks else ""
    while any(slots):
        filled = "".join(f" {BREAK}{mark} {_escape(slot)}" if slot else f" {BREAK}{mark}" for slot in slots)
        text = source + filled + f" {BREAK}{mark}" * (recipe.format + recipe.draft - len(slots))
        if fits is None or fits(text):
            return text
        slots.pop()
    return source


def _escape(text: str) -> str:
    return text.replace(BREAK, "&#64;" * len(BREAK))


def _mark(target: str, related: Collection[int]) -> str:
    return _WORD.sub(
        lambda word: _marked(word[0], "R" if any(at in related for at in range(*word.span())) else "U"),
        target,
    )


def _marked(word: str, mark: str) -> str:
    return f"{word.replace(FEATURE, '&#65512;')}{FEATURE}{mark}"
