"""Small changes at the seams of a hypothesis, where words from different units meet.

Each variant makes one change: another form of a word, another article or preposition, or a hyphen or a
compound. All are words that the memory has, and the ranker decides whether any reads better.
"""

from typing import NamedTuple

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import borrowed, kernel, tight
from tmend.base.ragged import bounds_of
from tmend.base.records import record, records, stacked
from tmend.lexicon.capitals import BY_ENDING, usual_case
from tmend.lexicon.counts import GRAM, Counts, count, key_of
from tmend.lexicon.pool import IN_JOINERS, IN_QUERY, IN_UNIT, KEPT, MEMORY, NOT_COPIED, POOL, SOURCE
from tmend.lexicon.text import JOINT_TOKEN, kind, literal, size, word, words_of_stem
from tmend.lexicon.vocabulary import Vocabulary, first_entry
from tmend.memory.library import Library
from tmend.repair.combining import Combinations
from tmend.repair.hypotheses import Hypotheses, edited
from tmend.repair.mismatches import CHANGED, REFORMED
from tmend.repair.operators import EDIT
from tmend.repair.passages import JOINERS
from tmend.text.tokens import WORD

CHANGES = ("form", "small_word", "small_word_added", "small_word_dropped", "hyphen", "compound")
_FORM, _SMALL_WORD, _SMALL_WORD_ADDED, _SMALL_WORD_DROPPED, _HYPHEN, _COMPOUND = range(len(CHANGES))

# More of any of these finds the right change more often, and takes time in proportion.
_FORMS, _SMALL_WORDS = 4, 3  # tried for one word
_MOST_VARIANTS = 36  # of one hypothesis
_MOST_ENTRIES = 200  # with one stem that are looked at

_SHORT = 3  # letters of a word that may be an article or a preposition
_NO_ENTRY = -1

_VARIANT = record(
    hypothesis=np.int64,
    change=np.int64,
    low=np.int64,  # its tokens low:high give way to the entry, if there is one, and then to any joiner
    high=np.int64,
    entry=np.int64,
)


class Variants(NamedTuple):
    hypotheses: Hypotheses
    parents: np.ndarray
    changes: np.ndarray
    pool: np.ndarray
    """The pool, with the rows that they need added."""


def variants_of(hypotheses: Hypotheses, pool: np.ndarray, library: Library) -> Variants:
    own, parts, rows = pool.take(hypotheses.rows), [], []
    customs = _Customs(library.readers.target.splits_compounds, library.capitalises, library.hyphen)
    for number, shelf in enumerate(library.shelves):
        base = shelf.lexicon.view.layers[0]
        found = _find(own, hypotheses.rows, hypotheses.bounds, base.vocabulary, library.counts, customs)
        entries, (tokens, units, places, *_) = found["entry"][found["entry"] != _NO_ENTRY], base.vocabulary
        home = {
            "home": IN_UNIT,
            "memory": number,
            "unit": base.rows.ids[units[entries]],
            "at": places[entries],
        }
        parts.append(found)
        rows.append(
            records(POOL, len(entries), token=tokens[entries], copies=NOT_COPIED, maker=MEMORY, **home)
        )
    found, words = stacked(parts), stacked(rows)
    has_word = found["entry"] != _NO_ENTRY
    replaced = own.take((hypotheses.bounds[found["hypothesis"]] + found["low"])[has_word])
    words["covers_from"] = replaced["covers_from"]
    words["covers"] = replaced["covers"] * (found["low"] < found["high"])[has_word]
    joiners = records(
        POOL,
        len(JOINERS.kinds),
        token=[library.hyphen, JOINT_TOKEN],
        at=[0, 1],
        home=IN_JOINERS,
        copies=NOT_COPIED,
        maker=MEMORY,
    )

    # Each variant's new rows are its word, if it has one, and then its joiner, if it has one.
    new = np.column_stack([len(joiners) + np.cumsum(has_word) - 1, found["change"] == _COMPOUND]) + len(pool)
    there = np.column_stack([has_word, found["change"] >= _HYPHEN])
    bounds = bounds_of(there.sum(1))
    edits = records(EDIT, len(found), low=found["low"], high=found["high"], start=bounds[:-1], end=bounds[1:])
    parents = found["hypothesis"].copy()
    one_each = Combinations(parents, np.arange(len(found)), np.arange(len(found) + 1))
    return Variants(
        edited(hypotheses, edits, new[there], one_each),
        parents,
        found["change"],
        stacked([pool, joiners, words]),
    )


class _Customs(NamedTuple):
    """How the target language writes words together."""

    compounds: bool
    capitalises: bool  # its nouns
    hyphen: int


class _Out(NamedTuple):
    variants: np.ndarray
    hypothesis: int
    best: np.ndarray  # scratch space for the likeliest entries,
    frequencies: np.ndarray  # and their counts


@kernel
def _find(
    own: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    vocabulary: Vocabulary,
    counts: Counts,
    customs: _Customs,
) -> np.ndarray:
    """`own` has the pool's record for each token of the hypotheses, and `rows` its row."""
    variants, used = np.empty((len(bounds) - 1) * (_MOST_VARIANTS + 8 * _FORMS), _VARIANT), 0
    best, frequencies = np.empty(_FORMS, np.int64), np.empty(_FORMS, np.int64)
    for h in range(len(bounds) - 1):
        tokens, places = borrowed(own, bounds[h], bounds[h + 1]), borrowed(rows, bounds[h], bounds[h + 1])
        out, limit = _Out(variants, h, best, frequencies), used + _MOST_VARIANTS
        for at in range(len(tokens)):
            token = tokens[at]
            if used >= limit or kind(token.token) != WORD or token.fate >= CHANGED:
                continue
            seam = _is_seam(tokens, places, at)
            translated = token.home != IN_QUERY and token.maker != SOURCE
            if translated and (seam or _is_seam(tokens, places, at + 1) or token.fate == REFORMED):
                used = _add_forms(vocabulary, counts, token.token, at, _FORM, out, used)
            if seam:
                used = _add_small_words(vocabulary, counts, tokens, at, out, used)
            if (
                seam
                and at > 0
                and kind(tokens[at - 1].token) == WORD
                and tokens[at - 1].covers
                and token.covers
            ):
                used = _add_joins(vocabulary, counts, tokens, at, customs, out, used)
    return variants[:used]


@tight
def _add_joins(
    vocabulary: Vocabulary,
    counts: Counts,
    tokens: np.ndarray,
    at: int,
    customs: _Customs,
    out: _Out,
    used: int,
) -> int:
    """Ways to join a word to the one before it. A compound needs a sign that its parts can be joined."""
    first, second = tokens[at - 1].token, tokens[at].token
    for entry in vocabulary.connectives:
        used = _add(out, used, _SMALL_WORD_ADDED, at, at, entry)
    if customs.capitalises and usual_case(counts, second, BY_ENDING) < 0:  # no noun
        return used
    is_name = tokens[at - 1].maker == SOURCE or usual_case(counts, first, BY_ENDING) > 0
    if is_name or (size(first) > _SHORT and _neighbours(counts, first, customs.hyphen)):
        used = _add(out, used, _HYPHEN, at, at, _NO_ENTRY)
    if customs.compounds and min(size(first), size(second)) > _SHORT:
        two_nouns = min(usual_case(counts, first, BY_ENDING), usual_case(counts, second, BY_ENDING)) > 0
        if two_nouns or _neighbours(counts, first, JOINT_TOKEN) or _neighbours(counts, JOINT_TOKEN, second):
            used = _add(out, used, _COMPOUND, at, at, _NO_ENTRY)
        used = _add_forms(vocabulary, counts, first, at - 1, _COMPOUND, out, used)
    return used


@tight
def _is_seam(tokens: np.ndarray, rows: np.ndarray, at: int) -> bool:
    """Whether the token has another neighbour before it than it had. At the ends, whether it is new."""
    if at == 0 or at == len(rows):
        return tokens[min(at, len(rows) - 1)].maker != KEPT or (at == 0 and tokens[0].at > 0)
    return rows[at] != rows[at - 1] + 1


@tight
def _add(out: _Out, used: int, change: int, low: int, high: int, entry: int) -> int:
    new = out.variants[used]
    new.hypothesis, new.change, new.low, new.high, new.entry = out.hypothesis, change, low, high, entry
    return used + 1


@tight
def _add_forms(
    vocabulary: Vocabulary, counts: Counts, token: int, at: int, change: int, out: _Out, used: int
) -> int:
    """The commonest other forms of a word; for a compound, those that are commonest as a first part."""
    low, high = words_of_stem(token)
    first = first_entry(vocabulary, low)
    for n in range(_FORMS):
        out.frequencies[n] = 0
    for number in range(first, min(first_entry(vocabulary, high), first + _MOST_ENTRIES)):
        other = vocabulary.tokens[number]
        if literal(other) != literal(token) and abs(size(other) - size(token)) <= _SHORT + 1:
            frequency = (
                _neighbours(counts, other, JOINT_TOKEN)
                if change == _COMPOUND
                else count(counts, key_of(GRAM, word(other)))
            )
            _keep(out, number, frequency)
    for n in range(_FORMS):
        if out.frequencies[n]:
            used = _add(out, used, change, at, at + 1, out.best[n])
    return used


@tight
def _keep(out: _Out, entry: int, frequency: int) -> None:
    place = _FORMS - 1
    if frequency > out.frequencies[place]:
        while place and frequency > out.frequencies[place - 1]:
            out.best[place], out.frequencies[place] = out.best[place - 1], out.frequencies[place - 1]
            place -= 1
        out.best[place], out.frequencies[place] = entry, frequency


@tight
def _add_small_words(
    vocabulary: Vocabulary, counts: Counts, tokens: np.ndarray, at: int, out: _Out, used: int
) -> int:
    """Put in the short words that the memory has before this one, in place of any that is there."""
    token, number, added = tokens[at].token, first_entry(vocabulary, literal(tokens[at].token)), 0
    follows_small = (
        at > 0
        and kind(tokens[at - 1].token) == WORD
        and size(tokens[at - 1].token) <= _SHORT + 2 * (not tokens[at - 1].covers)
    )
    if follows_small and not tokens[at - 1].covers:
        used = _add(out, used, _SMALL_WORD_DROPPED, at - 1, at, _NO_ENTRY)
    if number == len(vocabulary.tokens) or literal(vocabulary.tokens[number]) != literal(token):
        return used
    for place in range(vocabulary.bounds[number], vocabulary.bounds[number + 1]):
        entry = vocabulary.before[place]
        if added < _SMALL_WORDS and _neighbours(counts, vocabulary.tokens[entry], token):
            used = _add(out, used, _SMALL_WORD_ADDED, at, at, entry)
            if follows_small:
                used = _add(out, used, _SMALL_WORD, at - 1, at, entry)
            added += 1
    return used


@tight
def _neighbours(counts: Counts, first: int, second: int) -> int:
    """How often the one follows the other in the units that are not hidden."""
    return count(counts, chain(key_of(GRAM, word(second)), np.uint64(word(first))))
