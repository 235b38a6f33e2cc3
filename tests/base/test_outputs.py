import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tmend.base.errors import TmendError
from tmend.base.files import atomic_write, is_database
from tmend.base.outputs import check_output
from tmend.formats.documents import in_place
from tmend.formats.inputs import Input


@pytest.fixture
def folder(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.tmend")) as database:
        database.execute("CREATE TABLE units (source)")
    (tmp_path / "memories").mkdir()
    for name in "notes.txt", "terms.tbx", "all.tmx", "memories/a.tsv", "elsewhere.tsv", "de.po":
        (tmp_path / name).write_text("Open\tÖffnen\n" * 100)
    (tmp_path / "memories/linked.tsv").symlink_to(tmp_path / "elsewhere.tsv")
    (tmp_path / "soft").symlink_to(tmp_path / "notes.txt")
    (tmp_path / "hard").hardlink_to(tmp_path / "notes.txt")
    (tmp_path / "to-memory").symlink_to(tmp_path / "other.tmend")
    (tmp_path / "to-log").symlink_to(tmp_path / "other.tmend-wal")
    return tmp_path


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("notes.txt", "one of the inputs"),
        ("memories/../notes.txt", "one of the inputs"),
        ("soft", "one of the inputs"),
        ("hard", "one of the inputs"),
        ("other.tmend", "is a stored memory"),
        ("to-memory", "is a stored memory"),
        ("other.tmend-wal", "a part of the stored memory"),
        ("other.tmend-shm", "a part of the stored memory"),
        ("to-log", "a part of the stored memory"),
        ("terms.tbx", "is a glossary"),
        ("all.tmx", "is a translation memory"),
        ("memories/a.tsv", "is in the folder"),
        ("elsewhere.tsv", "is in the folder"),
        ("memories", "is a folder"),
        ("missing/out.txt", "there is no folder"),
    ],
)
def test_an_output_that_would_lose_something_is_refused(folder, output, cause):
    notes = folder / "notes.txt"
    with pytest.raises(TmendError, match=cause):
        check_output(folder / output, [notes, None, folder / "memories"], in_place(notes))


def test_outputs_that_lose_nothing_are_allowed(folder):
    catalog = folder / "de.po"
    assert in_place(catalog) == catalog
    check_output(catalog, [catalog, folder], in_place(catalog))
    check_output(folder / "all.tmx", [folder / "other.tmend"], writes_tmx=True)
    check_output(folder / "memories/new.txt", [folder / "memories"])
    check_output(folder / "notes.txt", [catalog])


def test_no_write_replaces_a_stored_memory_even_a_damaged_one(folder):
    memory = folder / "other.tmend"
    damaged = memory.read_bytes()[:100] + b"\xff" * 5000
    memory.write_bytes(damaged)
    with pytest.raises(TmendError, match="is a stored memory"), atomic_write(memory):
        pass
    assert memory.read_bytes() == damaged


def test_looking_at_an_open_memory_keeps_its_locks(folder):
    memory = folder / "other.tmend"
    write = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
    with closing(sqlite3.connect(memory)) as database:
        database.execute("BEGIN IMMEDIATE")
        assert is_database(memory)
        with pytest.raises(TmendError, match="is a stored memory"):
            Input.of(memory).read()
        other = subprocess.run([sys.executable, "-c", write, memory], capture_output=True, text=True)
    assert "database is locked" in other.stderr
