"""Where a query differs from each of its matches, and the match's target with its slots filled.

For the query "Open the lid 3 times" and the match "Open the door 2 times", the one mismatch is "door" to
"lid". The 2 is a slot that the match's target copies, so it simply becomes the query's 3.
"""

from typing import NamedTuple

import numpy as np

from tmend.base.kernels import kernel, tight
from tmend.base.records import record
from tmend.lexicon.counts import Bitext
from tmend.lexicon.links import Pair, is_copied, pair_at, twin_of
from tmend.lexicon.offers import Offers, lacks_term
from tmend.lexicon.pool import IN_UNIT, KEPT, NOT_COPIED, POOL, SOURCE, STALE, add_cover
from tmend.lexicon.text import (
    HYPHEN,
    NEGATION,
    Text,
    ending,
    is_mark,
    is_masked,
    is_meaningful,
    is_slot,
    is_symbol,
    is_vital,
    kind,
    letters,
    literal,
    role,
    segment,
    stem,
)
from tmend.repair.pairing import NO_PARTNER, pair_moved, partners_of
from tmend.text.tokens import CLOSE, NUMBER, OPEN, PUNCTUATION, VARIABLE, WORD

SHARED, SHARED_UNLINKED, REFORMED, SLIGHT, CHANGED, VITAL = range(6)
"""What became of a token between the match's source and the query, seen from either. It is in both, and
perhaps has no link; the other side has another form of it; or it is on one side only, and is a mark or a
minor word, a meaningful word, or a negation or a sign."""

MISMATCH = record(
    match=np.int64,
    old_start=np.int64,  # the match's source has old_start:old_end
    old_end=np.int64,
    new_start=np.int64,  # where the query has new_start:new_end
    new_end=np.int64,
    room_before=np.int64,  # how many tokens are the same on both sides, just before it
    room_after=np.int64,
)
DIFFERENCE = record(
    changed_words=np.float32,  # tokens of both sides in its mismatches, that may call for other words
    changed_marks=np.float32,  # the other tokens in them
    other_variables=np.float32,
    new_meaningful=np.float32,
    gone_meaningful=np.float32,
    gone_translated=np.float32,  # those of them that the target does not just copy
    gone_unlinked=np.float32,  # those of them whose translation was not found
    unlinked_words=np.float32,  # of its target
    spare_marks=np.float32,  # the unlinked marks of its target, less the marks that are gone from its source
    like_for_like=np.float32,  # mismatches whose last words end alike, and so may be of one part of speech
)


class Comparison(NamedTuple):
    mismatches: np.ndarray  # in order of match, then of place
    rows: np.ndarray  # for the pool: one for each token of the matches' targets
    differences: np.ndarray  # one for each match
    fates: Text  # for each match, what each token of its query is to it
    old_fates: np.ndarray  # for each token of the matches' sources


class _Work(NamedTuple):
    """One match beside its query."""

    pair: Pair
    query: np.ndarray
    partners: np.ndarray
    old_fates: np.ndarray
    new_fates: np.ndarray


@kernel
def compare(pairs: Bitext, matches: np.ndarray, queries: Text, offers: Offers) -> Comparison:
    """`pairs` holds the unit of each match."""
    mismatches, used = np.empty(len(pairs.source.tokens) + len(matches), MISMATCH), 0
    rows, differences = np.zeros(len(pairs.target.tokens), POOL), np.zeros(len(matches), DIFFERENCE)
    bounds = np.zeros(len(matches) + 1, np.int64)
    for m in range(len(matches)):
        bounds[m + 1] = bounds[m] + len(segment(queries, matches[m].query))
    fates, old_fates = (
        np.full(bounds[-1], CHANGED, np.int64),
        np.full(len(pairs.source.tokens), CHANGED, np.int64),
    )
    for m in range(len(matches)):
        pair, query = pair_at(pairs, m), segment(queries, matches[m].query)
        theirs = old_fates[pairs.source.bounds[m] : pairs.source.bounds[m + 1]]
        work = _Work(pair, query, partners_of(pair.source, query), theirs, fates[bounds[m] : bounds[m + 1]])
        first, terms = used, offers.terms[queries.bounds[matches[m].query] :]
        used = _find_mismatches(work, offers, terms, m, mismatches, used)
        _mark_moved(work)
        _classify(pair.source, work.old_fates, query, work.new_fates)
        _fill(work, matches[m], rows[pairs.target.bounds[m] :])
        _sum_up(work, mismatches[first:used], differences[m])
    return Comparison(mismatches[:used], rows, differences, Text(fates, bounds), old_fates)


@tight
def _share(work: _Work, i: int, k: int) -> None:
    work.partners[i] = k
    work.old_fates[i] = work.new_fates[k] = SHARED if work.pair.forth[i, 0] >= 0 else SHARED_UNLINKED


@tight
def _find_mismatches(
    work: _Work, offers: Offers, terms: np.ndarray, match: int, out: np.ndarray, used: int
) -> int:
    source, query, old_start, new_start = work.pair.source, work.query, 0, 0
    run, follows_mismatch = 0, False  # of tokens that are the same
    for i in range(len(source) + 1):
        k = len(query) if i == len(source) else work.partners[i]
        if i < len(source):
            if not _is_same(work, i, offers, terms):
                continue
            _share(work, i, k)
        old, new = source[old_start:i], query[new_start:k]
        if follows_mismatch:
            out[used - 1].room_after = run
        if _is_respelled(old, new):
            for at in range(max(len(old), len(new))):
                _share(work, min(old_start + at, i - 1), min(new_start + at, k - 1))
            run, follows_mismatch = 0, False
        elif not (_are_tags(old) and _are_tags(new)):
            each = out[used]
            each.old_start, each.old_end, each.new_start, each.new_end = old_start, i, new_start, k
            each.match, each.room_before, each.room_after = match, run, 0
            used, run, follows_mismatch = used + 1, 0, True
        elif len(old) or len(new):  # tags are put in place when the words are settled
            run, follows_mismatch = 0, False
        old_start, new_start, run = i + 1, k + 1, run + 1
    return used


@tight
def _is_same(work: _Work, i: int, offers: Offers, terms: np.ndarray) -> bool:
    """Whether a token's translation serves for its partner. A term's must be the glossary's."""
    k = work.partners[i]
    if k == NO_PARTNER or lacks_term(offers, terms[k], work.pair.target):
        return False
    can_be_filled = (is_masked(work.query[k]) or is_symbol(work.query[k])) and is_copied(work.pair, i)
    return can_be_filled or literal(work.pair.source[i]) == literal(work.query[k])


@tight
def _is_respelled(old: np.ndarray, new: np.ndarray) -> bool:
    """Whether the same letters are only spaced or hyphenated otherwise, as in "login" and "log-in"."""
    for tokens in (old, new):
        for token in tokens:
            if kind(token) != WORD and role(token) != HYPHEN:
                return False
    return len(old) != len(new) and min(len(old), len(new)) > 0 and letters(old) == letters(new)


@tight
def _are_tags(tokens: np.ndarray) -> bool:
    others = 0
    for token in tokens:
        others += kind(token) != OPEN and kind(token) != CLOSE
    return others == 0


@tight
def _mark_moved(work: _Work) -> None:
    """A token that the query has in another place is still the same token."""
    for i in range(len(work.partners)):
        if work.partners[i] == NO_PARTNER:
            k = pair_moved(work.pair.source[i], work.query, work.partners)
            if k != NO_PARTNER:
                _share(work, i, k)


@tight
def _classify(old: np.ndarray, old_fates: np.ndarray, new: np.ndarray, new_fates: np.ndarray) -> None:
    """Give a fate to the tokens that are not shared."""
    for i in range(len(old)):
        for k in range(len(new) if old_fates[i] == CHANGED and kind(old[i]) == WORD else 0):
            related = stem(old[i]) == stem(new[k]) or role(old[i]) == role(new[k]) == NEGATION
            if related and old_fates[i] == new_fates[k] == CHANGED and literal(old[i]) != literal(new[k]):
                old_fates[i] = new_fates[k] = REFORMED
    for tokens, fates in ((old, old_fates), (new, new_fates)):
        for at in range(len(tokens)):
            if fates[at] == CHANGED:
                fates[at] = (
                    VITAL if is_vital(tokens[at]) else CHANGED if is_meaningful(tokens[at]) else SLIGHT
                )


@tight
def _replaced_twin(work: _Work, j: int) -> int:
    """As `twin_of`, but also for a symbol where the query has another."""
    pair, i = work.pair, work.pair.back[j, 0]
    if i >= 0 and is_symbol(pair.target[j]) and literal(pair.source[i]) == literal(pair.target[j]):
        is_replaced = work.partners[i] != NO_PARTNER and literal(work.query[work.partners[i]]) != literal(
            pair.source[i]
        )
        return i if is_replaced else -1
    return twin_of(pair, j)


@tight
def _fill(work: _Work, match: np.record, rows: np.ndarray) -> None:
    pair, partners = work.pair, work.partners
    for j in range(len(pair.target)):
        row, twin = rows[j], _replaced_twin(work, j)
        row.home, row.memory, row.unit, row.at = IN_UNIT, match.memory, match.id, j
        if twin >= 0 and partners[twin] != NO_PARTNER:
            row.token, row.copies, row.maker = work.query[partners[twin]], partners[twin], SOURCE
            add_cover(row, partners[twin])
            continue
        for i in range(max(pair.back[j, 0], 0), pair.back[j, 1] + 1):
            if pair.forth[i, 0] <= j <= pair.forth[i, 1]:
                row.fate = max(row.fate, work.old_fates[i])
                if work.old_fates[i] == SHARED:
                    add_cover(row, partners[i])
        stale = row.fate != SHARED and not row.covers
        row.token, row.copies, row.maker = pair.target[j], NOT_COPIED, STALE if stale else KEPT


@tight
def _sum_up(work: _Work, mismatches: np.ndarray, out: np.record) -> None:
    pair, query = work.pair, work.query
    for each in mismatches:
        for i in range(each.old_start, each.old_end):
            spelled_out = is_slot(pair.source[i]) and kind(pair.source[i]) < OPEN and not is_copied(pair, i)
            _count_change(kind(pair.source[i]) == WORD or spelled_out or _is_one(pair.source[i]), out)
            out.spare_marks -= kind(pair.source[i]) == PUNCTUATION
            out.gone_meaningful += work.old_fates[i] >= CHANGED
            out.gone_translated += work.old_fates[i] >= REFORMED and not is_copied(pair, i)
            out.gone_unlinked += work.old_fates[i] >= CHANGED and pair.forth[i, 0] < 0
        for k in range(each.new_start, each.new_end):
            _count_change(
                kind(query[k]) == WORD or (_is_one(query[k]) and each.old_start < each.old_end), out
            )
            out.new_meaningful += work.new_fates[k] >= CHANGED
        if each.old_start < each.old_end and each.new_start < each.new_end:
            out.like_for_like += ending(pair.source[each.old_end - 1]) == ending(query[each.new_end - 1])
    for i in range(len(pair.source)):
        if kind(pair.source[i]) == VARIABLE and work.partners[i] != NO_PARTNER:
            out.other_variables += literal(pair.source[i]) != literal(query[work.partners[i]])
    for j in range(len(pair.target)):
        out.spare_marks += pair.back[j, 0] < 0 and is_mark(pair.target[j])
        out.unlinked_words += pair.back[j, 0] < 0 and kind(pair.target[j]) == WORD


@tight
def _is_one(token: int) -> bool:
    """The number 1 often has its own wording, as in "article premier"."""
    return kind(token) == NUMBER and not is_masked(token)


@tight
def _count_change(calls_for_words: bool, out: np.record) -> None:
    out.changed_words += calls_for_words
    out.changed_marks += not calls_for_words
