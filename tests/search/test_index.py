import lzma

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from tmend.base.ragged import bounds_of
from tmend.search.index import Index
from tmend.text.tokens import tokenize


def flat(segments):
    keys = np.array([word + 1 for segment in segments for word in segment], np.uint64)
    return keys * np.uint64(0x9E3779B97F4A7C15), bounds_of(np.array([len(s) for s in segments], np.int64))


def check(memory, queries, top, threshold, perfect=True, hidden=None):
    """The same rows and scores as comparing every pair, the later row first among equals."""
    rows, scores = Index.build(*flat(memory)).search(*flat(queries), top, threshold, perfect, hidden)
    texts = [
        ["".join(chr(0xE000 + word) for word in segment) for segment in side] for side in (queries, memory)
    ]
    distances = process.cdist(*texts, scorer=Levenshtein.distance, workers=-1).astype(np.int64)
    lengths = np.array([len(segment) for segment in memory])
    for query, apart, found, figures in zip(queries, distances, rows, scores, strict=True):
        longer = np.maximum(lengths, max(1, len(query)))
        every = (longer - apart) / longer
        allowed = (every >= threshold) & (lengths > 0) & bool(query) & (perfect | (every < 1))
        best = np.flatnonzero(allowed if hidden is None else allowed & ~hidden)
        best = best[np.lexsort((-best, -every[best]))][:top]
        assert found.tolist() == [*best, *[-1] * (top - len(best))]
        assert figures[: len(best)].tolist() == every[best].tolist()


segments = st.lists(st.integers(0, 6), max_size=12)
thresholds = st.sampled_from([0, 0.1, 0.3, 1 / 3, 0.5, 0.6, 0.7, 0.75, 0.9, 1])


@settings(max_examples=300)
@given(
    st.lists(segments, min_size=1, max_size=30),
    st.lists(segments, min_size=1, max_size=4),
    st.integers(1, 6),
    thresholds,
    st.booleans(),
)
def test_small_memories_with_repeats_and_ties(memory, queries, top, threshold, perfect):
    check(memory, queries, top, threshold, perfect)


@pytest.mark.parametrize("threshold", [0, 0.3, 0.5, 0.8])
@pytest.mark.parametrize("longest", [10, 63, 65, 129, 300, 700])
def test_many_blocks_with_rare_and_unknown_words(longest, threshold):
    random = np.random.default_rng(longest)

    def words(count):
        return (random.zipf(1.3, count) % 5000).tolist()

    def mutated(segment, unknown=0):
        segment = list(segment)
        for _ in range(random.integers(len(segment) // 2 + 1)):
            at = random.integers(len(segment) + 1)
            segment[at : at + random.integers(3)] = [word + unknown for word in words(random.integers(3))]
        return segment

    seeds = [words(length) for length in (longest, *random.integers(1, longest + 1, 150))]
    memory = [mutated(seeds[n]) for n in random.integers(len(seeds), size=1600)]
    queries = [mutated(seed, unknown=5000 * (n % 2)) for n, seed in enumerate(seeds[:40])]
    check(memory, [*queries, seeds[0]], 5, threshold, hidden=random.random(len(memory)) < 0.1)


@pytest.mark.parametrize("kept", range(1, 10))
def test_a_score_equal_to_the_threshold_counts(kept):
    index = Index.build(*flat([list(range(10))]))
    rows, scores = index.search(*flat([[*range(kept), *[99] * (10 - kept)]]), 1, float(f"0.{kept}"))
    assert (rows.item(), scores.item()) == (0, kept / 10)


@pytest.mark.parametrize("name", ["law.en-fr", "software.en-hu"])
def test_real_memories(shared, name):
    with lzma.open(shared / "corpora" / f"{name}.memory.tsv.xz", "rt", newline="\n") as file:
        sources = [line.split("\t")[0] for line, _ in zip(file, range(40_000), strict=False)]
    lines = (shared / "corpora" / f"{name}.dev.tsv").read_text().split("\n")[:150]
    tokens = tokenize([*(line.split("\t")[0] for line in lines), *sorted(sources, key=len)[-10:], *sources])
    words = np.unique(tokens.keys, return_inverse=True)[1]
    texts = [part.tolist() for part in np.split(words, tokens.bounds[1:-1])]
    check(texts[160:], texts[:160], 5, 0.5)
