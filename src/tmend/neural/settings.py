"""What to train, and for how long."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from tmend.base.errors import TmendError
from tmend.neural.inputs import Recipe
from tmend.text.languages import Pair

MAX_BEAM = 50


@dataclass(frozen=True)
class Settings:
    pair: Pair
    recipe: Recipe = field(default_factory=Recipe)
    base: str = "opus"
    """A Hugging Face name, a folder, `opus`, or the name of a recurrent preset."""
    minutes: float = 30.0
    n_best: int = 1
    """With format 1, a unit gives an example for each of this many matches."""
    drafts: str = "ranker"
    """Which repair of a unit is its draft: `ranker`, `oracle` or `random`."""
    synthetic: float = 0.1
    """The share of a post-editor's time that goes, first, to drafts from an engine."""
    post_edits: Path | None = None
    beam: int | None = None
    """By default 1 for a fine-tuned model, and 5 for a recurrent one."""

    def __post_init__(self) -> None:
        recipe = self.recipe
        for sound, complaint in (
            (0 < self.minutes < math.inf, f"--minutes must be above 0, not {self.minutes}"),
            (0 <= recipe.threshold <= 1, f"--threshold is a score from 0 to 1, not {recipe.threshold}"),
            (0 <= self.synthetic <= 1, f"--synthetic is a share from 0 to 1, not {self.synthetic}"),
            (self.beam is None or 1 <= self.beam <= MAX_BEAM, f"--beam is from 1 to {MAX_BEAM}"),
            (self.n_best == 1 or recipe.format == 1, "--n-best needs --format 1"),
            (recipe.format or recipe.draft or not recipe.dedicated, "a baseline cannot be dedicated"),
            (recipe.draft or not self.post_edits, "--post-edits needs --task ape"),
            (not recipe.marks, "marks are for other toolkits; tmend's own models do not read them"),
        ):
            if not sound:
                raise TmendError(complaint)
