"""How well a query's words explain a hypothesis's, and how well those cover the query's."""

from typing import NamedTuple

import numpy as np

from tmend.base.hashing import Table, chain, empty_table, fetch_ahead, slot_of, value_of
from tmend.base.kernels import borrowed, kernel, step, tight
from tmend.base.records import record
from tmend.lexicon import counts as counted
from tmend.lexicon.counts import Counts, count, count_of, link_key
from tmend.lexicon.extraction import span_of
from tmend.lexicon.hmm import LONGEST
from tmend.lexicon.phrases import Options
from tmend.lexicon.pool import GLOSSARY, MT
from tmend.lexicon.text import Text, is_joiner, is_masked, is_slot, literal, segment, stem

# These shape features that the ranker then weighs, so it has to be trained again when one changes.
_SCALE = 1000  # a table holds integers
_LONGEST_OFFER = 3  # an outside translation of a phrase of up to so many words counts as links
_OFFER_SHARE = 0.1  # of its source word's occurrences
_COPIED_WORD = 0.6  # the links that a word has to itself
_LIKELY = 0.1  # a token is fully accounted for by a link of this probability
_A_REASON = 0.003  # a product of the two directions' probabilities that makes a word a reason for another
_LEAST_EXPLAINED, _LEAST_COVERED = 0.002, 0.07  # what is added before a logarithm is taken
_MOST_WORDS = 4000  # distinct tokens that are remembered for a query

ADEQUACY = record(
    explained=np.float32,  # the sum of log p(token | its best source word)
    unexplained=np.float32,  # tokens that usually have a link, and have no reason here
    repeated=np.float32,  # tokens that come more often than they have reasons
    covered=np.float32,  # the sum of log p(source word | its best token)
    uncovered=np.float32,  # source words that usually have a link, and have none here
)
_SOURCE_WORD = record(
    seen=np.float32,
    linked=np.float32,  # the share of its occurrences that have a link
    kept=np.float32,  # and that are linked to the word itself
)
_TARGET_WORD = record(
    best=np.float32,
    explained=np.float32,
    unexplained=np.float32,
    reasons=np.int32,
    uses=np.int32,  # so far in this hypothesis,
    hypothesis=np.int32,  # which is this one
)


class Accounts(NamedTuple):
    """The ADEQUACY of each text, and the figures for single words that it was summed from."""

    features: np.ndarray
    sources: np.ndarray  # for each token of the queries
    explained: np.ndarray  # for each token of the texts, its likeliest link
    covered: np.ndarray  # the same for each token of text h's query, at bounds[h]:bounds[h + 1]
    bounds: np.ndarray


class _Memo(NamedTuple):
    """What has been worked out for one query. Its hypotheses share most of their words."""

    query: np.ndarray
    sources: np.ndarray
    rows: Table
    targets: np.ndarray
    covers: np.ndarray  # [target word, source word]
    offered: Table


@kernel
def adequacy(
    texts: Text, groups: np.ndarray, counts: Counts, queries: Text, options: Options, pool: np.ndarray
) -> Accounts:
    """The texts of query q are groups[q]:groups[q + 1]."""
    bounds = np.zeros(len(texts.bounds), np.int64)
    for number in range(len(groups) - 1):
        for h in range(groups[number], groups[number + 1]):
            bounds[h + 1] = bounds[h] + min(len(segment(queries, number)), LONGEST)
    explained, covered = np.zeros(len(texts.tokens), np.float32), np.zeros(bounds[-1], np.float32)
    out = Accounts(
        np.zeros(len(bounds) - 1, ADEQUACY), _sources(counts, queries.tokens), explained, covered, bounds
    )
    for number in range(len(groups) - 1):
        first, last, query = groups[number], groups[number + 1], segment(queries, number)[:LONGEST]
        if first == last:
            continue
        room, start = min(texts.bounds[last] - texts.bounds[first], _MOST_WORDS) + 1, queries.bounds[number]
        targets, covers = np.empty(room, _TARGET_WORD), np.empty((room, len(query)), np.float32)
        offered = _offered_links(options, pool, query, start)
        memo, used = _Memo(query, out.sources[start:], empty_table(room), targets, covers, offered), 0
        for h in range(first, last):
            if used + min(len(segment(texts, h)), 2 * LONGEST) > room:
                memo.rows.keys.fill(0)
                used = 0
            used = _add_up(memo, used, counts, texts, h, out)
    return out


@step
def _sources(counts: Counts, tokens: np.ndarray) -> np.ndarray:
    sources = np.empty(len(tokens), _SOURCE_WORD)
    for i in range(len(tokens)):
        source, own = sources[i], stem(tokens[i])
        source.seen = count_of(counts, counted.SOURCE, own)
        source.linked = 1 - count_of(counts, counted.LONE_SOURCE, own) / (source.seen + 1)
        source.kept = count(counts, link_key(own, own)) / max(source.seen, 1)
    return sources


@step
def _offered_links(options: Options, pool: np.ndarray, query: np.ndarray, start: int) -> Table:
    """The best chance with which an outside translation pairs each source stem with a target stem."""
    size = 0
    for n in range(options.bounds[span_of(start, 1)], options.bounds[span_of(start + len(query), 1)]):
        option = options.options[n]
        size += (option.end - option.start) * (option.start < option.end and _is_offered(pool[option.start]))
    table = empty_table(size * _LONGEST_OFFER)
    for at in range(len(query) if size else 0):
        for length in range(1, _LONGEST_OFFER + 1):
            span = span_of(start + at, length)
            for option in options.options[options.bounds[span] : options.bounds[span + 1]]:
                for row in pool[option.start : option.end]:
                    for i in range(at, min(at + length, len(query)) if _is_offered(row) else 0):
                        key = link_key(stem(query[i]), stem(row.token))
                        slot, value = slot_of(table, key), int(_SCALE * option.chance / length)
                        table.keys[slot], table.values[slot] = key, max(table.values[slot], value)
    return table


@tight
def _is_offered(row: np.record) -> bool:
    return (row.maker == MT) | (row.maker == GLOSSARY)


@tight
def _add_up(memo: _Memo, used: int, counts: Counts, texts: Text, h: int, accounts: Accounts) -> int:
    """Account for text h. Returns the number of the memo's rows that are now in use."""
    out, tokens = accounts.features[h], segment(texts, h)[: 2 * LONGEST]
    covered = borrowed(accounts.covered, accounts.bounds[h], accounts.bounds[h + 1])
    for at in range(len(tokens)):
        key = chain(np.uint64(1), np.uint64(literal(tokens[at])))
        slot = slot_of(memo.rows, key)
        if memo.rows.keys[slot] == 0:
            memo.rows.keys[slot], memo.rows.values[slot] = key, used
            _work_out(memo, used, counts, tokens[at])
            used += 1
        target, covers = memo.targets[memo.rows.values[slot]], memo.covers[memo.rows.values[slot]]
        target.uses, target.hypothesis = target.uses + 1 if target.hypothesis == h else 1, h
        accounts.explained[texts.bounds[h] + at] = target.best
        out.explained += target.explained
        out.unexplained += target.unexplained
        out.repeated += target.uses > target.reasons and not is_joiner(tokens[at])
        for i in range(len(covered)):
            covered[i] = covers[i] if covers[i] > covered[i] else covered[i]
    product = 1.0
    for i in range(len(covered)):
        product *= covered[i] + _LEAST_COVERED
        out.uncovered += memo.sources[i].linked ** 2 * max(0.0, 1 - covered[i] / _LIKELY)
    out.covered = np.log(product)
    return used


@tight
def _work_out(memo: _Memo, row: int, counts: Counts, token: int) -> None:
    target, seen = memo.targets[row], count_of(counts, counted.TARGET, stem(token))
    best, reasons = 0.0, 0
    for source in memo.query:
        fetch_ahead(counts.base, link_key(stem(source), stem(token)))
    for i in range(len(memo.query)):
        key, source_seen = link_key(stem(memo.query[i]), stem(token)), memo.sources[i].seen
        offered = value_of(memo.offered, key) / _SCALE * (1 + _OFFER_SHARE * source_seen)
        links = max(0 if is_masked(token) else count(counts, key), offered)
        same = literal(token) == literal(memo.query[i])
        links += _COPIED_WORD * same
        forth, back = links / (source_seen + 1), min(1.0, links / (seen + 1))
        if same and is_slot(token):
            forth = back = 1.0
        both = np.sqrt(forth * back)
        memo.covers[row, i], best = (back + both) / 2, max(best, (forth + both) / 2)
        reasons += forth * back > _A_REASON
    linked = 1 - count_of(counts, counted.LONE_TARGET, stem(token)) / (seen + 1)
    target.best, target.explained = best, 0.0 if is_joiner(token) else np.log(best + _LEAST_EXPLAINED)
    target.unexplained = linked * linked * max(0.0, 1 - best / _LIKELY)
    target.reasons, target.hypothesis = max(reasons, 1), -1
