"""Whether a hypothesis accounts for every word of its query, and for no other.

Each token knows which of the query's tokens it was put in for. Where that says nothing, the lexicon may
still know the one as a translation of the other.
"""

import numpy as np

from tmend.base.kernels import borrowed, kernel, tight
from tmend.base.records import record
from tmend.lexicon.hmm import LONGEST
from tmend.lexicon.pool import IN_QUERY, KEPT, MEMORY
from tmend.lexicon.text import (
    Text,
    is_joiner,
    is_mark,
    is_meaningful,
    is_vital,
    kind,
    literal,
    segment,
    shape,
    size,
)
from tmend.repair.hypotheses import NO_MATCH
from tmend.repair.mismatches import CHANGED, REFORMED, SHARED_UNLINKED, SLIGHT, VITAL
from tmend.selection.adequacy import Accounts
from tmend.selection.spots import NOWHERE, SPOT, Origins, find_spots
from tmend.text.tokens import ALL_CAPITALS, CAPITALISED, PUNCTUATION, WORD

# A word is accounted for by a link this likely. Lower lets more rewordings pass, and more omissions.
_ACCOUNTED = 0.15
_FLIMSY = 0.07
_USUALLY = 0.5  # a word that has a link less often than this need not be translated
_LONG = 5  # letters

FAITHFULNESS = record(
    left_out=np.float32,  # new meaningful words with no translation
    flimsy=np.float32,  # and those whose translation the lexicon hardly knows as such
    lost=np.float32,  # words that the match had translated, and that now have no translation
    vital=np.float32,  # negations and signs that are left out, or are kept though the query lacks them
    overdone=np.float32,  # words removed or left untranslated, though nothing called for it
    left_in=np.float32,  # tokens that translate a meaningful word which is gone
    not_taken_out=np.float32,  # gone words whose translation was not found, less the unlinked words removed
    maybe_left_out=np.float32,  # as the lexicon does know a translation in it
    maybe_left_in=np.float32,
    optional_left_out=np.float32,
    minor_left_out=np.float32,
    minor_left_in=np.float32,
    marks_left_in=np.float32,
    end_mark_left_out=np.float32,
    form_left_out=np.float32,  # the query has another form of the word
    form_left_in=np.float32,
    half_stale=np.float32,  # tokens that translate both a shared and a gone word
    twice=np.float32,  # words translated in two places
    unlinked_added=np.float32,
    uncalled_for=np.float32,  # those of them that are long, and that no word explains
    guessed=np.float32,  # tokens that translate only another form of their word
    untranslated_minor=np.float32,
    untranslated_known=np.float32,  # copied, though the memory has the word often
    untranslated_names=np.float32,  # copied words with capitals
    orphans=np.float32,  # long kept words that are not known to translate anything
)


@kernel
def faithfulness(texts: Text, origins: Origins, queries: Text, accounts: Accounts) -> np.ndarray:
    features, spots = np.zeros(len(origins.queries), FAITHFULNESS), np.empty(LONGEST, SPOT)
    all_new = np.full(LONGEST, CHANGED, np.int64)
    for h in range(len(features)):
        out, match, offset = features[h], origins.matches[h], queries.bounds[origins.queries[h]]
        query, tokens = segment(queries, origins.queries[h])[:LONGEST], segment(texts, h)[: 2 * LONGEST]
        rows = borrowed(origins.rows, texts.bounds[h], texts.bounds[h] + len(tokens))
        fates = all_new if match == NO_MATCH else segment(origins.fates, match)
        find_spots(rows, origins.pool, spots[: len(query)])
        unlinked = marks = 0
        for at in range(len(tokens)):
            row = origins.pool[rows[at]]
            _judge_token(row, accounts.explained[texts.bounds[h] + at], out)
            unlinked += row.maker == KEPT and not row.covers and kind(row.token) == WORD
            marks += row.maker == KEPT and not row.covers and is_mark(row.token)
            if row.home == IN_QUERY and row.copies < len(query):
                _judge_copy(row, accounts.sources[offset + row.copies], out)
                out.overdone += fates[row.copies] <= SHARED_UNLINKED and kind(row.token) == WORD
        removes_unlinked = match != NO_MATCH and unlinked < origins.differences[match].unlinked_words
        covered = borrowed(accounts.covered, accounts.bounds[h], accounts.bounds[h + 1])
        for k in range(len(query)):
            # A shared word with no link is taken to be translated by the match's words that have none.
            may_be_gone = spots[k].first == NOWHERE and (fates[k] != SHARED_UNLINKED or removes_unlinked)
            if may_be_gone and (kind(query[k]) == WORD or is_meaningful(query[k])):
                _judge_uncovered(query[k], fates[k], covered[k], accounts.sources[offset + k].linked, out)
            elif is_meaningful(query[k]) and spots[k].first != NOWHERE and fates[k] >= CHANGED:
                out.flimsy += covered[k] < _FLIMSY and origins.pool[rows[spots[k].first]].maker == MEMORY
            out.twice += is_meaningful(query[k]) and spots[k].runs > 1
        if len(query) and len(tokens) and kind(query[-1]) == PUNCTUATION and fates[len(query) - 1] >= SLIGHT:
            is_translated_last = spots[len(query) - 1].last == len(tokens) - 1
            out.end_mark_left_out = not is_translated_last and literal(tokens[-1]) != literal(query[-1])
        if match != NO_MATCH:
            _judge_removals(origins.differences[match], unlinked, marks, out)
    return features


@tight
def _judge_removals(difference: np.record, unlinked: int, marks: int, out: np.record) -> None:
    """For a hypothesis that keeps so many of its match's `unlinked` words and `marks`."""
    removed = difference.unlinked_words - unlinked
    if not difference.gone_translated and not out.unlinked_added:
        out.overdone += removed
    if difference.gone_meaningful <= 1:
        out.overdone += max(0.0, difference.spare_marks - marks)
    out.not_taken_out = max(0.0, min(difference.gone_unlinked, difference.unlinked_words) - removed)


@tight
def _judge_token(row: np.record, explained: float, out: np.record) -> None:
    if kind(row.token) != WORD and not is_meaningful(row.token):
        out.marks_left_in += row.fate >= SLIGHT and not is_joiner(row.token)
        return
    out.guessed += row.guessed
    out.orphans += not row.covers and size(row.token) >= _LONG and explained < _ACCOUNTED
    out.uncalled_for += (
        row.maker == MEMORY and not row.covers and size(row.token) > _LONG and explained < _ACCOUNTED
    )
    out.unlinked_added += row.maker == MEMORY and not row.covers
    if row.fate == VITAL and not row.covers:
        out.vital += 1
    elif row.fate >= CHANGED and row.covers:
        out.half_stale += 1
    elif row.fate >= CHANGED and explained >= _ACCOUNTED:
        out.maybe_left_in += 1
    else:
        out.left_in += row.fate >= CHANGED
        out.form_left_in += row.fate == REFORMED
        out.minor_left_in += row.fate == SLIGHT


@tight
def _judge_copy(row: np.record, source: np.record, out: np.record) -> None:
    if kind(row.token) == WORD:
        out.untranslated_minor += not is_meaningful(row.token)
        out.untranslated_known += source.seen / (source.seen + 1) * (1 - source.kept)
        out.untranslated_names += shape(row.token) & (ALL_CAPITALS | CAPITALISED * (row.copies > 0)) > 0


@tight
def _judge_uncovered(token: int, fate: int, covered: float, linked: float, out: np.record) -> None:
    if not is_meaningful(token):
        out.minor_left_out += 1
    elif fate == REFORMED:
        out.form_left_out += 1
        out.lost += covered < _ACCOUNTED and linked >= _USUALLY
    elif is_vital(token) and fate > SHARED_UNLINKED:
        out.vital += 1
    elif covered >= _ACCOUNTED:
        out.maybe_left_out += 1
    elif linked < _USUALLY:
        out.optional_left_out += 1
    elif fate <= SHARED_UNLINKED:
        out.lost += 1
    else:
        out.left_out += 1
