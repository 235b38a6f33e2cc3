"""How far hypotheses are from one another, and from references."""

import numpy as np

from tmend.base.hashing import chain, number, scrambled
from tmend.base.kernels import kernel
from tmend.lexicon.text import Text, joined, literal, segment
from tmend.search.distance import distance, make_pattern

NO_ANCHOR = -1
_LONGEST = 1000  # tokens that are compared


@kernel
def fingerprints(texts: Text, queries: np.ndarray) -> np.ndarray:
    """Keys that are equal for the same words offered to the same query."""
    keys = np.empty(len(queries), np.uint64)
    for row in range(len(queries)):
        keys[row] = queries[row]
        for token in segment(texts, row):
            keys[row] = chain(keys[row], np.uint64(literal(token)))
    return keys


def edit_distances(texts: Text, groups: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """[texts, k]: the distance from each text of group g to each of the texts anchors[g], or 0 for NO_ANCHOR.

    Only the texts up to groups[-1] are in groups; any may be an anchor.
    """
    return _distances(number(scrambled(texts.literals()))[1], texts.bounds, groups, anchors)


def edits_to_references(texts: Text, groups: np.ndarray, references: Text) -> np.ndarray:
    anchors = groups[-1] + np.arange(len(groups) - 1)
    return edit_distances(joined([texts, references]), groups, anchors[:, None].copy())[:, 0]


@kernel
def _distances(words: np.ndarray, bounds: np.ndarray, groups: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    found, rows = np.zeros((groups[-1], anchors.shape[1]), np.float32), np.zeros(len(words) + 1, np.int32)
    for group in range(len(groups) - 1):
        for k in range(anchors.shape[1]):
            anchor = anchors[group, k]
            if anchor == NO_ANCHOR:
                continue
            tokens = words[bounds[anchor] : bounds[anchor + 1]][:_LONGEST]
            pattern = make_pattern(tokens, rows)
            for text in range(groups[group], groups[group + 1]):
                found[text, k] = distance(pattern, words[bounds[text] : bounds[text + 1]][:_LONGEST])
            for token in tokens:
                rows[token] = 0
    return found
