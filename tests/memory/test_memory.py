import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tmend import Memory, TmendError, Unit
from tmend.memory import layers
from tmend.memory.cache import Patience
from tmend.text.codes import Code

PAIRS = [("Open the file", "Datei öffnen"), ("Close the file", "Datei schließen")]


def targets(memory, text):
    return [match.target for match in memory.match([text])[0]]


def index_file(memory):
    return memory.path.with_name(memory.path.name + ".cache") / "index"


def test_many_queries_get_the_matches_of_few(make_memory):
    memory = make_memory([(f"line {n % 7} of page {n}", f"Zeile {n}") for n in range(60)])
    memory.prepare()
    memory.correct(5, "corrected")
    queries = [f"line {n % 9} of page {n % 70}" if n % 5 else "nothing alike" for n in range(450)]
    assert memory.match(queries) == memory.match(queries[:225]) + memory.match(queries[225:])


def test_a_unit_that_is_deleted_after_the_search_is_left_out(make_memory):
    memory = make_memory(PAIRS)
    hits = memory.search(["Print the file", "Open the door", "Close the door"])
    memory.delete(1)
    assert [[match.id for match in found] for found in memory.fetch(hits)] == [[2], [], [2]]


def test_writes_are_seen_at_once_with_no_rebuild(make_memory):
    memory = make_memory(PAIRS)
    memory.prepare()
    built, other = index_file(memory).stat().st_mtime_ns, Memory(memory.path)
    added = other.add("Save the file", "Datei speichern")
    assert targets(memory, "Print the file") == ["Datei speichern", "Datei schließen", "Datei öffnen"]
    other.correct(added, "Datei sichern")
    other.delete(1)
    other.add(*PAIRS[1])
    for reader in memory, Memory(memory.path):
        assert targets(reader, "Print the file") == ["Datei schließen", "Datei sichern"]
    assert index_file(memory).stat().st_mtime_ns == built


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.sampled_from(["add", "import", "delete"]), st.text("abc", min_size=2, max_size=4)),
        max_size=25,
    )
)
def test_layers_answer_as_a_fresh_index_would(make_memory, monkeypatch, steps):
    monkeypatch.setattr(layers, "_LATEST", 3)
    monkeypatch.setattr(layers, "_PATIENCE", Patience(0, 12))
    memory, queries = make_memory([("a b c", "x")]), ["a b c", "c c", "b a a b"]
    for number, (action, letters) in enumerate(steps):
        source = " ".join(letters)
        if action == "add":
            memory.add(source, "x")
        elif action == "import":
            memory.add_units("old", [Unit(source, "x", changed=number % 3 or None)])
        for match in memory.match([source], top=1)[0] if action == "delete" else ():
            memory.delete(match.id)
        memory.match(queries)
    found = memory.match(queries, threshold=0.3)
    shutil.rmtree(index_file(memory).parent, ignore_errors=True)
    assert found == Memory(memory.path).match(queries, threshold=0.3)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: b"\xff" * 64 + data[64:]]
)
def test_a_damaged_index_is_rebuilt(make_memory, damage):
    memory = make_memory(PAIRS)
    memory.prepare()
    whole = index_file(memory).read_bytes()
    index_file(memory).write_bytes(damage(whole))
    assert targets(Memory(memory.path), "Open the door") == ["Datei öffnen"]
    assert index_file(memory).read_bytes() == whole


def test_the_index_of_another_memory_at_the_same_path_is_not_used(make_memory):
    first, second = make_memory(PAIRS), make_memory([("Feed the cat", "Katze füttern")])
    first.prepare()
    shutil.copytree(index_file(first).parent, index_file(second).parent)
    assert targets(second, "Feed the dog") == ["Katze füttern"]


def test_a_background_rebuild_takes_over(make_memory):
    memory = Memory(make_memory(PAIRS).path, background=True)
    memory.prepare()
    memory.add_units("many", (Unit(f"line {n} here", f"Zeile {n}") for n in range(1500)))
    assert targets(memory, "line 7 here")[0] == "Zeile 7"
    memory.index._base._rebuilding.join()
    assert [len(hidden) for hidden in memory.index.current().hidden] == [1502, 0, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a"], 5, 70), "from 0 to 1"),
        ((["a"], 0), "from 1 to"),
        (("a",), "a list"),
        ((["a" * 100_001],), "limit"),
    ],
)
def test_bad_arguments(make_memory, arguments, message):
    with pytest.raises(TmendError, match=message):
        make_memory(PAIRS).match(*arguments)


def test_a_memory_of_format_1_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.tmend")) as db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    memory, br = Memory(tmp_path / "old.tmend"), str(Code("alone", "1", '<ph x="1">&lt;br/&gt;</ph>'))
    details = "verb", None, "a.tmx", 100, 200, "reviewer", (("x-client", "demo"),)
    assert (memory.pair, len(memory)) == (("en", "de"), 3)
    assert memory.unit(1) == Unit(f"Open{br}", f"Öffnen{br}", *details)
    assert [found.unit.target for found in memory.store.exact("Close", previous="%d files")] == ["Schließen"]
    assert memory.add("Close", "Schließen") == memory.match(["close"])[0][0].id
    with memory.store.writing() as writer:
        assert writer.take_back(2) == 0
    assert memory.unit(2) == Unit("%d files", "%d Dateien", form=1, origin="a.tmx")
