"""How much a hypothesis reads like the memory's targets, like its matches, and like its phrases."""

from typing import NamedTuple

import numpy as np

from tmend.base.hashing import Table, chain, empty_table, slot_of, value_of
from tmend.base.kernels import kernel, step, tight
from tmend.base.records import record
from tmend.lexicon import capitals
from tmend.lexicon import counts as counted
from tmend.lexicon.counts import HISTORY, ORDER, Counts, count_of, next_word
from tmend.lexicon.endings import BY_ENDING, BY_WORD, affinity
from tmend.lexicon.extraction import span_of
from tmend.lexicon.hmm import LONGEST
from tmend.lexicon.patterns import pattern_ratios
from tmend.lexicon.phrases import Options
from tmend.lexicon.text import EDGE, JOINT, Text, is_joiner, role, segment, word

_SUPPORT_ORDER = 3
_SCALE = 1000  # support is from 0 to 1, and a table holds integers
_MEMO_A_TOKEN, _MEMO_AT_LEAST = 400, 2000  # n-grams remembered for a query; more take longer to clear

_VIEWS = ((BY_ENDING, BY_ENDING), (BY_ENDING, BY_WORD), (BY_WORD, BY_ENDING))

FLUENCY = record(
    length=np.float32,
    fluency=np.float32,  # the log-probability by the n-gram model
    unseen=(np.float32, ORDER),  # how many of its n-grams of each order are in no target
    not_in_matches=(np.float32, _SUPPORT_ORDER),  # the same, by the weight of the matches that lack them
    not_in_phrases=(np.float32, _SUPPORT_ORDER),
    endings=(np.float32, len(_VIEWS)),  # how well neighbours go together, where the pair itself is unseen
    patterns=(np.float32, 2),  # how well its short words and endings follow the one before, and the two
    odd_joints=np.float32,  # after a word that no compound begins with
    odd_parts=np.float32,  # that no compound goes on with
    two_nouns=np.float32,  # new neighbours that are both capitalised inside a sentence,
    joined_nouns=np.float32,  # and such words after a joint, less other words there
)


class Neighbours(NamedTuple):
    """Query q has the matches bounds[q]:bounds[q + 1]. Their weights add up to 1."""

    targets: Text
    bounds: np.ndarray
    weights: np.ndarray


class _Memo(NamedTuple):
    """What each n-gram adds. One query's hypotheses share most of theirs."""

    rows: Table  # counted from 1; row 0 is the start of a segment
    added: np.ndarray
    histories: np.ndarray
    in_matches: Table
    in_phrases: Table


@kernel
def fluency(
    texts: Text,
    groups: np.ndarray,
    counts: Counts,
    queries: Text,
    neighbours: Neighbours,
    options: Options,
    pool: np.ndarray,
) -> np.ndarray:
    """The FLUENCY of each text. Those of query q are groups[q]:groups[q + 1]. `pool` has only tokens."""
    features, total = np.zeros(len(texts.bounds) - 1, FLUENCY), count_of(counts, counted.TARGET, 0)
    for query in range(len(groups) - 1):
        first, last = groups[query], groups[query + 1]
        if first == last:
            continue
        size = min(len(segment(queries, query)), LONGEST)
        room = min(
            texts.bounds[last] - texts.bounds[first] + last - first, _MEMO_A_TOKEN * size + _MEMO_AT_LEAST
        )
        room += 2 * LONGEST + 2
        in_phrases = _in_phrases(options, pool, queries.bounds[query], size)
        histories = np.empty((room, HISTORY[1]), np.int64)
        memo = _Memo(
            empty_table(room), np.empty(room, FLUENCY), histories, _in_matches(neighbours, query), in_phrases
        )
        counted.begin(counts, histories[0])
        used = 0
        for h in range(first, last):
            tokens = segment(texts, h)[: 2 * LONGEST]
            if used + len(tokens) + 2 > room:
                memo.rows.keys.fill(0)
                used = 0
            used = _add_up(memo, used, counts, total, tokens, features[h])
    return features


@step
def _in_matches(neighbours: Neighbours, query: int) -> Table:
    low, high, bounds = neighbours.bounds[query], neighbours.bounds[query + 1], neighbours.targets.bounds
    table = empty_table(_SUPPORT_ORDER * (bounds[high] - bounds[low] + high - low))
    for match in range(low, high):
        _support(table, segment(neighbours.targets, match), neighbours.weights[match], True)
    return table


@step
def _in_phrases(options: Options, tokens: np.ndarray, start: int, size: int) -> Table:
    own, rows = (
        options.options[options.bounds[span_of(start, 1)] : options.bounds[span_of(start + size, 1)]],
        0,
    )
    for option in own:
        rows += option.end - option.start
    table = empty_table(_SUPPORT_ORDER * rows)
    for option in own:
        _support(table, tokens[option.start : option.end], option.chance, False)
    return table


@tight
def _support(table: Table, tokens: np.ndarray, weight: float, whole: bool) -> None:
    """Whole segments have edges, and their weights add up. A phrase's n-gram has its likeliest's weight."""
    first, end = (-1, len(tokens) + 1) if whole else (0, len(tokens))
    for at in range(end):
        key = np.uint64(0)
        for back in range(at, max(at - _SUPPORT_ORDER, first - 1), -1):
            key = chain(key, np.uint64(word(tokens[back] if 0 <= back < len(tokens) else EDGE)))
            slot, value = slot_of(table, key), int(weight * _SCALE)
            old = table.values[slot]
            table.keys[slot], table.values[slot] = key, min(old + value, _SCALE) if whole else max(old, value)


@tight
def _add_up(memo: _Memo, used: int, counts: Counts, total: int, tokens: np.ndarray, out: np.record) -> int:
    """Add each n-gram's features to `out`. Returns the number of the memo's rows that are now in use."""
    row = 0
    for at in range(len(tokens) + 1):
        token, history = tokens[at] if at < len(tokens) else EDGE, memo.histories[row]
        key = chain(np.uint64(0), np.uint64(word(token)))
        for order in range(ORDER - 1):
            key = chain(key, np.uint64(history[order]))
        slot = slot_of(memo.rows, key)
        if memo.rows.keys[slot] == 0:
            used += 1
            memo.rows.keys[slot], memo.rows.values[slot] = key, used
            _work_out(memo, used, counts, total, history, token)
            earlier, before = tokens[at - 2] if at > 1 else EDGE, tokens[at - 1] if at else EDGE
            _judge_neighbours(memo.added[used], counts, earlier, before, token)
        row = memo.rows.values[slot]
        added = memo.added[row]
        out.length += 1
        out.fluency += added.fluency
        out.patterns[0] += added.patterns[0]
        out.patterns[1] += added.patterns[1]
        out.odd_joints += added.odd_joints
        out.odd_parts += added.odd_parts
        out.two_nouns += added.two_nouns
        out.joined_nouns += added.joined_nouns
        for view in range(len(_VIEWS)):
            out.endings[view] += added.endings[view]
        for order in range(ORDER):
            out.unseen[order] += added.unseen[order]
        for order in range(_SUPPORT_ORDER):
            out.not_in_matches[order] += added.not_in_matches[order]
            out.not_in_phrases[order] += added.not_in_phrases[order]
    return used


@tight
def _work_out(memo: _Memo, row: int, counts: Counts, total: int, history: np.ndarray, token: int) -> None:
    added, after, key = memo.added[row], memo.histories[row], np.uint64(0)
    for n in range(len(history)):
        after[n] = history[n]
    added.fluency = next_word(counts, after, token, total)
    for order in range(ORDER):
        reaches_back = order == 0 or history[order - 1] != 0
        added.unseen[order] = reaches_back and after[ORDER - 1 + order] == 0
    for order in range(_SUPPORT_ORDER):
        key = chain(key, np.uint64(history[order - 1] if order else word(token)))
        added.not_in_matches[order] = 1 - value_of(memo.in_matches, key) / _SCALE
        added.not_in_phrases[order] = 1 - value_of(memo.in_phrases, key) / _SCALE


@tight
def _judge_neighbours(added: np.record, counts: Counts, earlier: int, before: int, token: int) -> None:
    after_one, after_two = pattern_ratios(counts, earlier, before, token)
    added.patterns[0], added.patterns[1] = np.log(np.float32(after_one)), np.log(np.float32(after_two))
    is_new = added.unseen[1] > 0
    added.odd_joints = is_new and role(token) == JOINT
    added.odd_parts = is_new and role(before) == JOINT
    case = np.sign(capitals.usual_case(counts, token, capitals.BY_ENDING)) if is_new else 0
    added.two_nouns = case > 0 and capitals.usual_case(counts, before, capitals.BY_ENDING) > 0
    added.joined_nouns = case if is_joiner(before) else 0
    for view in range(len(_VIEWS)):
        added.endings[view] = (
            affinity(counts, _VIEWS[view][0], before, _VIEWS[view][1], token) if is_new else 0.0
        )
