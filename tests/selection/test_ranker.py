import lzma

import numpy as np
import pytest

from tmend import Pipeline, Unit, open_memory
from tmend.evaluation.savings import calibration, savings
from tmend.evaluation.segments import with_matches
from tmend.memory.library import Library
from tmend.pipeline.sources import repairs
from tmend.selection import adjusting
from tmend.selection.columns import Features
from tmend.selection.costs import Stakes
from tmend.selection.exercises import left_out
from tmend.selection.network import Weights, by_rule, fit
from tmend.selection.ranker import rules_alone
from tmend.selection.training import Effort, solve, train

EFFORT = Effort(2, 2, 2, 2, 0.003, Stakes(0.12, 2, 0.3))


def test_the_networks_gradients_are_those_found_numerically():
    random = np.random.default_rng(0)
    weights = Weights(*(random.standard_normal(shape) for shape in ((3, 4), 4, (4, 4), 4, 4)))
    inputs, wanted = random.standard_normal((6, 3)), random.standard_normal(6)

    def loss():
        return ((weights.layers(inputs)[1] @ weights.last - wanted) ** 2).sum() / 2

    for array, slopes in zip(weights, weights.slopes(inputs, lambda scores: scores - wanted), strict=True):
        for place in np.ndindex(array.shape):
            array[place] += 1e-6
            above = loss()
            array[place] -= 2e-6
            below = loss()
            array[place] += 1e-6
            assert slopes[place] == pytest.approx((above - below) / 2e-6, abs=1e-5)


def test_a_network_learns_what_its_rule_misses_and_reads_features_by_name():
    one, other = np.random.default_rng(0).uniform(-1, 1, (2, 20_000))
    wanted = 2 * one + np.abs(other)
    network = fit(
        by_rule({"one": 2}),
        Features.of(one=one, other=other),
        np.arange(len(one) + 1),
        lambda scores, rows: scores - wanted[rows],
        8,
        0.01,
    )
    assert np.abs(network(Features.of(unknown=one, other=other, one=one)) - wanted).mean() < 0.05


def test_the_weights_were_made_for_todays_features(kitchen):
    """If this fails, run benchmarks/train_ranker.py."""
    ranker, exercise = adjusting.general_ranker(), next(left_out(Library.of([kitchen]), range(1, 20), 0.5))
    assert tuple(ranker.hypothesis.names) == solve(ranker, exercise, EFFORT.stakes, False).features.names


@pytest.fixture(scope="module")
def held_out(shared, tmp_path_factory):
    """A memory that the weights were not trained on, and 600 units that are kept out of it."""
    lines = (
        lzma.decompress((shared / "corpora" / "software.en-nl.memory.tsv.xz").read_bytes())
        .decode()
        .split("\n")
    )
    pairs = dict(line.split("\t") for line in lines[20_000:26_000])
    units = [Unit(source, pairs.pop(source)) for source in list(pairs)[::9]]
    path = tmp_path_factory.mktemp("held") / "memory.tsv"
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs.items()))
    memory = open_memory(path, "en", "nl")
    return memory, with_matches(units, [memory])


def figures(memory, segments, **options):
    proposals = Pipeline([memory], **options).translate(
        [each.query for each in segments], 0, [each.reference for each in segments]
    )
    return savings(segments, proposals), calibration(segments, proposals).error


def is_good(saved, confidence_error):
    return saved.edits_saved > 30 and saved.made_worse < 11 and saved.silent < 3 and confidence_error < 7


def test_repair_is_good_on_real_data_and_only_thanks_to_learning(held_out, monkeypatch):
    saved, error = figures(*held_out)
    assert is_good(saved, error), (saved, error)
    assert (saved.stale_numbers, saved.broken_placeholders) == (0, 0)
    chance, oracle = (figures(*held_out, selection=how)[0].edits_saved for how in ("random", "oracle"))
    assert chance + 10 < saved.edits_saved < oracle
    monkeypatch.setattr(repairs, "ranker_of", lambda _: rules_alone())
    assert not is_good(*figures(*held_out))


def test_training_improves_on_the_rules(held_out, monkeypatch):
    memory, _ = held_out
    exercises = list(left_out(Library.of([memory]), range(1, len(memory), 4), 0.1))
    results = []
    for ranker in rules_alone(), train(rules_alone(), exercises, EFFORT, lambda _: None):
        monkeypatch.setattr(repairs, "ranker_of", lambda _, ranker=ranker: ranker)
        results.append(figures(*held_out)[0].edits_saved)
    assert results[1] > results[0] + 3


def test_a_large_memory_adjusts_the_ranker_and_keeps_the_result(held_out, monkeypatch):
    memory, general = held_out[0], adjusting.general_ranker()
    assert adjusting.ranker_of(memory) is general
    monkeypatch.setattr(adjusting, "_LEAST_UNITS", 1000)
    monkeypatch.setattr(adjusting, "_MOST_UNITS", 500)
    assert not np.array_equal(adjusting.ranker_of(memory).final.weights.last, general.final.weights.last)
    assert is_good(*figures(*held_out))
    assert (memory.path.with_name(memory.path.name + ".cache") / "ranker").exists()
