"""The second paper's other ways to choose a hypothesis, against which the ranker is measured."""

from collections.abc import Sequence

import numpy as np

from tmend.lexicon.text import Text
from tmend.repair.hypotheses import Hypotheses
from tmend.repair.patches import Patches
from tmend.selection.costs import edits_of


def by_reference(
    references: Sequence[str], patches: Patches, hypotheses: Hypotheses, texts: Text
) -> np.ndarray:
    """The oracle: the fewer edits a hypothesis needs, the higher its score."""
    wanted = patches.found.library.readers.target(references).text
    return -edits_of(texts, hypotheses.queries, wanted)


def at_random(patches: Patches, hypotheses: Hypotheses, texts: Text) -> np.ndarray:
    """Any hypothesis of the best match."""
    of_best_match = hypotheses.matches == patches.found.bounds[hypotheses.queries]
    return np.random.default_rng(0).random(len(hypotheses)) + of_best_match
