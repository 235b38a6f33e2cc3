"""Which of a target's words make it negative: those that occur almost only under a negated source."""

import numpy as np

from tmend.base.kernels import kernel
from tmend.lexicon.counts import GRAM, NEGATED, Counts, count_of
from tmend.lexicon.text import NEGATION, Text, kind, role, role_of, segment, word
from tmend.text.tokens import WORD

_ALMOST_ONLY = 0.65  # of a word's occurrences and one half, so that a word seen once may be negative


@kernel
def negative_words(counts: Counts, targets: Text) -> np.ndarray:
    """How many each target has."""
    found = np.zeros(len(targets.bounds) - 1, np.int64)
    for row in range(len(found)):
        for token in segment(targets, row):
            if kind(token) == WORD:
                negated = count_of(counts, NEGATED, word(token))
                usually = negated > 0 and negated >= _ALMOST_ONLY * (
                    count_of(counts, GRAM, word(token)) + 0.5
                )
                found[row] += usually or role(token) == NEGATION
    return found


def negations(sources: Text) -> np.ndarray:
    """How many each source has."""
    return np.diff(sources.where(role_of(sources.tokens) == NEGATION).bounds)


def is_reversed(
    ours: np.ndarray, theirs: np.ndarray, old_ours: np.ndarray, old_theirs: np.ndarray
) -> np.ndarray:
    """Whether a translation lacks its source's polarity, by the negative words of both and of the match."""
    not_added = (ours > old_ours) & (theirs <= old_theirs)
    not_removed = (ours < old_ours) & (theirs >= old_theirs) & (old_theirs > 0)
    dropped = (ours > 0) & (theirs == 0) & (old_theirs > 0)
    doubled = (ours == old_ours) & (theirs > old_theirs) & (old_theirs > 0)
    return not_added | not_removed | dropped | doubled
