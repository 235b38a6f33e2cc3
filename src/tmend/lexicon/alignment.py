"""Word alignment: HMMs in both directions that are trained to agree (Liang et al. 2006), on stems.

Pairs are aligned a chunk at a time, shortest first. A chunk takes the link counts of those before it as
its prior, so memory does not grow with the square of the segments' lengths, and a unit that is added
later is aligned in just the same way. A pair's own counts are left out when it is aligned, which keeps
rare words from collecting links.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from tmend.base.hashing import Table, make_table, slot_of
from tmend.base.kernels import in_threads, kernel, step, tight
from tmend.lexicon.counts import (
    SOURCE,
    TARGET,
    Bitext,
    Counts,
    count,
    key_of,
    link_key,
    no_counts,
)
from tmend.lexicon.hmm import LONGEST, diagonal_posteriors, jump_weights, posteriors
from tmend.lexicon.links import choose_links, pair_at
from tmend.lexicon.tallying import added, tally
from tmend.lexicon.text import (
    MINOR,
    NEGATION,
    SIGN,
    Text,
    is_meaningful,
    is_slot,
    literal,
    role,
    segment,
    shape,
    size,
    stem,
)
from tmend.text.tokens import CAPITALISED

_FIRST_CELLS = 3_000_000  # a cell is a source token beside a target token
_CHUNK_CELLS = 400_000
_WELL_KNOWN = 2_000_000  # counts in a prior, past which new pairs need not learn from one another
_REVISED_CELLS = 60_000_000
_SETTLED_CELLS = 60_000_000  # after so many, a second round changes few links
_FEW_TOKENS = 2000  # with fewer, a pair's own counts are much of all there is, and mostly stay in
# Tuned on repair's results. Each trades links that are wrong against links that are missed.
_ALONE = 0.15  # the weight of having no link
_ITS_OWN_TRANSLATION = np.float32(0.3)  # added for the same word, "pump" and "Pumpe", or two negations
_A_MINOR_WORD = np.float32(0.3)  # an article seldom translates a word with a meaning
_BESIDE_ANCHOR = np.float32(0.02)
_LEAST_ANCHOR, _AN_ENDING = 4, 2  # letters
_ANOTHER_SLOT = np.float32(1e-3)
_LEAST_SMOOTHING = np.float32(0.05)
_AGREEMENT = np.float32(0.8)  # how far a link counts by its two directions' product, and not by their mean
_DIAGONAL = 1.5  # the pull of word order before jumps are modelled,
_ORDER_FOR_NEW_WORDS = 0.7  # and what is left of it in a tiny memory
_HALF_ORDER = 100  # tokens of a memory at which word order has half its weight
_FIRST_ROUNDS, _TINY_FIRST_ROUNDS = (3, 3), (15, 3)  # without jumps, and with
_LATER_ROUNDS, _SETTLED_ROUNDS, _REVISING_ROUNDS = (0, 2), (0, 1), (0, 1)
_NEGLIGIBLE = 1e-3


class _Chunk(NamedTuple):
    """Each pair has a stretch of `entries`: its cells, its source tokens, its target tokens."""

    entries: np.ndarray  # an index into `known`
    known: np.ndarray  # counts: the prior's, and those of the chunk
    shares: np.ndarray  # what each entry has added to its count


def align(source: Text, target: Text, prior: Table | None, advance: Callable[[float], None]) -> Bitext:
    """Align pairs, given the counts of others if there are any. `advance` is told shares of the work."""
    links = (np.full((len(side.tokens), 2), -1, np.int16) for side in (source, target))
    pairs, jumps, nothing = Bitext(source, target, *links), jump_weights(), no_counts()
    cells = np.diff(source.bounds).clip(1, LONGEST) * np.diff(target.bounds).clip(1, LONGEST)
    order = np.argsort(cells, kind="stable")
    chunks = np.split(order, np.flatnonzero(np.diff(np.cumsum(cells[order]) // _CHUNK_CELLS)) + 1)
    work = cells.sum() + min(cells.sum(), _REVISED_CELLS) + 1

    def run(rows: np.ndarray, learned: Table, rounds: tuple[int, int], again: bool = False) -> None:
        keys, own = tally(pairs, rows if again else rows[:0], links_only=True)
        _align(
            pairs, rows, Counts(prior or nothing, nothing, learned, make_table(keys, -own)), jumps, *rounds
        )
        advance(cells[rows].sum() / work)

    if prior and len(prior.keys) > _WELL_KNOWN:
        list(in_threads(lambda rows: run(rows, nothing, _LATER_ROUNDS), chunks))
        return pairs
    done = _FIRST_CELLS // _CHUNK_CELLS
    rows = np.concatenate(chunks[:done])
    run(rows, nothing, _TINY_FIRST_ROUNDS if cells.sum() < 10 * _FEW_TOKENS else _FIRST_ROUNDS)
    if len(chunks) <= done:
        return pairs
    counted = tally(pairs, rows, links_only=True)
    while done < len(chunks):  # each wave learns from all before it, whatever the number of cores
        wave, table = chunks[done : done * 3 // 2], make_table(*counted)
        rounds = _LATER_ROUNDS if done * _CHUNK_CELLS < _SETTLED_CELLS else _SETTLED_ROUNDS
        list(in_threads(partial(run, learned=table, rounds=rounds), wave))
        counted = added([counted, tally(pairs, np.concatenate(wave), links_only=True)])
        done += len(wave)
    table = make_table(*counted)
    revise = partial(run, learned=table, rounds=_REVISING_ROUNDS, again=True)
    list(in_threads(revise, chunks[: _REVISED_CELLS // _CHUNK_CELLS]))
    return pairs


@step
def _sides(pairs: Bitext, row: int) -> tuple[np.ndarray, np.ndarray]:
    """A pair's tokens, or none if it is too long."""
    source, target = segment(pairs.source, row), segment(pairs.target, row)
    return (source, target) if max(len(source), len(target)) <= LONGEST else (source[:0], target[:0])


@step
def _gather(pairs: Bitext, rows: np.ndarray, prior: Counts) -> _Chunk:
    cells = 0
    for row in rows:
        source, target = _sides(pairs, row)
        cells += len(source) * len(target) + len(source) + len(target)
    keys, used = np.empty(cells, np.uint64), 0
    for row in rows:
        source, target = _sides(pairs, row)
        for theirs in target:
            for ours in source:
                keys[used] = link_key(stem(ours), stem(theirs))
                used += 1
        for tokens, what in ((source, SOURCE), (target, TARGET)):
            for token in tokens:
                keys[used] = key_of(what, stem(token))
                used += 1
    numbers = Table(np.zeros(cells * 5 // 4 + 8, np.uint64), np.empty(cells * 5 // 4 + 8, np.int32))
    entries, distinct = np.empty(cells, np.int32), 0
    for at in range(cells):
        key = keys[at]
        slot = slot_of(numbers, key)
        if numbers.keys[slot] == 0:
            numbers.keys[slot], numbers.values[slot], keys[distinct] = key, distinct, key
            distinct += 1
        entries[at] = numbers.values[slot]
    known = np.empty(distinct, np.float32)
    for at in range(distinct):
        known[at] = count(prior, keys[at])
    return _Chunk(entries, known, np.zeros(cells, np.float32))


@kernel
def _align(
    pairs: Bitext, rows: np.ndarray, prior: Counts, weights: np.ndarray, plain: int, jumping: int
) -> None:
    """Incremental EM: `plain` rounds without jumps, then `jumping` rounds with them."""
    chunk = _gather(pairs, rows, prior)
    total = 2.0 + count(prior, key_of(TARGET, 0))
    for row in rows:
        total += pairs.target.bounds[row + 1] - pairs.target.bounds[row]
    # Among a handful of pairs word order would outvote the counts, so it is for words that have none.
    order = total / (total + _HALF_ORDER) if total < _FEW_TOKENS else 1.0
    for round in range(plain + jumping):
        at = 0
        for row in rows:
            source, target = _sides(pairs, row)
            end = at + len(source) * len(target) + len(source) + len(target)
            here = _Chunk(chunk.entries[at:end], chunk.known, chunk.shares[at:end])
            forth, back, target_alone, source_alone = _emissions(source, target, here, total)
            if round < plain:
                forth, back = (
                    diagonal_posteriors(forth, target_alone, _DIAGONAL * order),
                    diagonal_posteriors(back, source_alone, _DIAGONAL * order),
                )
            else:
                jumps = (
                    weights
                    if order == 1
                    else weights
                    ** np.float32(max(order, _ORDER_FOR_NEW_WORDS * _novelty(here, len(target)) ** 2))
                )
                forth, back = posteriors(forth, target_alone, jumps), posteriors(back, source_alone, jumps)
            _update(here, forth, back)
            if round == plain + jumping - 1:
                choose_links(pair_at(pairs, row), forth, back)
            at = end


@tight
def _novelty(chunk: _Chunk, length: int) -> float:
    """The share of a pair's target tokens that are in no other pair."""
    new = 0
    for entry in chunk.entries[len(chunk.entries) - length :]:
        new += chunk.known[entry] < 1.5
    return new / max(1, length)


@step
def _emissions(
    source: np.ndarray, target: np.ndarray, chunk: _Chunk, total: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """p(target token | source token) and the reverse, and each token's weight for having no link."""
    width, length = len(source), len(target)
    others, own = np.empty(len(chunk.entries), np.float32), np.float32(total / (total + _FEW_TOKENS))
    for at in range(len(others)):
        others[at] = max(np.float32(0), chunk.known[chunk.entries[at]] - own * chunk.shares[at])
    seen, smoothing = others[width * length :], _LEAST_SMOOTHING + own
    usual, scale = np.empty(len(seen), np.float32), np.empty(len(seen), np.float32)
    for at in range(len(seen)):
        usual[at], scale[at] = (seen[at] + 1) / total, 1 / (seen[at] + smoothing)
    forth, back = np.empty((length, width), np.float32), np.empty((width, length), np.float32)
    for j in range(length):
        for i in range(width):
            links = others[j * width + i]
            there = (links + smoothing * usual[width + j]) * scale[i]
            here = (links + smoothing * usual[i]) * scale[width + j]
            are_slots, same = (
                is_slot(source[i]) and is_slot(target[j]),
                literal(source[i]) == literal(target[j]),
            )
            are_negations = role(source[i]) == role(target[j]) == NEGATION
            if same or are_negations or (not are_slots and stem(source[i]) == stem(target[j])):
                there, here = there + _ITS_OWN_TRANSLATION, here + _ITS_OWN_TRANSLATION
            elif role(target[j]) == MINOR and is_meaningful(source[i]):
                there, here = there * _A_MINOR_WORD, here * _A_MINOR_WORD
            elif are_slots:
                there, here = there * _ANOTHER_SLOT, here * _ANOTHER_SLOT
            forth[j, i], back[i, j] = there, here
    _favour_anchors(source, target, forth, back)
    for at in range(len(seen)):
        usual[at] *= _ALONE
    return forth, back, usual[width:], usual[:width]


@tight
def _favour_anchors(source: np.ndarray, target: np.ndarray, forth: np.ndarray, back: np.ndarray) -> None:
    """A name, a sign or a word like "pump" and "Pumpe" has no other translation in its unit."""
    for i in range(len(source)):
        stands_out = size(source[i]) >= _LEAST_ANCHOR or shape(source[i]) & CAPITALISED
        if not (role(source[i]) == SIGN or (is_meaningful(source[i]) and stands_out)):
            continue
        for j in range(len(target)):
            if stem(source[i]) == stem(target[j]) and size(target[j]) - size(source[i]) <= _AN_ENDING:
                for other in range(len(target)):
                    _damp(source, target, i, other, forth, back)
                for other in range(len(source)):
                    _damp(source, target, other, j, forth, back)


@tight
def _damp(
    source: np.ndarray, target: np.ndarray, i: int, j: int, forth: np.ndarray, back: np.ndarray
) -> None:
    if stem(source[i]) != stem(target[j]):
        forth[j, i] *= _BESIDE_ANCHOR
        back[i, j] *= _BESIDE_ANCHOR


@tight
def _update(chunk: _Chunk, forth: np.ndarray, back: np.ndarray) -> None:
    length, width = forth.shape
    for j in range(length):
        for i in range(width):
            product, mean = forth[j, i] * back[i, j], (forth[j, i] + back[i, j]) * np.float32(0.5)
            share = mean + _AGREEMENT * (np.sqrt(product) - mean)
            _set_share(chunk, j * width + i, share)
    for at in range(length * width, len(chunk.entries)):
        _set_share(chunk, at, np.float32(1))


@tight
def _set_share(chunk: _Chunk, at: int, share: np.float32) -> None:
    if abs(share - chunk.shares[at]) > _NEGLIGIBLE:
        chunk.known[chunk.entries[at]] += share - chunk.shares[at]
        chunk.shares[at] = share
