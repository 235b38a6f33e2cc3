"""How the translations of two neighbouring words are put together, and which forms they take.

English "translation context" is "contexte de traduction": the two swap, with "de" between them. In German
they keep their order, with a joint between them and an -s on the first. A memory shows this in general, for
words with a given ending, and for each word. Names that stay untranslated have habits of their own.
"""

from typing import NamedTuple

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import kernel, tight
from tmend.lexicon.counts import JUNCTION, SHORT, Bitext, Counts
from tmend.lexicon.links import Pair, pair_at
from tmend.lexicon.questions import KEYS_AN_ANSWER, asked, chance, note
from tmend.lexicon.text import ending, has_place, stem, word

_FIRST_ENDING, _FIRST_STEM, _SECOND_ENDING, _SECOND_STEM, _ANY_WORDS = range(5)
_FORM_OF_FIRST, _FORM_OF_SECOND = range(5, 7)
KEYS_A_TOKEN = 7 * KEYS_AN_ANSWER
_MOST_BETWEEN = 2  # tokens; words that are further apart are only known to be far
_UNSEEN_JUNCTION, _UNSEEN_FORM = 0.02, 0.03  # the chance of what was never seen


class Junction(NamedTuple):
    first: int  # the two source tokens
    second: int
    setting: np.uint64  # what stands between them, and which of them are copied
    outcome: np.uint64  # whether their translations swap, and what stands between those
    first_form: int  # the last token of each translation
    second_form: int


@tight
def junction(
    source: np.ndarray, a: int, b: int, target: np.ndarray, ours: tuple[int, int], theirs: tuple[int, int]
) -> Junction:
    """For source[a] and source[b], whose translations' first and last tokens are `ours` and `theirs`."""
    swapped = theirs[0] < ours[0]
    low, high = (theirs[1], ours[0]) if swapped else (ours[1], theirs[0])
    outcome = chain(_between(target, low, high), np.uint64(swapped))
    setting = chain(_between(source, a, b), np.uint64(word(source[a]) == word(target[ours[0]])))
    setting = chain(setting, np.uint64(word(source[b]) == word(target[theirs[0]])))
    return Junction(source[a], source[b], setting, outcome, target[ours[1]], target[theirs[1]])


@tight
def _between(tokens: np.ndarray, low: int, high: int) -> np.uint64:
    key = np.uint64(min(max(high - low, 0), _MOST_BETWEEN + 2))
    for at in range(low + 1, high if high - low - 1 <= _MOST_BETWEEN else 0):
        key = chain(key, np.uint64(word(tokens[at])))
    return key


@tight
def _outcome_given(question: int, met: Junction) -> np.uint64:
    token = met.first if question <= _FIRST_STEM else met.second
    by_stem = (question == _FIRST_STEM) | (question == _SECOND_STEM)
    given = 0 if question == _ANY_WORDS else stem(token) if by_stem else ending(token)
    return chain(asked(JUNCTION, question, given), met.setting)


@kernel
def junction_keys(pairs: Bitext, rows: np.ndarray, keys: np.ndarray) -> int:
    """Write the keys that some pairs count, and return their number."""
    used = 0
    for row in rows:
        pair = pair_at(pairs, row)
        if len(pair.source) <= SHORT:
            used = _note_pair(pair, keys, used)
    return used


@tight
def _note_pair(pair: Pair, keys: np.ndarray, used: int) -> int:
    source, target, forth, before = pair.source, pair.target, pair.forth, -1
    for i in range(len(source)):
        if not has_place(source[i]) or forth[i, 0] < 0:
            continue
        if before >= 0:
            met = junction(
                source, before, i, target, (forth[before, 0], forth[before, 1]), (forth[i, 0], forth[i, 1])
            )
            for question in range(_ANY_WORDS + 1):
                used = note(keys, used, _outcome_given(question, met), met.outcome)
            used = note(keys, used, asked(JUNCTION, _FORM_OF_FIRST, met.outcome), ending(met.first_form))
            used = note(keys, used, asked(JUNCTION, _FORM_OF_SECOND, met.outcome), ending(met.second_form))
        before = i
    return used


@tight
def junction_chances(counts: Counts, met: Junction) -> tuple[float, float, float]:
    """The chance of a junction's outcome: in general, given its first word, and given its second."""
    general = by_first = by_second = chance(
        counts, _outcome_given(_ANY_WORDS, met), met.outcome, _UNSEEN_JUNCTION
    )
    for of_first, of_second in ((_FIRST_ENDING, _SECOND_ENDING), (_FIRST_STEM, _SECOND_STEM)):
        by_first = chance(counts, _outcome_given(of_first, met), met.outcome, by_first)
        by_second = chance(counts, _outcome_given(of_second, met), met.outcome, by_second)
    return general, by_first, by_second


@tight
def junction_forms(counts: Counts, met: Junction) -> float:
    """The chance of the two translations' endings, given how they are put together."""
    first = chance(counts, asked(JUNCTION, _FORM_OF_FIRST, met.outcome), ending(met.first_form), _UNSEEN_FORM)
    second = chance(
        counts, asked(JUNCTION, _FORM_OF_SECOND, met.outcome), ending(met.second_form), _UNSEEN_FORM
    )
    return first * second
