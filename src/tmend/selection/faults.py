"""What comes before few edits: a repair must say what its source says, and change no more than it must."""

import numpy as np

from tmend.lexicon.text import JOINT, Text, role_of
from tmend.repair.patches import Patches
from tmend.repair.seams import CHANGES
from tmend.selection.columns import Features
from tmend.selection.distances import fingerprints
from tmend.text.tokens import WORD

_OF_MEANING = {
    "left_out": 1.0,
    "flimsy": 0.7,
    "uncalled_for": 0.7,
    "lost": 0.7,
    "left_in": 0.7,
    "half_stale": 0.3,
    "not_taken_out": 0.3,
}
"""How much each counts toward being unfaithful."""

# All the rest is in the ranker's logits. More gives fewer omissions, and more words that are left
# untranslated or out of place.
_UNFAITHFUL = 3.0
"""Taken off once, where a match differs by one word. With more, a forced repair is seldom a sentence."""
_A_FAULT = 0.75
_FOR_OPERATORS = 0.3  # an operator's score is in edits
_OF_FORM = {
    "terms_missing": 20.0,
    "vital": 8.0,
    "reversed": 6.0,
    "end_mark_left_out": 6.0,
    "debris": 3.0,
    "doubled": 3.0,
    "overdone": 2.0,
    "marks_left_in": 1.0,
    "offered": -3.0,
}
_OF_BOLDNESS = {
    "whole": 2.0,
    "unlinked_added": 1.0,
    **{f"seam_{change}": 1.0 for change in CHANGES},
}
"""A memory of a few units gives no ground for leaving its match, for adding a word, or for moving one."""
_A_MOVE = 4.0
_ONE_WORD_REPLACED = 1
_FEW_UNITS = 1.7  # as a logarithm: 50
_STRICTER = 3  # with so few, the ranker's evidence is too thin to outweigh a fault
_FOUND_WORD_FOR_WORD = 1.0  # an offer with this evidence knows its place better than the links do
_RULED_OUT = 1000.0


def faults(features: Features) -> np.ndarray:
    """What is taken off a hypothesis's score, however few edits it is expected to need."""
    meaning = _weighed(features, _OF_MEANING) * (features["offered"] < _FOUND_WORD_FOR_WORD)
    is_simple = features["fewest_changes"] <= _ONE_WORD_REPLACED
    has_few_units = features["units"] < _FEW_UNITS
    unfaithful = is_simple * _UNFAITHFUL * meaning.clip(max=1) + _A_FAULT * meaning
    with_few_units = (
        _STRICTER * unfaithful
        + _weighed(features, _OF_BOLDNESS)
        + _A_MOVE * np.abs(features["swaps_relative"])
    )
    return np.where(has_few_units, with_few_units, unfaithful) + _weighed(features, _OF_FORM)


def faults_added(changes: Features) -> np.ndarray:
    """The same for an operator, by what it changes."""
    return _FOR_OPERATORS * (_UNFAITHFUL * _weighed(changes, _OF_MEANING) + _weighed(changes, _OF_FORM))


def _weighed(features: Features, weights: dict[str, float]) -> np.ndarray:
    return features.matrix(tuple(weights)) @ np.array(list(weights.values()), np.float32)


def needless(patches: Patches, texts: Text, queries: np.ndarray) -> np.ndarray:
    """Where a match differs from its query in no word, a hypothesis must have just that match's words."""
    owners, differences = patches.found.matches["query"], patches.differences
    marks = np.where(
        differences["changed_words"] == 0,
        differences["changed_marks"] + differences["other_variables"],
        np.inf,
    )
    fewest = np.full(len(patches.served), np.inf)
    np.minimum.at(fewest, owners, marks)
    models = np.flatnonzero(np.isfinite(marks) & (marks == fewest[owners]))
    if not len(models):
        return np.zeros(len(queries))
    allowed = fingerprints(_words_of(patches.filled.select(models)), owners[models])
    return _RULED_OUT * (
        np.isfinite(fewest[queries]) & ~np.isin(fingerprints(_words_of(texts), queries), allowed)
    )


def _words_of(texts: Text) -> Text:
    return texts.where((texts.kinds() == WORD) | (role_of(texts.tokens) == JOINT))
