"""Whether a hypothesis orders, joins and inflects its words as the memory does."""

import numpy as np

from tmend.base.kernels import borrowed, kernel, tight
from tmend.base.records import record
from tmend.lexicon.counts import SOURCE, TARGET, Counts, count_of
from tmend.lexicon.forms import FormChances, edge_ratios, form_chances
from tmend.lexicon.hmm import LONGEST
from tmend.lexicon.junctions import junction, junction_chances, junction_forms
from tmend.lexicon.ordering import last_word
from tmend.lexicon.pool import IN_QUERY, KEPT
from tmend.lexicon.text import Text, has_place, is_slot, segment
from tmend.selection.spots import NOWHERE, SPOT, Origins, find_spots

# Each chance is measured against a typical one, so that leaving a word out gains nothing.
_TYPICAL_ORDER, _TYPICAL_JUNCTION, _TYPICAL_FORMS, _TYPICAL_ENDING, _TYPICAL_WORD = 0.5, 0.1, 0.003, 0.05, 0.1
_LEAST_RATIO = 0.02
_EQUAL_TOKENS = 20  # added to both sides, so that a tiny memory's languages are about as long as each other

GRAMMAR = record(
    length_ratio=np.float32,  # of all the memory's targets to its sources,
    too_long=np.float32,  # and the tokens that it has beyond that
    swaps=np.float32,
    jumps=np.float32,
    order_by_first=np.float32,  # these and the rest are sums of logarithms of chances
    order_by_second=np.float32,
    order_at_end=np.float32,
    junctions=np.float32,  # how many are new; those that were seen as they stand are not judged
    junction=np.float32,
    junction_by_first=np.float32,
    junction_by_second=np.float32,
    junction_forms=np.float32,
    form_by_ending=np.float32,  # of the words that were put in
    form_by_previous=np.float32,
    form_by_next=np.float32,
    form_by_word=np.float32,
    opening=(np.float32, 2),  # of its first word, given the query's first and last
    closing=(np.float32, 2),
)


@kernel
def grammar(texts: Text, origins: Origins, queries: Text, counts: Counts, habits: np.ndarray) -> np.ndarray:
    features, spots = np.zeros(len(origins.queries), GRAMMAR), np.empty(LONGEST, SPOT)
    length_ratio = (count_of(counts, TARGET, 0) + _EQUAL_TOKENS) / (
        count_of(counts, SOURCE, 0) + _EQUAL_TOKENS
    )
    for h in range(len(features)):
        query, tokens = segment(queries, origins.queries[h])[:LONGEST], segment(texts, h)[: 2 * LONGEST]
        rows = borrowed(origins.rows, texts.bounds[h], texts.bounds[h] + len(tokens))
        find_spots(rows, origins.pool, spots[: len(query)])
        out, own = features[h], habits[queries.bounds[origins.queries[h]] :]
        before, end = NOWHERE, last_word(tokens)
        out.length_ratio, out.too_long = length_ratio, len(tokens) - length_ratio * len(query)
        if len(query) and len(tokens):
            _judge_edges(query, tokens, counts, out)
        for k in range(len(query)):
            if not has_place(query[k]) or spots[k].first == NOWHERE:
                continue
            row = origins.pool[rows[spots[k].last]]
            out.order_at_end += _against(
                own[k].ends if spots[k].last >= end else 1 - own[k].ends, _TYPICAL_ORDER
            )
            if row.maker != KEPT and row.home != IN_QUERY and not is_slot(query[k]):
                _judge_form(form_chances(counts, query, k, row.token), out)
            if before != NOWHERE and spots[k].first != spots[before].first:
                _judge_order(spots, own, before, k, out)
                low, high = min(spots[before].first, spots[k].first), max(spots[before].last, spots[k].last)
                if rows[high] - rows[low] != high - low or row.home == IN_QUERY:
                    _judge_junction(query, tokens, spots, before, k, counts, out)
            before = k
    return features


@tight
def _judge_edges(query: np.ndarray, tokens: np.ndarray, counts: Counts, out: np.record) -> None:
    opening, closing = edge_ratios(counts, query, tokens, True), edge_ratios(counts, query, tokens, False)
    for given in range(2):
        out.opening[given], out.closing[given] = _against(opening[given], 1), _against(closing[given], 1)


@tight
def _judge_form(chances: FormChances, out: np.record) -> None:
    out.form_by_ending += _against(chances.by_ending, _TYPICAL_ENDING)
    out.form_by_previous += _against(chances.by_previous, chances.by_ending)
    out.form_by_next += _against(chances.by_next, chances.by_ending)
    out.form_by_word += _against(chances.by_word, _TYPICAL_WORD)


@tight
def _judge_order(spots: np.ndarray, habits: np.ndarray, a: int, b: int, out: np.record) -> None:
    swapped, by_first, by_second = (
        spots[b].first < spots[a].first,
        habits[a].swaps_next,
        habits[b].swaps_previous,
    )
    out.swaps += swapped
    out.jumps += abs(spots[b].first - spots[a].last - (b - a))
    out.order_by_first += _against(by_first if swapped else 1 - by_first, _TYPICAL_ORDER)
    out.order_by_second += _against(by_second if swapped else 1 - by_second, _TYPICAL_ORDER)


@tight
def _judge_junction(
    query: np.ndarray, tokens: np.ndarray, spots: np.ndarray, a: int, b: int, counts: Counts, out: np.record
) -> None:
    met = junction(query, a, b, tokens, (spots[a].first, spots[a].last), (spots[b].first, spots[b].last))
    general, by_first, by_second = junction_chances(counts, met)
    out.junctions += 1
    out.junction += _against(general, _TYPICAL_JUNCTION)
    out.junction_by_first += _against(by_first, _TYPICAL_JUNCTION)
    out.junction_by_second += _against(by_second, _TYPICAL_JUNCTION)
    out.junction_forms += _against(junction_forms(counts, met), _TYPICAL_FORMS)


@tight
def _against(chance: float, typical: float) -> float:
    return np.log(np.float32(chance / typical + _LEAST_RATIO))
