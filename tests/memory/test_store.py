import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tmend.base.errors import TmendError
from tmend.memory.store import Store
from tmend.text.languages import Pair
from tmend.text.units import Unit

PAIR = Pair("en", "de")


@pytest.fixture
def store(tmp_path):
    return Store.create(tmp_path / "a.tmend", PAIR)


def supply(store, *units):
    with store.writing() as writer:
        return writer.add_import("file", units)


def confirm(store, *fields):
    with store.writing() as writer:
        return writer.confirm(Unit(*fields))


def targets(store, source):
    return [found.unit.target for found in store.exact(source)]


def test_every_field_comes_back(store):
    units = [Unit("a", "b", "menu", 0, "f.tmx", 0, 2, "me", (("note", "ü"),)), Unit("007", "1e3")]
    assert supply(store, *units, units[1]) == (3, 2)
    assert list(store.units()) == units


def test_an_old_file_never_overrides_a_confirmation(store):
    confirm(store, "Log in", "Anmelden")
    supply(store, Unit("Log in", "Einloggen", changed=1546300800), Unit("Log in", "Login"))
    assert targets(store, "Log in") == ["Anmelden", "Einloggen", "Login"]


def test_confirming_again_renews_a_unit_even_against_a_wrong_clock(store):
    first = confirm(store, "Log in", "A")
    supply(store, Unit("Log in", "B", changed=2**33))
    assert confirm(store, "Log in", "A") == first
    assert targets(store, "Log in") == ["A", "B"]


def test_the_preceding_segment_is_known_for_every_supply(store):
    supply(store, Unit("a", "1"), Unit("Open", "Auf"), Unit("b", "2"), Unit("Open", "Auf"))
    assert [store.exact("Open", previous)[0].follows for previous in ("a", "b", "c", "")] == [
        True,
        True,
        False,
        False,
    ]


def test_a_failed_write_changes_nothing(store):
    def failing():
        yield from (Unit(str(number), "x") for number in range(1200))
        raise TmendError("bad line")

    before = store.revision()
    with pytest.raises(TmendError), store.writing() as writer:
        writer.add_import("file", failing())
    assert (len(store), store.imports(), store.revision()) == (0, [], before)


def test_revisions_tell_what_was_added_and_touched(store):
    supply(store, Unit("a", "1"), Unit("b", "2"))
    before = store.revision()
    with store.writing() as writer:
        writer.delete(2)
    assert (confirm(store, "c", "3"), store.touched(before), before.last_unit) == (3, [2], 2)


some_units = st.tuples(st.sampled_from("ab"), st.sampled_from("xy"), st.none() | st.integers(0, 2)).map(
    lambda drawn: Unit(*drawn[:2], changed=drawn[2])
)


@settings(max_examples=40)
@given(st.lists(st.lists(some_units, min_size=1, max_size=5), min_size=1, max_size=4), st.integers(0, 3))
def test_taking_an_import_back_is_as_if_it_had_never_been(tmp_path_factory, files, place):
    place %= len(files)
    folder = tmp_path_factory.mktemp("stores")
    undone, never = (Store.create(folder / name, PAIR) for name in "ab")
    for number, units in enumerate(files):
        for store in [undone, never][: 1 + (number != place)]:
            supply(store, *(unit._replace(origin=str(number)) for unit in units))
    with undone.writing() as writer:
        writer.take_back(place + 1)
    assert list(undone.units()) == list(never.units())


def test_threads_write_and_read_at_once(store):
    def work(number):
        confirm(store, f"s{number}", "t")
        return targets(store, f"s{number}")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(20))) == [["t"]] * 20


@pytest.mark.parametrize("id", [0, 7, 2**70])
def test_unknown_ids_are_errors(store, id):
    with store.writing() as writer:
        for function in store.unit, writer.delete, writer.take_back:
            with pytest.raises(TmendError, match=f"has no \\w+ {id}"):
                function(id)


@pytest.mark.parametrize(
    ("pragma", "message"), [("user_version = 99", "newer"), ("application_id = 1", "not a")]
)
def test_other_databases_are_refused(store, pragma, message):
    sqlite3.connect(store.path).execute(f"PRAGMA {pragma}")
    with pytest.raises(TmendError, match=message):
        Store(store.path)
