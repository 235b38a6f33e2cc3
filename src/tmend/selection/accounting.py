"""Which words a finished translation does not account for, judged from its text and its match alone.

So a repair, an engine's output and a raw match are all judged alike.
"""

from typing import NamedTuple

import numpy as np

from tmend.base.kernels import kernel, tight
from tmend.lexicon import counts as counted
from tmend.lexicon.counts import Counts, count, count_of, link_key
from tmend.lexicon.hmm import LONGEST
from tmend.lexicon.text import NEGATION, SIGN, Text, is_meaningful, kind, literal, role, segment, size, stem
from tmend.repair.mismatches import CHANGED, REFORMED, SLIGHT, VITAL
from tmend.text.tokens import WORD

SOUND, UNTRANSLATED, MISSING, OTHER_FORM, UNSURE, STALE = range(6)
"""Verdicts. STALE is for tokens of the match's source and of the target, and the rest for the query's."""

# Lower values of these take more on trust: fewer false alarms, and more silent errors.
_TRANSLATES = 0.08  # the strength of a link that makes one word a translation of another
_SURE_ONCE, _SURE_AGAIN = 0.45, 0.15  # and that makes it a sure one, if seen once or more often
_KEPT_AS_IT_IS = 0.6  # the share of a word's occurrences that its translators left untranslated
_USUALLY = 0.5  # a word that has a link less often than this need not be translated
_SUBSTANTIAL = 3  # letters of a word that may be the translation of an unknown one


class Cases(NamedTuple):
    """One segment of each for every translation. Without a match, the match's are empty."""

    queries: Text
    targets: Text
    old_sources: Text
    old_targets: Text
    new_fates: Text  # as `compare` gives them
    old_fates: Text


class Verdicts(NamedTuple):
    """For each token."""

    queries: np.ndarray
    targets: np.ndarray
    old_sources: np.ndarray


class _Case(NamedTuple):
    query: np.ndarray
    target: np.ndarray
    old_source: np.ndarray
    old_target: np.ndarray
    added: np.ndarray  # for each token of the target, whether it is a word that the match's target lacks


@kernel
def account(cases: Cases, counts: Counts) -> Verdicts:
    sizes = len(cases.queries.tokens), len(cases.targets.tokens), len(cases.old_sources.tokens)
    verdicts = Verdicts(
        np.zeros(sizes[0], np.int64), np.zeros(sizes[1], np.int64), np.zeros(sizes[2], np.int64)
    )
    added = np.empty(4 * LONGEST, np.bool_)
    for n in range(len(cases.queries.bounds) - 1):
        target, old_target = segment(cases.targets, n), segment(cases.old_targets, n)
        case = _Case(
            segment(cases.queries, n), target, segment(cases.old_sources, n), old_target, added[: len(target)]
        )
        if max(len(target), len(old_target), len(case.query)) > len(added):  # only numbers are mended here
            for k, fate in enumerate(segment(cases.new_fates, n)):
                verdicts.queries[cases.queries.bounds[n] + k] = (
                    MISSING if fate >= REFORMED and fate != SLIGHT else SOUND
                )
            continue
        for j in range(len(target)):
            added[j] = kind(target[j]) == WORD and _times(target[j], target[: j + 1]) > _times(
                target[j], old_target
            )
        _judge_query(case, segment(cases.new_fates, n), counts, verdicts.queries[cases.queries.bounds[n] :])
        outs = (
            verdicts.old_sources[cases.old_sources.bounds[n] :],
            verdicts.targets[cases.targets.bounds[n] :],
        )
        _judge_gone(case, segment(cases.old_fates, n), counts, *outs)
    return verdicts


@tight
def _times(token: int, tokens: np.ndarray) -> int:
    times = 0
    for other in tokens:
        times += literal(other) == literal(token)
    return times


@tight
def _strength(counts: Counts, source: int, target: int) -> float:
    """The geometric mean of the two directions' probabilities."""
    links = count(counts, link_key(stem(source), stem(target)))
    if not links:
        return 0.0
    seen = count_of(counts, counted.SOURCE, stem(source)) * count_of(counts, counted.TARGET, stem(target))
    return links / np.sqrt(seen + 1.0)


@tight
def _is_sure(counts: Counts, source: int, target: int) -> bool:
    once = count(counts, link_key(stem(source), stem(target))) == 1
    return _strength(counts, source, target) >= (_SURE_ONCE if once else _SURE_AGAIN)


@tight
def _is_translated(counts: Counts, source: int, tokens: np.ndarray) -> bool:
    for token in tokens:
        if literal(token) == literal(source) or _strength(counts, source, token) >= _TRANSLATES:
            return True
    return False


@tight
def _best_reason(counts: Counts, query: np.ndarray, token: int) -> float:
    best = 0.0
    for source in query:
        best = max(best, 1.0 if literal(source) == literal(token) else _strength(counts, source, token))
    return best


@tight
def _usually_linked(counts: Counts, source: int) -> bool:
    seen = count_of(counts, counted.SOURCE, stem(source))
    return count_of(counts, counted.LONE_SOURCE, stem(source)) <= (1 - _USUALLY) * (seen + 2)


@tight
def _judge_query(case: _Case, fates: np.ndarray, counts: Counts, out: np.ndarray) -> None:
    spare = removed = 0  # added words that nothing explains may translate what the memory does not know
    for j in range(len(case.target)):
        if case.added[j] and size(case.target[j]) >= _SUBSTANTIAL:
            spare += _best_reason(counts, case.query, case.target[j]) < _TRANSLATES
    for token in case.old_target:
        removed += _times(token, case.old_target) > _times(token, case.target)
    for k in range(len(case.query)):
        source, is_new = case.query[k], fates[k] >= REFORMED
        if kind(source) != WORD:
            continue
        copied = translated = sure = False
        for j in range(len(case.target)):
            if case.added[j]:
                copied |= literal(case.target[j]) == literal(source)
                translated |= is_new and _strength(counts, source, case.target[j]) >= _TRANSLATES
                sure |= is_new and _is_sure(counts, source, case.target[j])
        if copied:
            kept = count(counts, link_key(stem(source), stem(source)))
            is_usual = kept > _KEPT_AS_IT_IS * (count_of(counts, counted.SOURCE, stem(source)) + 1.5)
            out[k] = SOUND if is_usual or role(source) == SIGN else UNTRANSLATED
        elif not is_meaningful(source):
            continue
        elif translated:
            out[k] = SOUND if sure or spare else UNSURE
        elif not is_new:
            was_there = (
                removed
                and _usually_linked(counts, source)
                and _is_translated(counts, source, case.old_target)
            )
            out[k] = (
                MISSING
                if was_there and not spare and not _is_translated(counts, source, case.target)
                else SOUND
            )
        elif spare and role(source) != NEGATION:
            continue
        elif len(case.old_source) or _usually_linked(counts, source):
            out[k] = OTHER_FORM if fates[k] == REFORMED else MISSING


@tight
def _judge_gone(
    case: _Case, fates: np.ndarray, counts: Counts, out: np.ndarray, out_target: np.ndarray
) -> None:
    removed = False
    for token in case.old_target:
        removed |= kind(token) == WORD and _times(token, case.old_target) > _times(token, case.target)
    for i in range(len(case.old_source)):
        gone = case.old_source[i]
        if fates[i] < CHANGED or kind(gone) != WORD:
            continue
        if not removed and (fates[i] == VITAL or _usually_linked(counts, gone)):
            out[i] = STALE
        for j in range(len(case.target)):
            kept = not case.added[j] and _times(case.target[j], case.target) == _times(
                case.target[j], case.old_target
            )
            strength = (
                _strength(counts, gone, case.target[j]) if kept and kind(case.target[j]) == WORD else 0.0
            )
            if strength >= 2 * _TRANSLATES and strength > 3 * _best_reason(
                counts, case.query, case.target[j]
            ):
                out[i] = out_target[j] = STALE
