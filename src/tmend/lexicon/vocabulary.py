"""The words of a memory's targets: each one's other forms, and the short words that come before it."""

from typing import NamedTuple

import numpy as np

from tmend.base.kernels import tight
from tmend.base.ragged import bounds_by, ranks_within
from tmend.lexicon.text import Text, literal, literal_of, size_of
from tmend.text.tokens import WORD

_MOST_TOKENS = 1_500_000  # the newest so many are looked at; more would add only rare words
_BEFORE = 6  # short words that are kept for each word
_CONNECTIVES = 2
_SHORT = 5  # letters


class Vocabulary(NamedTuple):
    """An entry for each word, sorted so that a stem's forms are together."""

    tokens: np.ndarray
    rows: np.ndarray  # one place where it stands, if possible not at a segment's start
    places: np.ndarray
    bounds: np.ndarray  # entry n often follows the entries before[bounds[n]:bounds[n + 1]]
    before: np.ndarray
    connectives: np.ndarray  # the short words that stand between the most pairs of long ones, such as "de"


def vocabulary_of(targets: Text) -> Vocabulary:
    places = np.flatnonzero(targets.kinds() == WORD)[-_MOST_TOKENS:]
    rows = np.searchsorted(targets.bounds, places, "right") - 1
    tokens, at = targets.tokens[places], places - targets.bounds[rows]
    literals, numbers = np.unique(literal_of(tokens), return_inverse=True)
    seen = np.empty(len(literals), np.int64)
    seen[numbers], seen[numbers[at > 0]] = np.arange(len(places)), np.flatnonzero(at > 0)
    follows_short = (np.diff(places) == 1) & (at[1:] > 0) & (size_of(tokens[:-1]) <= _SHORT)
    pairs, counts = np.unique((numbers[1:] * len(literals) + numbers[:-1])[follows_short], return_counts=True)
    words, before = np.divmod(
        pairs[np.lexsort((-counts, pairs // max(len(literals), 1)))], max(len(literals), 1)
    )
    short = size_of(tokens) <= _SHORT
    between = follows_short[1:] & ~short[2:] & ~short[:-2] & (at[1:-1] > 0)
    connecting = np.bincount(numbers[1:-1][between], minlength=len(literals))
    connectives = np.argsort(-connecting, kind="stable")[: min(_CONNECTIVES, np.count_nonzero(connecting))]
    common = ranks_within(words) < _BEFORE
    return Vocabulary(
        tokens[seen],
        rows[seen],
        at[seen],
        bounds_by(words[common], len(literals)),
        before[common],
        connectives,
    )


@tight
def first_entry(vocabulary: Vocabulary, wanted: int) -> int:
    """The number of the first entry that is not below a literal."""
    low, high = 0, len(vocabulary.tokens)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if literal(vocabulary.tokens[middle]) < wanted else (low, middle)
    return low
