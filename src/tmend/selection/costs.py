"""What a hypothesis costs a translator, given the reference. The ranker learns to make this small."""

from typing import NamedTuple

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import kernel, tight
from tmend.lexicon.text import JOINT, LITERAL_AT, Text, literal, role, segment, size, stem
from tmend.selection.distances import edits_to_references
from tmend.text.tokens import CLOSE, OPEN

_NEEDLESS_LETTER = 0.02  # in edits
_NOT_READY = 0.5
_LONGEST = 1000  # tokens that are compared


class Stakes(NamedTuple):
    """What some things cost on top of a hypothesis's edits, in edits."""

    omitted_letter: float
    """By edits alone, leaving a word out would be as good as getting its ending wrong."""
    being_worse: float
    """Than the raw match. More makes fewer segments worse, and leaves more new words out."""
    fault: float
    """For each logit of `faults`, or the ranker would never learn to choose well among the faithful."""


class Costs(NamedTuple):
    edits: np.ndarray
    total: np.ndarray
    unedited: np.ndarray
    """The share of each hypothesis that needs no edit."""


def edits_of(texts: Text, queries: np.ndarray, references: Text) -> np.ndarray:
    """For texts in order of query."""
    edits, _ = _edits_and_lengths(_untagged(texts), queries, _untagged(references))
    return edits


def _edits_and_lengths(texts: Text, queries: np.ndarray, references: Text) -> tuple[np.ndarray, np.ndarray]:
    """Each length is the longer of a text's and its reference's. A compound is one word."""
    ours, theirs = _as_written(texts), _as_written(references)
    edits = edits_to_references(ours, np.searchsorted(queries, np.arange(len(references.bounds))), theirs)
    return edits, np.maximum(np.diff(ours.bounds), np.diff(theirs.bounds)[queries]).clip(1)


def costs_of(texts: Text, queries: np.ndarray, references: Text, stakes: Stakes) -> Costs:
    texts, references = _untagged(texts), _untagged(references)
    edits, longer = _edits_and_lengths(texts, queries, references)
    omitted, needless = _unshared_letters(texts, queries, references)
    total = edits + stakes.omitted_letter * omitted + _NEEDLESS_LETTER * needless + _NOT_READY * (edits > 0)
    return Costs(edits, total, 1 - edits / longer)


def _untagged(texts: Text) -> Text:
    """Paired tags are put in place after a hypothesis is chosen, so they do not count."""
    return texts.where(~np.isin(texts.kinds(), (OPEN, CLOSE)))


@kernel
def _as_written(texts: Text) -> Text:
    tokens, bounds, used = np.empty_like(texts.tokens), np.zeros_like(texts.bounds), 0
    for row in range(len(bounds) - 1):
        joins = False
        for token in segment(texts, row):
            if joins and role(token) != JOINT:
                tokens[used - 1] = (
                    np.int64(chain(np.uint64(literal(tokens[used - 1])), np.uint64(literal(token))))
                    << LITERAL_AT
                )
            elif role(token) != JOINT:
                tokens[used] = token
                used += 1
            joins = role(token) == JOINT and used > bounds[row]
        bounds[row + 1] = used
    return Text(tokens[:used], bounds)


@kernel
def _unshared_letters(texts: Text, queries: np.ndarray, references: Text) -> tuple[np.ndarray, np.ndarray]:
    """The letters of the words whose stems only the reference has, and of those that only the text has."""
    omitted, needless = np.empty(len(queries), np.float32), np.empty(len(queries), np.float32)
    for row in range(len(queries)):
        ours, theirs = segment(texts, row)[:_LONGEST], segment(references, queries[row])[:_LONGEST]
        omitted[row], needless[row] = _letters_lacking(theirs, ours), _letters_lacking(ours, theirs)
    return omitted, needless


@tight
def _letters_lacking(wanted: np.ndarray, tokens: np.ndarray) -> int:
    lacking = 0
    for token in wanted:
        there = role(token) == JOINT
        for at in range(len(tokens)):
            there |= stem(tokens[at]) == stem(token)
        lacking += 0 if there else size(token)
    return lacking
