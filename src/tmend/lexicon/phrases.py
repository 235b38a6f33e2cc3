"""The options for every phrase of a batch: its translations, from all memories and from outside."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tmend.base.hashing import value_of
from tmend.base.kernels import kernel
from tmend.base.ragged import bounds_by, bounds_of, ranks_within
from tmend.base.records import record, records, stacked
from tmend.lexicon import counts as counted
from tmend.lexicon.counts import Counts, count_of
from tmend.lexicon.extraction import BEST, SAMPLE, Searchable, extract, pooled, span_numbers, span_of
from tmend.lexicon.hmm import LONGEST
from tmend.lexicon.offers import NO_OFFER, Offers, fragment_key
from tmend.lexicon.pool import GLOSSARY, IN_OFFER, MT, NOT_COPIED, POOL, add_cover, pool_of
from tmend.lexicon.suffixes import LONGEST_PHRASE
from tmend.lexicon.text import STEM_AT, Text, is_slot, literal, segment, stem
from tmend.text.tokens import NUMBER

SEEN, OFFERED, COPIED, COMPOSED = range(4)
"""Kinds of translation: from a memory, from outside, the phrase itself, or made of shorter ones."""

OPTION = record(
    span=np.int64,
    start=np.int64,  # the translation is the pool's rows start:end
    end=np.int64,
    kind=np.int64,
    chance=np.float64,  # p(translation | phrase)
    weight=np.float64,  # how many occurrences vouch for it
    score=np.float64,  # what the decoder adds for it
)

_RAREST = 0.03  # a translation that fewer of a phrase's occurrences have is taken for a misalignment
_A_GUESS = 0.5  # a word whose translations all have less weight may also be copied
_UNSEEN = 0.5  # added to a count, so that what was seen once is not certain
_INVERSE = 0.4  # the weight of p(phrase | translation) in a score: more prefers rare, specific words
_INVERSE_OF_NOTHING = 0.05
_COPY_CHANCE, _COPY_SCORE = 0.5, -1.0
_TERM_CHANCE, _TERM_SCORE = 0.9, 8.0  # a score that no other translation reaches
_ENGINE_CHANCE = 0.6  # for words that the memory lacks
_FAMILIAR = 3  # a general engine's chance is halved for words that the memory has so often
_WEIGHT_OF_OFFER = 5  # an offer that is certain counts as so many occurrences


class Layer(NamedTuple):
    """A layer of one of the memories, and how much each of its occurrences counts."""

    searchable: Searchable
    ids: np.ndarray
    memory: int
    weight: float


class Options(NamedTuple):
    """Span s has the options[bounds[s]:bounds[s + 1]]: outside offers, then the memories' by chance."""

    bounds: np.ndarray
    options: np.ndarray


def find_options(
    layers: Sequence[Layer], counts: Counts, offers: Offers, queries: Text, wanted: np.ndarray
) -> tuple[Options, np.ndarray]:
    """The options for the phrases of the `wanted` queries, and the pool that they refer to."""
    searched = np.flatnonzero(wanted & (np.diff(queries.bounds) <= LONGEST))
    seen, pool = _seen(layers, counts, queries, searched, pool_of(queries))
    options = stacked([seen, _copied(queries, seen)])
    if len(offers.targets.tokens):
        offered, rows = _offered(offers, counts, queries, len(pool))
        pool = stacked([pool, rows])
        options = stacked([offered[~_is_usual_term(offered, seen, pool)], options])
    options = options.take(np.argsort(options["span"], kind="stable"))
    return Options(bounds_by(options["span"], len(queries.tokens) * LONGEST_PHRASE), options), pool


def _seen(
    layers: Sequence[Layer], counts: Counts, queries: Text, searched: np.ndarray, pool: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The memories' options, and the pool with their rows added."""
    if not layers:
        return records(OPTION, 0), pool
    samples = records(SAMPLE, len(queries.tokens) * LONGEST_PHRASE)
    parts, pools = [], [pool]
    for layer in layers:
        found, sampled = extract(layer.searchable, counts, queries, searched)
        found["weight"] *= layer.weight
        samples["taken"] += layer.weight * sampled["taken"]
        samples["occurrences"] += sampled["occurrences"]
        parts.append(found)
        pools.append(pooled(layer.searchable.pairs, layer.ids, queries, found))
        pools[-1]["memory"] = layer.memory
    found = stacked(parts)
    rows = len(pool) + bounds_of(found["high"] - found["low"])
    kept, weights = _merged(found) if len(layers) > 1 else (np.arange(len(found)), found["weight"])
    common = weights >= _RAREST * samples["taken"][found["span"][kept]]
    kept, weights = kept[common], weights[common]
    found, samples = found.take(kept), samples.take(found["span"][kept])
    chances = weights / (samples["taken"] + _UNSEEN)
    inverse = np.minimum(1, chances * samples["occurrences"] / (found["frequency"] + _UNSEEN))
    scores = np.log(chances) + _INVERSE * np.log(np.where(found["high"] > 0, inverse, _INVERSE_OF_NOTHING))
    place = {"span": found["span"], "start": rows[kept], "end": rows[kept + 1]}
    options = records(OPTION, len(kept), **place, kind=SEEN, chance=chances, weight=weights, score=scores)
    return options, stacked(pools)


def _merged(found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of each span's BEST translations over all layers, and their summed weights."""
    _, firsts, same = np.unique(
        found["key"] + found["span"].astype(np.uint64), return_index=True, return_inverse=True
    )
    weights = np.bincount(same, found["weight"], len(firsts))
    order = np.lexsort((firsts, -weights, found["span"][firsts]))
    best = order[ranks_within(found["span"][firsts[order]]) < BEST]
    return firsts[best], weights[best]


def _copied(queries: Text, seen: np.ndarray) -> np.ndarray:
    """A slot, and a word that has no translation, may stand for itself."""
    known = np.zeros((len(queries.tokens), LONGEST_PHRASE), np.bool_)
    known.flat[seen["span"][(seen["start"] < seen["end"]) & (seen["weight"] > _A_GUESS)]] = True
    tokens = np.flatnonzero(~known[:, 0] | (queries.kinds() >= NUMBER))
    place = {"span": span_numbers(tokens, 1), "start": tokens, "end": tokens + 1}
    return records(OPTION, len(tokens), **place, kind=COPIED, chance=_COPY_CHANCE, score=_COPY_SCORE)


def _is_usual_term(offered: np.ndarray, seen: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """A term that the memory prefers anyway is not pressed, or it would break up longer phrases."""
    if not len(seen):
        return np.zeros(len(offered), np.bool_)
    best, sums = (
        seen.take(np.searchsorted(seen["span"], offered["span"]), mode="clip"),
        bounds_of(pool["token"] >> STEM_AT),
    )
    same_stems = sums[best["end"]] - sums[best["start"]] == sums[offered["end"]] - sums[offered["start"]]
    return (offered["score"] == _TERM_SCORE) & (best["span"] == offered["span"]) & same_stems


def _offered(offers: Offers, counts: Counts, queries: Text, used: int) -> tuple[np.ndarray, np.ndarray]:
    """The options from outside, and the rows to add for them to a pool that has `used` rows."""
    found = _find_offers(offers, counts, queries)
    rows = used + bounds_of(np.diff(offers.targets.bounds)[found["number"]])
    terms = found["maker"] == GLOSSARY
    chances = np.where(terms, _TERM_CHANCE, _ENGINE_CHANCE * _FAMILIAR / (_FAMILIAR + found["rarest"]))
    place = {"span": found["span"], "start": rows[:-1], "end": rows[1:]}
    figures = {"weight": _WEIGHT_OF_OFFER * chances, "score": np.where(terms, _TERM_SCORE, np.log(chances))}
    options = records(OPTION, len(found), **place, kind=OFFERED, chance=chances, **figures)
    return options, _pooled_offers(offers, queries, found, rows[-1] - used)


_FOUND_OFFER = record(
    span=np.int64,
    query=np.int64,
    at=np.int64,  # the phrase is at:end in its query
    end=np.int64,
    number=np.int64,
    maker=np.int64,
    rarest=np.int64,  # how often the memory has the phrase's rarest word
)


@kernel
def _find_offers(offers: Offers, counts: Counts, queries: Text) -> np.ndarray:
    found, used = np.empty(2 * LONGEST_PHRASE * len(queries.tokens), _FOUND_OFFER), 0
    for number in range(len(queries.bounds) - 1):
        query = segment(queries, number)
        for at in range(len(query)):
            rarest = count_of(counts, counted.SOURCE, stem(query[at]))
            for end in range(at + 1, min(at + LONGEST_PHRASE, len(query)) + 1):
                rarest = min(rarest, count_of(counts, counted.SOURCE, stem(query[end - 1])))
                for maker in (GLOSSARY, MT):
                    new = found[used]
                    new.number, new.maker = (
                        value_of(offers.numbers, fragment_key(query[at:end], maker)),
                        maker,
                    )
                    new.span = span_of(queries.bounds[number] + at, end - at)
                    new.query, new.at, new.end, new.rarest = number, at, end, rarest
                    used += new.number != NO_OFFER
    return found[:used]


@kernel
def _pooled_offers(offers: Offers, queries: Text, found: np.ndarray, size: int) -> np.ndarray:
    pool, used = np.zeros(size, POOL), 0
    for each in found:
        query, target = segment(queries, each.query), segment(offers.targets, each.number)
        for j in range(len(target)):
            new = pool[used]
            new.token, new.maker, new.copies = target[j], each.maker, NOT_COPIED
            new.home, new.unit, new.at = IN_OFFER, each.number, j
            for at in range(each.at, each.end):
                if is_slot(new.token) and literal(new.token) == literal(query[at]):
                    new.copies = at
                add_cover(new, at)
            used += 1
    return pool
