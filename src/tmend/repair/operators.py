"""Patching operators (σ, σ′, τ, τ′), as in section 3.1 of Ortega et al. (2019).

σ is a gap in the match's source with up to two words of context on each side, and σ′ is the same stretch
of the query. τ is where σ's translation is in the match's target: where an outside translation of σ occurs
word for word, or else where the alignment puts it. τ′ is a translation of σ′. What τ and τ′ share at their
ends is trimmed, so that operators may share context, and those that then make the same edit pool their
evidence.
"""

from typing import NamedTuple

import numpy as np

from tmend.base.hashing import chain
from tmend.base.kernels import borrowed, kernel, tight
from tmend.base.records import record
from tmend.lexicon.counts import Bitext
from tmend.lexicon.links import Pair, pair_at
from tmend.lexicon.offers import Offers
from tmend.lexicon.phrases import COMPOSED, COPIED, OFFERED, SEEN
from tmend.lexicon.pool import GLOSSARY, MT
from tmend.lexicon.text import Text, is_joiner, is_slot, literal, segment
from tmend.repair.gaps import CONTEXTS, NO_SPAN, Fillings
from tmend.repair.places import (
    FOUND,
    MOST_SITES,
    MOST_STRANGERS,
    SITE,
    STRANGERS_FIRST,
    STRANGERS_LAST,
    is_stranger,
    locate,
)

_MOST_EDITS = 64  # for one gap: the first found have the least context
_OFFER_FOUND, _OFFER_ALIGNED = 2.5, 0.8  # how much an outside translation counts, by how its place was found

EDIT = record(
    gap=np.int64,
    low=np.int64,  # it replaces low:high of the match's target
    high=np.int64,
    start=np.int64,  # by `Operators.rows[start:end]`
    end=np.int64,
    key=np.uint64,  # the same for the same words in the same place
)
EVIDENCE = record(
    support=np.float32,  # the summed chances of the phrases that make this edit, by how sure their place is
    in_context=np.float32,  # the same, by their words of context
    chance=np.float32,  # the best of those chances
    weight=np.float32,  # the most occurrences behind one
    both_sides=np.float32,  # the best chance of one with context on both sides
    untranslated=np.float32,  # 1 if it puts in the query's words untranslated
    composed=np.float32,
    sure=np.float32,
    offered=np.float32,
)


class Operators(NamedTuple):
    edits: np.ndarray  # in order of gap
    evidence: np.ndarray
    rows: np.ndarray  # of the pool


class _Match(NamedTuple):
    pair: Pair
    pool: np.ndarray
    base: int  # the pool's row for its target's first token


class _Trial(NamedTuple):
    """One τ′ in one place. σ is the source's start:end."""

    site: np.record
    filling: np.record
    start: int
    end: int
    before: int  # words of context
    after: int


@kernel
def find_operators(
    pairs: Bitext, filled: Text, pool: np.ndarray, offers: Offers, gaps: np.ndarray, fillings: Fillings
) -> Operators:
    """`filled` has the matches' targets with the queries' slots. They are the last rows of the pool."""
    room, sites = len(gaps) * _MOST_EDITS + 1, np.zeros(MOST_SITES, SITE)
    rows = np.empty(_rows_needed(gaps, fillings), np.int64)
    out, used = Operators(np.empty(room, EDIT), np.zeros(room, EVIDENCE), rows), 0
    out.edits[0].start = 0
    for number in range(len(gaps)):
        gap, first = gaps[number], used
        target = segment(filled, gap.match)
        match = _Match(
            pair_at(pairs, gap.match), pool, len(pool) - len(filled.tokens) + filled.bounds[gap.match]
        )
        for context in range(len(CONTEXTS)):
            span, (before, after) = gap.spans[context], CONTEXTS[context]
            if span == NO_SPAN or fillings.bounds[span] == fillings.bounds[span + 1]:
                continue
            start, end = gap.old_start - before, gap.old_end + after
            for place in range(locate(match.pair, target, offers, start, end, gap, sites)):
                for filling in borrowed(fillings.fillings, fillings.bounds[span], fillings.bounds[span + 1]):
                    if filling.kind != COPIED or before + after == 0:  # context is never copied
                        trial = _Trial(sites[place], filling, start, end, before, after)
                        used = _try(match, trial, fillings.rows, out, first, used)
        for n in range(first, used):
            out.edits[n].gap = number
    return Operators(out.edits[:used], out.evidence[:used], rows[: out.edits[used].start])


@tight
def _rows_needed(gaps: np.ndarray, fillings: Fillings) -> int:
    needed = 0
    for gap in gaps:
        longest = 0
        for span in gap.spans:
            for n in range(fillings.bounds[span], fillings.bounds[span + 1] if span != NO_SPAN else 0):
                longest = max(longest, fillings.fillings[n].end - fillings.fillings[n].start)
        needed += (_MOST_EDITS + 1) * (longest + MOST_STRANGERS)
    return needed


@tight
def _try(
    match: _Match, trial: _Trial, filling_rows: np.ndarray, out: Operators, first: int, used: int
) -> int:
    """Draft an edit in out.edits[used]. Keep it unless it equals one of its gap's, which begin at `first`."""
    edit, free = out.edits[used], out.edits[used].start
    _draft(match, trial, filling_rows, edit, out.rows)
    maker = match.pool[out.rows[edit.start]].maker if edit.start < edit.end else np.int16(-1)
    _trim(match, edit, out.rows)
    same = first
    while out.edits[same].key != edit.key:
        same += 1
    if same - first < _MOST_EDITS:
        _add_evidence(out.evidence[same], trial, (maker == MT) | (maker == GLOSSARY))
    if same == used and used - first < _MOST_EDITS:
        out.edits[used + 1].start = edit.end
        return used + 1
    edit.start = free
    return used


@tight
def _draft(match: _Match, trial: _Trial, filling_rows: np.ndarray, edit: np.record, rows: np.ndarray) -> None:
    edit.low, edit.high, edit.end = trial.site.low, trial.site.high, edit.start
    if trial.site.kind == STRANGERS_FIRST:
        _keep_strangers(match, trial, edit, rows)
    for at in range(trial.filling.start, trial.filling.end):
        rows[edit.end] = filling_rows[at]
        edit.end += 1
    if trial.site.kind == STRANGERS_LAST:
        _keep_strangers(match, trial, edit, rows)
    if edit.start == edit.end and edit.low < edit.high:  # a part that is dropped takes its joiner along
        target = match.pair.target
        if edit.low > 0 and is_joiner(target[edit.low - 1]) and not is_joiner(target[edit.high - 1]):
            edit.low -= 1
        elif edit.high < len(target) and is_joiner(target[edit.high]) and not is_joiner(target[edit.low]):
            edit.high += 1


@tight
def _keep_strangers(match: _Match, trial: _Trial, edit: np.record, rows: np.ndarray) -> None:
    for j in range(edit.low, edit.high):
        if is_stranger(match.pair, j, trial.start, trial.end):
            rows[edit.end] = match.base + j
            edit.end += 1


@tight
def _trim(match: _Match, edit: np.record, rows: np.ndarray) -> None:
    """Take off what the old and the new words share at their ends, and give the edit its key."""
    pool, base = match.pool, match.base
    while (
        edit.low < edit.high
        and edit.start < edit.end
        and _stands_for(pool[base + edit.low], pool[rows[edit.start]])
    ):
        edit.low, edit.start = edit.low + 1, edit.start + 1
    while (
        edit.low < edit.high
        and edit.start < edit.end
        and _stands_for(pool[base + edit.high - 1], pool[rows[edit.end - 1]])
    ):
        edit.high, edit.end = edit.high - 1, edit.end - 1
    changes_nothing = edit.low == edit.high and edit.start == edit.end
    if changes_nothing:
        edit.low = edit.high = 0
    edit.key = chain(np.uint64(edit.low), np.uint64(edit.high))
    for at in range(edit.start, edit.end):
        edit.key = chain(edit.key, np.uint64(literal(pool[rows[at]].token)))


@tight
def _stands_for(old: np.record, new: np.record) -> bool:
    """Whether a token of the match can stay in place of a new one. A slot must be the query's own."""
    return literal(old.token) == literal(new.token) and (not is_slot(new.token) or old.copies == new.copies)


@tight
def _add_evidence(seen: np.record, trial: _Trial, from_outside: bool) -> None:
    filling, site = trial.filling, trial.site
    attested = (filling.kind == SEEN) | (filling.kind == OFFERED)
    chance = filling.chance * site.sure if attested else 0.0
    seen.support += chance
    seen.in_context += chance * (trial.before + trial.after)
    seen.chance = max(seen.chance, chance)
    seen.weight = max(seen.weight, filling.weight)
    seen.sure = max(seen.sure, site.sure)
    if trial.before and trial.after:
        seen.both_sides = max(seen.both_sides, chance)
    if filling.kind == COPIED:
        seen.untranslated = 1
    if filling.kind == COMPOSED:
        seen.composed = max(seen.composed, filling.chance)
    if from_outside:
        seen.offered = max(
            seen.offered, filling.chance * (_OFFER_FOUND if site.kind == FOUND else _OFFER_ALIGNED)
        )
