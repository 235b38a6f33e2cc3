import json

import pytest

from tmend import Pipeline, TmendError, open_engine
from tmend.evaluation.splits import hold_out, subset


@pytest.fixture
def secrets(make_memory):
    """Each source has a word of its own, whose translation only its units can teach."""
    patterns = {
        "Open the {} now": "Jetzt {} öffnen",
        "OPEN the {}  now": "JETZT {} öffnen",
        "_Open the {} now": "{}",
    }
    names = [one + other for one in "bcdfg" for other in "aeiou"]
    return make_memory(
        [(a.format(f"word{name}"), b.format(f"Wort{name}")) for a, b in patterns.items() for name in names]
    )


def test_held_out_pairs_reach_nothing_that_is_derived_from_the_memory(secrets):
    def proposed(memory, sources):
        pipeline = Pipeline([memory], engine=open_engine("phrases", memory))
        proposals = pipeline.translate(sources, alternatives=50)
        return repr((proposals, pipeline.match(sources, 100, 0), pipeline.engine.translate(sources)))

    everything = proposed(
        secrets, [unit.source for unit in secrets.store.units()]
    )  # fills the whole's caches
    with hold_out([secrets], 5) as (test, rest):
        hidden = [unit.target for unit in test]
        assert len(rest) == len(secrets) - 3 * 5
        known = proposed(rest, [unit.source for unit in test])
        stored = b"".join(path.read_bytes() for path in rest.path.parent.rglob("*") if path.is_file())
    assert all(word in everything for word in hidden)
    assert not any(word in known or word.encode() in stored for word in hidden)
    assert not rest.path.parent.exists()


def test_no_system_of_the_command_knows_a_held_out_word(secrets, tmend, tmp_path):
    items = tmp_path / "items.jsonl"
    result = tmend("evaluate", "--hold-out", 5, "-m", secrets.path, "--mt", "phrases", "--outputs", items)
    lines = [json.loads(line) for line in items.read_text(encoding="utf-8").splitlines()]
    assert (result.code, len(lines), len(secrets)) == (0, 5, 75)
    for line in lines:
        hidden = line["source"].split()[2].replace("word", "Wort")
        assert hidden not in " ".join(line["outputs"].values())


def test_the_seed_decides_the_draw(secrets):
    def drawn(seed):
        with hold_out([secrets], 5, seed) as (test, _):
            return test

    assert drawn(1) == drawn(1) != drawn(2)


def test_something_must_be_left(secrets):
    with pytest.raises(TmendError, match="25 of 25 distinct sources"), hold_out([secrets], 25):
        pass


def test_subsets_are_nested(secrets):
    small, large = (set(subset([secrets], share)) for share in (0.25, 0.5))
    assert set() < small < large < set(secrets.store.units())
