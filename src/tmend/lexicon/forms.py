"""Which form a word's translation takes, and how a whole translation begins and ends.

"Remove" after "to" becomes an infinitive, and a German sentence for "Could not ..." ends in "werden".
"""

from typing import NamedTuple

import numpy as np

from tmend.base.kernels import kernel, tight
from tmend.lexicon.counts import FORM, SHORT, Bitext, Counts
from tmend.lexicon.links import pair_at
from tmend.lexicon.ordering import last_word
from tmend.lexicon.questions import KEYS_AN_ANSWER, asked, chance, note
from tmend.lexicon.text import EDGE, ending, has_place, word

_BY_ENDING, _BY_WORD, _BY_PREVIOUS, _BY_NEXT = range(4)
_OPENS, _CLOSES = 4, 7  # each is followed by the same question given the source's first word, and its last
_GIVEN_FIRST, _GIVEN_LAST = 1, 2
KEYS_A_TOKEN = 10 * KEYS_AN_ANSWER
_UNSEEN_FORM, _UNSEEN_EDGE = 0.03, 0.01  # the chance of what was never seen
_LEAST_EDGE = 0.003
_ENDING_BITS = 8


class FormChances(NamedTuple):
    by_ending: float  # of a translation's ending, given its source's
    by_previous: float  # the same, given the source's neighbour too
    by_next: float
    by_word: float  # of the very word, given the very word


@tight
def _with_neighbour(question: int, source: np.ndarray, i: int) -> np.uint64:
    """A minor word or a mark is looked at as itself, and any other by its ending."""
    at, neighbour = i - 1 if question == _BY_PREVIOUS else i + 1, word(EDGE)
    if 0 <= at < len(source):
        neighbour = ending(source[at]) if has_place(source[at]) else word(source[at])
    return asked(FORM, question, neighbour << _ENDING_BITS | ending(source[i]))


@tight
def _edge_questions(edge: int, source: np.ndarray) -> tuple[np.uint64, np.uint64, np.uint64]:
    first, last = word(source[0]), ending(source[max(last_word(source), 0)])
    return (
        asked(FORM, edge, 0),
        asked(FORM, edge + _GIVEN_FIRST, first),
        asked(FORM, edge + _GIVEN_LAST, last),
    )


@tight
def _edge_answer(edge: int, target: np.ndarray) -> int:
    return ending(target[0 if edge == _OPENS else max(last_word(target), 0)])


@kernel
def form_keys(pairs: Bitext, rows: np.ndarray, keys: np.ndarray) -> int:
    """Write the keys that some pairs count, and return their number."""
    used = 0
    for row in rows:
        source, target, forth, _ = pair_at(pairs, row)
        if not (0 < len(source) <= SHORT and len(target)):
            continue
        for edge in (_OPENS, _CLOSES):
            for question in _edge_questions(edge, source):
                used = note(keys, used, question, _edge_answer(edge, target))
        for i in range(len(source)):
            if has_place(source[i]) and forth[i, 0] >= 0:
                form = target[forth[i, 1]]
                used = note(keys, used, asked(FORM, _BY_ENDING, ending(source[i])), ending(form))
                used = note(keys, used, asked(FORM, _BY_WORD, word(source[i])), word(form))
                for side in (_BY_PREVIOUS, _BY_NEXT):
                    used = note(keys, used, _with_neighbour(side, source, i), ending(form))
    return used


@tight
def form_chances(counts: Counts, source: np.ndarray, i: int, form: int) -> FormChances:
    """For the token `form` as the translation of source[i]."""
    usual = chance(counts, asked(FORM, _BY_ENDING, ending(source[i])), ending(form), _UNSEEN_FORM)
    return FormChances(
        usual,
        chance(counts, _with_neighbour(_BY_PREVIOUS, source, i), ending(form), usual),
        chance(counts, _with_neighbour(_BY_NEXT, source, i), ending(form), usual),
        chance(counts, asked(FORM, _BY_WORD, word(source[i])), word(form), _UNSEEN_FORM),
    )


@tight
def edge_ratios(counts: Counts, source: np.ndarray, target: np.ndarray, opens: bool) -> tuple[float, float]:
    """How much likelier the source's first word, and its last, make the ending of the target's first or last.

    Neither segment may be empty.
    """
    edge = _OPENS if opens else _CLOSES
    (in_general, by_first, by_last), answer = _edge_questions(edge, source), _edge_answer(edge, target)
    usual = chance(counts, in_general, answer, _UNSEEN_EDGE) + _LEAST_EDGE
    return chance(counts, by_first, answer, usual) / usual, chance(counts, by_last, answer, usual) / usual
