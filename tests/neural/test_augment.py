import os
import random
import signal
import subprocess
import sys

import pytest
from rapidfuzz.distance import Levenshtein

from tmend.neural import augment as augmenting
from tmend.neural.augment import Plan, augment
from tmend.neural.inputs import Recipe
from tmend.text.codes import Code

# The first scores 3/4 against the second and 2/4 against the third, and those two score 2/4.
UNITS = [("a b c d", "ONE"), ("a b c x", "TWO"), ("a b y z", "THREE"), ("nothing alike", "FOUR")]


@pytest.fixture
def run(tmend, make_memory, tmp_path):
    def augmented(units, *options, name="train"):
        result = tmend("augment", "--memory", make_memory(units).path, "-o", tmp_path / "out", *options)
        assert result.code == 0, result.err
        sides = sorted((tmp_path / "out").glob(f"{name}.*"))
        return list(zip(*(side.read_text(encoding="utf-8").splitlines() for side in sides), strict=True))

    return augmented


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ("--format 1", ["a b c d @@@ TWO", "a b c x @@@ ONE", "a b y z @@@ TWO"]),
        ("--format 2", ["a b c d @@@ TWO @@@ THREE", "a b c x @@@ ONE @@@ THREE", "a b y z @@@ TWO @@@ ONE"]),
        ("--format 3 --threshold 0.75", ["a b c d @@@ TWO @@@ @@@", "a b c x @@@ ONE @@@ @@@"]),
    ],
)
def test_the_formats(run, options, lines):
    expected = list(zip(lines, ["ONE", "TWO", "THREE"], strict=False))
    assert run(UNITS, "--mode", "dedicated", *options.split()) == expected


def test_unified_n_best_has_every_bare_source_and_a_line_for_each_match(run):
    lines = run(UNITS, "--n-best", 3)
    assert lines[:3] == [("a b c d", "ONE"), ("a b c d @@@ TWO", "ONE"), ("a b c d @@@ THREE", "ONE")]
    assert lines[9:] == [("nothing alike", "FOUR")]


def test_no_unit_gets_itself_or_a_duplicate(run):
    units = [("Open it", "A"), ("Open it", "B"), ("OPEN it", "C"), ("Open it", "A", "menu")]
    assert run(units, "--mode", "dedicated", "--threshold", 0) == []


def test_of_equal_matches_the_one_changed_last_wins_whenever_it_was_imported(run):
    units = [
        ("a b", "NEW", "", None, "", None, 2000),
        ("a c", "OLD", "", None, "", None, 1000),
        ("a d", "NONE"),
    ]
    assert ("a d @@@ NEW", "NONE") in run(units)


def test_break_tokens_line_breaks_and_codes_do_no_harm(run):
    units = [
        ("a b c @@@ d\ne", "@@@\r\nONE"),
        (f"a b c @@@ d{Code('alone', '1', '<x/>')}", "TWO\u2028LINES\t2"),
    ]
    assert run(units, "--mode", "dedicated") == [
        ("a b c &#64;&#64;&#64; d e @@@ TWO LINES 2", "@@@ ONE"),
        ("a b c &#64;&#64;&#64; d<x/> @@@ &#64;&#64;&#64; ONE", "TWO LINES 2"),
    ]


def test_held_out_files_get_the_best_match_and_a_test_file_keeps_every_line(run, tmp_path):
    (tmp_path / "dev.tsv").write_text("a b c d\tUNO\nno match here\tDOS\n")
    (tmp_path / "test.txt").write_text("a q y z\n\nno match here\n")
    options = (
        "--mode",
        "dedicated",
        "--n-best",
        2,
        "--dev",
        tmp_path / "dev.tsv",
        "--test",
        tmp_path / "test.txt",
    )
    assert run(UNITS, *options, name="dev") == [("a b c d @@@ TWO", "UNO")]
    assert run(UNITS, *options, name="test") == [("a q y z @@@ THREE",), ("",), ("no match here",)]
    assert "valid: {path_src: dev.src" in (tmp_path / "out/opennmt.yaml").read_text()


def test_coverage_passes_over_a_match_that_adds_nothing(run):
    units = [("a b c d e f", "T"), ("a b c d e x", "BEST"), ("a b c d y y", "SAME"), ("z z z d e f", "REST")]
    assert run(units, "--format", 2)[1][0] == "a b c d e f @@@ BEST @@@ SAME"
    assert run(units, "--format", 2, "--coverage")[1][0] == "a b c d e f @@@ BEST @@@ REST"


def test_marks_follow_the_alignment(run, tmp_path):
    things, colours = (
        {"car": "auto", "cup": "tasse", "hat": "hut"},
        {"red": "rot", "old": "alt", "big": "dick"},
    )
    units = [(f"{c} {t}", f"{colours[c]} {things[t]}") for t in things for c in colours]
    units += [*things.items(), *colours.items(), ("a red car", "ein   \n\xa0   rot auto")]
    (tmp_path / "test.txt").write_text("a blue car\n")
    lines = run(units, "--marks", "--test", tmp_path / "test.txt", name="test")
    assert lines == [("a￨S blue￨S car￨S @@@￨S ein￨R rot￨U auto￨R",)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--format 2 --n-best 2", "--format 1"),
        ("--coverage", "--n-best"),
        ("--threshold 50", "from 0 to 1"),
        ("--shards 2", "--cluster"),
        ("--test {folder}/test.src", "is one of the inputs"),
        ("--dev {folder}/missing.tsv", "missing.tsv"),
    ],
)
def test_bad_options_are_refused(tmend, make_memory, tmp_path, options, cause):
    memory = make_memory(UNITS).path
    result = tmend("augment", "--memory", memory, "-o", tmp_path, *options.format(folder=tmp_path).split())
    assert result.code == 1
    assert cause in result.err
    assert not list(tmp_path.glob("train.*"))


@pytest.fixture
def memory(make_memory, monkeypatch):
    """Many ties and duplicates, in many batches."""
    monkeypatch.setattr(augmenting, "_BATCH", 20)
    draw = random.Random(1)
    return make_memory((" ".join(draw.choices("abcdef", k=draw.randint(1, 7))), f"T{n}") for n in range(400))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("threshold", [0.2, 0.5])
def test_the_matches_are_those_of_comparing_every_pair(memory, tmp_path, threshold):
    augment(memory, tmp_path / "out", Plan(Recipe(3, threshold, dedicated=True)), {})
    words = [unit.source.split() for unit in memory.store.units()]
    expected = []
    for source in words:
        longer = [max(len(source), len(other)) for other in words]
        scores = [
            (n - Levenshtein.distance(source, other)) / n for n, other in zip(longer, words, strict=True)
        ]
        best = sorted((score, row) for row, score in enumerate(scores) if threshold <= score < 1)[::-1][:3]
        expected += [[*source, *(f"T{row}" for _, row in best)]] if best else []
    lines = (tmp_path / "out/train.src").read_text().splitlines()
    assert [line.replace("@@@", "").split() for line in lines] == expected


KILLED = """
import os, sys
from tmend.cli import main
from tmend.neural import augment, augment_output

def die_before_the_fourth_note(output, write=augment_output.Output._write_note):
    os.kill(os.getpid(), 9) if output.segments > 60 else write(output)

augment._BATCH, augment_output.Output._write_note = 20, die_before_the_fourth_note
main(sys.argv[1:])
"""


@pytest.mark.parametrize("changed", [False, True])
def test_a_killed_run_resumes_unless_the_memory_changed(tmend, memory, tmp_path, changed):
    command = ["augment", "--memory", memory.path, "--format", "3", "-o"]
    assert (
        subprocess.run([sys.executable, "-c", KILLED, *command, tmp_path / "out"]).returncode
        == -signal.SIGKILL
    )
    assert not (tmp_path / "out/train.src").exists()
    if changed:
        memory.delete(1)
    assert ("Resuming train after 60 segments" in tmend(*command, tmp_path / "out").err) != changed
    tmend(*command, tmp_path / "whole")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


@pytest.fixture(scope="module")
def cluster():
    """A scheduler and two worker processes. A worker that dies is replaced."""
    from distributed import LocalCluster

    with LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0", memory_limit=0
    ) as cluster:
        yield cluster


@pytest.mark.parametrize(("shards", "kill"), [(1, False), (2, False), (7, False), (2, True), (1, True)])
def test_a_cluster_writes_what_one_machine_does(memory, cluster, tmp_path, monkeypatch, shards, kill):
    plan = Plan(Recipe(3))
    augment(memory, tmp_path / "here", plan, {})
    append, killed = augmenting.Output.append, []

    def append_and_kill(output, *batch):
        if kill and output.segments == 60:
            killed.append(cluster.workers[0].pid)
            os.kill(killed[0], signal.SIGKILL)
        append(output, *batch)

    monkeypatch.setattr(augmenting.Output, "append", append_and_kill)
    with cluster.get_client() as client:
        client.wait_for_workers(2, timeout=60)
    augment(memory, tmp_path / "there", plan, {}, cluster.scheduler_address, shards)
    assert len(killed) == kill
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


def test_a_bad_address_is_one_line(tmend, memory, tmp_path):
    result = tmend("augment", "--memory", memory.path, "-o", tmp_path, "--cluster", "pigeon://127.0.0.1")
    assert result.code == 1
    assert result.err.startswith("tmend: cluster pigeon://127.0.0.1: ")
