"""The ways to corrupt an SQLite file, or to lose what is in its log."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tmend import Glossary, Memory, Pipeline, TmendError, Unit, import_files, open_document, open_memory
from tmend.memory import database, locks
from tmend.memory.store import Store
from tmend.text.languages import Pair

PAIR = Pair("en", "de")
PATH = Path("m")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux's locks and users")


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(database, "_CHECKPOINT_SECONDS", 3600)
    with closing(Store.create(PATH, PAIR)) as made:
        add(made, "one")
        yield made


def add(store, source, target="x"):
    with store.writing() as writer:
        return writer.confirm(Unit(source, target))


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert not done.stderr
    return done.stdout.strip()


def sources_elsewhere(path="m"):
    """As another process sees them. It removes the log as it leaves, if it takes the memory for unused."""
    query = "SELECT group_concat(source, ' ') FROM units"
    return python(
        f"import sqlite3; db = sqlite3.connect({path!r})\n"
        f"print(db.execute({query!r}).fetchone()[0]); db.close()"
    )


def killed_after(statement):
    """Leave a write in the log alone, as a killed process does, and as 0.2.0 did on any exit."""
    python(f"import os, sqlite3; sqlite3.connect('m').executescript({statement!r}) and os._exit(0)")


KILLED_WRITE = """
import os, pathlib
from tmend.memory.store import Store
from tmend.text.units import Unit
with (store := Store(pathlib.Path("m"))).writing() as writer:
    writer.confirm(Unit("two", "x"))
os._exit(0)
"""


@pytest.mark.parametrize("name", ["m", "m-wal", "m-shm", "link.tsv", "."])
@pytest.mark.parametrize(
    "use",
    [
        open_memory,
        lambda path: open_document(path, PAIR),
        lambda path: Glossary(path, PAIR),
        lambda path: import_files("other", [path], *PAIR),
        lambda path: import_files("m", [path]),
    ],
    ids=["memory", "document", "glossary", "import", "import into itself"],
)
def test_tmend_keeps_its_locks_whatever_the_memory_is_given_as(monkeypatch, store, use, name):
    def held():
        files = {str(Path(name).stat().st_ino) for name in ("m", "m-shm")}
        lines = map(str.split, Path("/proc/locks").read_text().splitlines())
        return {words[5] for words in lines if words[1] == "POSIX" and words[5].split(":")[2] in files}

    Path("link.tsv").symlink_to("m")
    before = held()
    with suppress(TmendError, IsADirectoryError):
        use(Path(name))
    assert len(before) == 2 and held() == before


def test_a_program_may_copy_a_memory_that_it_has_open(store, tmp_path_factory):
    shutil.copytree(".", tmp_path_factory.mktemp("backup"), dirs_exist_ok=True)
    assert sources_elsewhere() == "one"
    add(store, "two")
    assert sources_elsewhere() == "one two"


def test_closing_takes_no_lock_from_another_connection(store):
    with closing(sqlite3.connect("m", isolation_level=None)) as db:
        db.execute("SELECT * FROM units").fetchall()
        store.close()
        sources_elsewhere()
        db.execute("UPDATE units SET source = 'changed'")
        assert sources_elsewhere() == "changed"


def test_opening_and_closing_leaks_no_descriptor(store):
    store.close()
    locks.close_unused()
    before = len(list(Path("/proc/self/fd").iterdir()))
    for _ in range(5):
        len(Store(PATH))
    assert len(list(Path("/proc/self/fd").iterdir())) <= before


@pytest.mark.parametrize("beside_a_server", [False, True])
def test_after_a_command_the_one_file_is_the_memory(tmend, store, beside_a_server):
    if not beside_a_server:
        store.close()
    assert tmend("correct", 1, "corrected", "-m", "m").code == 0
    assert [unit.target for unit in Store(Path(shutil.copy("m", "copy"))).units()] == ["corrected"]


def test_a_program_need_not_close_its_memory(store):
    store.close()
    python(KILLED_WRITE.replace("os._exit(0)", ""))
    assert [path.name for path in Path().iterdir()] == ["m"]
    assert sources_elsewhere() == "one two"


def test_writes_reach_the_file_while_it_stays_open(monkeypatch):
    monkeypatch.setattr(database, "_CHECKPOINT_SECONDS", 0.01)
    add(other := Store(PATH), "two")
    while other._database._logged:
        time.sleep(0.01)
    assert not Path("m-wal").stat().st_size
    assert sources_elsewhere(shutil.copy("m", "copy")) == "one two"


@pytest.mark.parametrize("with_shm", [True, False])
def test_a_log_left_beside_a_memory_of_format_1_is_taken_in(store, with_shm):
    store.close()
    PATH.unlink()
    killed_after("PRAGMA journal_mode = WAL;" + Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    assert Path("m-wal").stat().st_size
    if not with_shm:
        Path("m-shm").unlink()
    with open_memory("m") as memory:
        assert len(memory) == 3
    assert len(Store(Path(shutil.copy("m", "copy")))) == 3


def test_a_deleted_memory_leaves_no_log_to_its_successor(store):
    store.close()
    python(KILLED_WRITE)
    PATH.unlink()
    assert len(Store.create(PATH, PAIR)) == 0


@pytest.mark.parametrize(
    ("left", "expected"),
    [((), "one"), (("m-wal", "m-shm"), "one two"), (("m-wal",), "m: its latest changes are in m-wal")],
)
def test_a_read_only_folder_gives_the_latest_or_a_refusal(store, tmp_path, left, expected):
    store.close()
    python(KILLED_WRITE)
    for name in {"m-wal", "m-shm"} - {*left}:
        Path(name).unlink()
    for name in "m", *left:
        Path(name).chmod(0o444)
    tmp_path.chmod(0o555)
    said = python("""
import ctypes, pathlib
from tmend.base.errors import TmendError
from tmend.memory.store import Store
# Root may write anywhere until it gives up its capabilities, which `access` asks for by the secure bits.
libc = ctypes.CDLL(None)
libc.prctl(28, 4, 0, 0, 0)
libc.capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())
try:
    store = Store(pathlib.Path("m"))
    print(*(unit.source for unit in store.units()), end=", and ")
    with store.writing():
        pass
except TmendError as error:
    print(error)
""")
    tmp_path.chmod(0o755)
    assert said.startswith(expected if expected[:2] == "m:" else f"{expected}, and m: cannot be changed")
    assert {path.name for path in Path().iterdir()} == {"m", *left}


def test_a_memory_that_is_moved_while_open_keeps_what_it_had_and_takes_no_more(store):
    PATH.rename("moved")
    with pytest.raises(TmendError, match="m: was moved, replaced or deleted"):
        add(store, "two")
    assert sources_elsewhere("moved") == "one"


@pytest.mark.parametrize("put", [os.replace, shutil.copyfile])
def test_a_file_put_in_the_place_of_an_open_memory_is_left_alone(store, put):
    with closing(Store.create(Path("backup"), PAIR)) as backup:
        add(backup, "old")
    store._database._checkpoint(0)
    put("backup", "m")
    with pytest.raises(TmendError, match="was moved, replaced or deleted"):
        add(store, "two")
    store.close()
    assert sources_elsewhere() == "old"


def test_a_write_is_not_acknowledged_if_the_memory_went_meanwhile(store):
    with pytest.raises(TmendError, match="deleted"), store.writing() as writer:
        writer.confirm(Unit("two", "x"))
        PATH.unlink()


def test_a_log_that_is_deleted_while_open_loses_nothing(store):
    Path("m-wal").unlink()
    Path("m-shm").unlink()
    add(store, "two")
    assert sources_elsewhere() == "one two"


def test_a_symbolic_link_shares_the_log_and_a_hard_link_stops_writes(store):
    Path("soft").symlink_to("m")
    add(Store(Path("soft")), "two")
    Path(".m.1234abcd.part").hardlink_to("m")  # left by a first import that was killed
    add(store, "three")
    Path("hard").hardlink_to("m")
    with pytest.raises(TmendError, match="hard link"):
        add(store, "four")
    assert sources_elsewhere() == "one two three"


@pytest.mark.parametrize(
    ("block", "expected"), [("if True", "one child parent"), ("with store.reading()", "one parent")]
)
def test_a_forked_child_has_locks_of_its_own_or_is_refused(store, block, expected):
    store.close()
    said = python(f"""
import os, pathlib
from tmend.base.errors import TmendError
from tmend.memory.store import Store
from tmend.text.units import Unit
def add(source):
    with store.writing() as writer:
        writer.confirm(Unit(source, "x"))
store, (wait, go) = Store(pathlib.Path("m")), os.pipe()
{block}:
    child = os.fork()
if not child:
    try:
        len(store)
        os.read(wait, 1)
        add("child")
    except TmendError as error:
        print(error, flush=True)
    os._exit(0)
store.close()
os.write(go, b".")
os.wait()
add("parent")
""")
    assert sources_elsewhere() == expected
    assert ("forked" in said) == ("child" not in expected)


@pytest.mark.parametrize("command", [("delete", 3), ("undo", 1)])
def test_removed_text_is_gone_from_every_file(tmend, store, command):
    store.close()
    # As 0.2.0 wrote it: when the first page was split, copies of its rows stayed behind.
    with store.writing() as writer, store.reading() as db:
        db.execute("PRAGMA secure_delete = OFF")
        writer.add_import("a", [Unit(f"Secret {number:03}", f"Geheim {number:03}") for number in range(999)])
    assert b"Secret 001" in Path("m-wal").read_bytes()
    assert tmend("translate", "-", "-m", "m", stdin="Secret 2 too").code == 0
    assert tmend(*command, "-m", "m").code == 0
    for file in filter(Path.is_file, Path().rglob("*")):
        assert b"Secret 001" not in file.read_bytes() and b"Geheim 001" not in file.read_bytes()


def test_a_lone_surrogate_is_an_error(make_memory):
    memory, bad = make_memory([("Open the file", "Datei öffnen")]), "Open the \ud800"
    for call in (
        lambda: memory.add(bad, "x"),
        lambda: memory.add("x", bad),
        lambda: memory.add("x", "y", previous=bad),
        lambda: memory.add("x", "y", author=bad),
        lambda: memory.add_units("a", [Unit("x", "y", properties=(("note", bad),))]),
        lambda: memory.correct(1, bad),
        lambda: memory.match([bad]),
        lambda: Pipeline([memory]).translate([bad]),
    ):
        with pytest.raises(TmendError, match="surrogate"):
            call()
    assert len(memory) == 1


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM settings",
        "DELETE FROM revisions",
        "DROP TABLE touched; DROP TABLE units",
        "UPDATE units SET source = CAST(x'ff' AS TEXT)",
        "UPDATE units SET target = x'00'",
        "UPDATE units SET properties = '['",
        "UPDATE units SET changed = 'soon'",
        "UPDATE units SET changed = 1 << 60",
        "UPDATE units SET sequence = NULL, previous = NULL",
    ],
)
def test_a_damaged_table_is_an_error(tmend, store, damage):
    with store.writing() as writer:
        writer.confirm(Unit("Open the file", "Datei öffnen"))
    store.close()
    killed_after(damage)
    results = [
        tmend("export", "-m", "m", "-o", "a.tmx"),
        tmend("translate", "-", "-m", "m", stdin="Open a file"),
    ]
    assert results[0].err.startswith("tmend: m: is damaged")
    assert results[1].code == 0 or "m: is damaged" in results[1].err


@pytest.mark.parametrize("seed", range(int(os.environ.get("TMEND_DAMAGE_TRIALS", 12))))
def test_damaged_bytes_give_an_error_or_an_answer(tmend, store, seed):
    with store.writing() as writer:
        details = {"changed": 10**9, "properties": (("note", "x"),)}
        writer.add_import(
            "a", [Unit(f"Open file {n}", f"Datei {n} öffnen", **details) for n in range(30)] * 2
        )
    store.close()
    chance, data = random.Random(seed), bytearray(PATH.read_bytes())
    for place in chance.sample([place for place, byte in enumerate(data) if byte], 6):
        data[place] = chance.randrange(256)
    PATH.write_bytes(data[: chance.randrange(len(data))] if seed % 6 == 0 else data)
    for command in ["info"], ["export", "-o", "a.tmx"], ["translate", "-"], ["correct", 2, "y"], ["undo", 1]:
        result = tmend(*command, "-m", "m", stdin="Open file 7\nOpen the file 7\n")
        assert result.code == 0 or "tmend: " in result.err


def test_a_memory_closes_at_the_end_of_a_block():
    with Memory("m") as memory:
        memory.add("two", "x")
    assert sources_elsewhere(shutil.copy("m", "copy")) == "one two"
