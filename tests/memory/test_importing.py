import gc
import gzip
import json
import os
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing

import pytest

from tmend.base.errors import TmendError
from tmend.memory.importing import import_files, open_memory
from tmend.memory.store import Store

IMPORT = """
import resource, sys
from tmend.base.errors import TmendError
from tmend.memory.importing import import_files
{limit}
try:
    import_files(sys.argv[1], sys.argv[2:], "en", "de")
except TmendError as error:
    sys.exit(f"refused: {{error}}")
assert "numba" not in sys.modules
"""
CAPPED = "resource.setrlimit(resource.RLIMIT_DATA, (200_000_000,) * 2)"
HEAD = '<tmx version="1.4"><header srclang="en"/><body>'

needs_limits = pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux's resource limits")


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    with open(name, "w", encoding="utf-8") as file:  # noqa: PTH123
        file.writelines([text] if isinstance(text, str) else text)
    return name


def table(name, rows):
    return write(name, (f"{name} sentence {number}\tSatz {number}\n" for number in range(rows)))


def tu(source, target, language="de", head="<tu>"):
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    return f"{head}{variant('en', source)}{variant(language, target)}</tu>\n"


def tmx(name, *units):
    return write(name, [HEAD, *units, "</body></tmx>"])


def start(*files, limit=""):
    command = [sys.executable, "-c", IMPORT.format(limit=limit), "m", *files]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def size():
    """The number of units in the memory, which must be sound."""
    with closing(sqlite3.connect("file:m?mode=rw", uri=True)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return db.execute("SELECT count(*) FROM units").fetchone()[0]


def test_the_summary_says_why_nothing_was_added(tmend):
    tmx("a.tmx", tu("Yes", "Ja"), tu("No", ""))
    assert "Added 1 unit; skipped 1 with an empty or missing side." in tmend("import", "a.tmx", "-m", "m").err
    assert "Added 0 units; 1 already in the memory" in tmend("import", "a.tmx", "-m", "m").err
    info = json.loads(tmend("info", "-m", "m", "--json").out)
    assert (info["source_language"], info["target_language"], info["units"]) == ("en", "de", 1)


def test_one_bad_file_undoes_them_all(tmp_path):
    files = table("a.tsv", 3), tmx("b.tmx", tu("a", "b"), tu("R&D", "F&E"))
    with pytest.raises(TmendError, match=r"b\.tmx, line 2"):
        import_files("m", files, "en", "de")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.tsv", "b.tmx"]
    import_files("m", [table("c.tsv", 2)], "en", "de")
    with pytest.raises(TmendError):
        import_files("m", files)
    assert size() == 2


def test_a_mislabelled_file_can_be_taken_back(tmend):
    swedish = tmx("sv.tmx", tu("Yes", "Ja", "sv"), tu("Not", "Inte", "sv"))
    import_files("m", [swedish, tmx("no.tmx", tu("Yes", "Ja", "sv"), tu("Not", "Ikke", "sv"))])
    assert tmend("info", "-m", "m").out.splitlines()[-1].split()[::4] == ["2", "no.tmx"]
    assert "Units removed: 1" in tmend("undo", 2, "-m", "m").err
    assert tmend("translate", "-", "-m", "m", stdin="Not\nYes\n").out == "Inte\nJa\n"


def test_a_correction_outlives_an_old_file_and_keeps_its_codes(tmend):
    code = '<ph x="1"/>'
    old = tmx("old.tmx", tu(f"Stop{code}", f"Stopp{code}", head='<tu changedate="20190101T000000Z">'))
    import_files("m", [old])
    id = int(tmend("correct", 1, f"Halt{code}", "-m", "m").out)
    import_files("m", [old])
    memory = open_memory("m")
    source = memory.unit(id).source
    assert memory.store.exact(source)[0].unit.target == source.replace("Stop", "Halt")
    assert tmend("delete", id, "-m", "m").code == 0
    assert size() == 1


def test_another_region_is_merged_only_when_asked():
    import_files("m", [tmx("br.tmx", tu("screen", "tela", "pt-BR"))], "en", "pt")
    portugal = tmx("pt.tmx", tu("screen", "ecrã", "pt-PT"))
    with pytest.raises(TmendError, match="not merged with pt-BR"):
        import_files("m", [portugal])
    assert import_files("m", [portugal], target="pt-PT").added == 1


def test_a_memory_is_not_mistaken_for_another_or_overwritten(tmend):
    import_files("m", [table("a.tsv", 1)], "en", "de")
    assert "is a memory for en to de, not into fr" in tmend("import", "a.tsv", "-m", "m", "--to", "fr").err
    assert "not a stored memory" in tmend("import", "a.tsv", "-m", table("b.tsv", 50)).err
    assert "would destroy" in tmend("export", "-m", "m", "-o", "m").err


def test_a_file_as_memory_is_imported_once_and_again_when_it_changes():
    first = open_memory(table("a.en-de.tsv", 2))
    assert (len(first), open_memory("a.en-de.tsv").path) == (2, first.path)
    assert len(open_memory(table("a.en-de.tsv", 3))) == 3
    assert len(first) == 2  # what is in use stays
    first.close()
    gc.collect()
    assert len(open_memory(table("a.en-de.tsv", 4))) == 4
    assert not first.path.exists()


@pytest.mark.parametrize(
    ("memory", "document", "expected"),
    [
        (
            tu('<bpt i="1">[</bpt>Stop<ept i="1">]</ept>', '<bpt i="1">[</bpt>Halt<ept i="1">]</ept>'),
            '<g id="7">Stop</g>',
            '><g id="7">Halt</g></target>',
        ),
        (
            tu("The pump is off.", "Die Pumpe ist aus.")
            + tu("Wait here!", "Hier warten!")
            + tu("Why?", "Warum?"),
            "The pump is off. Wait here! Why?",
            ">Die Pumpe ist aus. Hier warten! Warum?</target>",
        ),
    ],
    ids=["codes", "sentences"],
)
def test_from_a_memory_to_a_document(tmend, memory, document, expected):
    unit = f'<trans-unit id="1"><source>{document}</source></trans-unit>'
    write("a.xlf", f'<xliff version="1.2"><file source-language="en"><body>{unit}</body></file></xliff>')
    assert expected in tmend("translate", "a.xlf", "-m", tmx("a.tmx", memory)).out


def test_each_plural_form_is_offered_for_its_own(tmend):
    cats, forms = (
        'msgid "%d cat"\nmsgid_plural "%d cats"\n',
        'msgstr[0] "%d kot"\nmsgstr[1] "%d koty"\nmsgstr[2] "%d kotów"',
    )
    filled = tmend("translate", write("a.pot", cats + 'msgstr[0] ""'), "-m", write("pl.po", cats + forms)).out
    assert forms in filled
    assert "fuzzy" not in filled


@pytest.mark.parametrize("before", [0, 5])
def test_a_killed_import_leaves_the_memory_whole(tmp_path, before):
    if before:
        import_files("m", [table("small.tsv", before)], "en", "de")
    table("large.tsv", 30_000)
    for pause in 0, 0.05, 0.15, 0.4:
        known, process = set(tmp_path.iterdir()), start("large.tsv")
        while set(tmp_path.iterdir()) <= known and process.poll() is None:  # a draft or a log appears
            time.sleep(0.002)
        time.sleep(pause)
        process.kill()
        process.communicate()
        assert (size() if (tmp_path / "m").exists() else 0) in (before, before + 30_000)
    assert import_files("m", [table("last.tsv", 1)], "en", "de").added == 1


@needs_limits
@pytest.mark.parametrize("before", [0, 5])
def test_a_full_disk_leaves_the_memory_whole(tmp_path, before):
    if before:
        import_files("m", [table("small.tsv", before)], "en", "de")
    process = start(
        table("large.tsv", 20_000), limit="resource.setrlimit(resource.RLIMIT_FSIZE, (10**6,) * 2)"
    )
    assert process.communicate()[1].startswith("refused: m: the disk is full")
    assert size() == before if before else os.listdir(tmp_path) == ["large.tsv"]  # noqa: PTH208


def test_processes_import_and_read_at_once(tmp_path):
    processes, seen = [start(table(name, 10_000)) for name in ("a.tsv", "b.tsv", "c.tsv")], set()
    while any(process.poll() is None for process in processes):
        if (tmp_path / "m").exists():
            with closing(Store(tmp_path / "m")) as store:
                seen.add(len(store))
        time.sleep(0.01)
    assert [process.communicate()[1] for process in processes] == [""] * 3
    assert seen <= {10_000, 20_000, 30_000}
    assert size() == 30_000


def entity_bomb(name, root):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    return write(name, f'<!DOCTYPE {root} [<!ENTITY e0 "laugh">{entities}]><{root}>&e10;</{root}>')


def zip_bomb():
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.tmx", b" " * 30_000_000)
    return "a.zip"


def gzip_bomb(tmp_path):
    (tmp_path / "a.xlf.gz").write_bytes(gzip.compress(b" " * 10_000_000) * 300)
    return "a.xlf.gz"


HOSTILE = {
    "entities in TMX": lambda folder: entity_bomb("a.tmx", "tmx"),
    "entities in XLIFF": lambda folder: entity_bomb("a.xlf", "xliff"),
    "zip": lambda folder: zip_bomb(),
    "gzip": gzip_bomb,
    "segment in TMX": lambda folder: tmx("a.tmx", tu("a" * 30_000_000, "b")),
    "codes in TMX": lambda folder: tmx("a.tmx", tu("<ph/>" * 6_000_000, "b")),
    "segment in XLIFF": lambda folder: write(
        "a.xlf",
        f"<xliff><file><trans-unit><source>{'a' * 30_000_000}</source><target/></trans-unit></file></xliff>",
    ),
    "segment in TSV": lambda folder: write("a.tsv", "a" * 30_000_000 + "\tb"),
    "segment in PO": lambda folder: write("a.po", f'msgid "{"a" * 30_000_000}"\nmsgstr "b"'),
}


@needs_limits
@pytest.mark.parametrize("kind", HOSTILE)
def test_bombs_are_refused_under_a_memory_cap(tmp_path, kind):
    limit = f"{CAPPED}; resource.setrlimit(resource.RLIMIT_CPU, (5, 5))"
    message = start(HOSTILE[kind](tmp_path), limit=limit).communicate()[1]
    assert message.startswith("refused: a.")
    assert "limit" in message


@needs_limits
@pytest.mark.parametrize("units", [60_000, pytest.param(200_000, marks=pytest.mark.slow)])
def test_a_tmx_larger_than_the_memory_cap_imports(units):
    head = f'<tu><prop type="x">{"p" * 2000}</prop>'
    tmx("a.tmx", *(tu(number, "b", head=head) for number in range(units)))
    assert start("a.tmx", limit=CAPPED.replace("200_", "115_")).communicate()[1] == ""
    assert size() == units


def test_a_correction_keeps_its_preceding_segment_through_an_export(tmend):
    units = ("Door", "Tür"), ("Open", "Auf"), ("File", "Datei"), ("Open", "Öffnen")
    import_files("m", [tmx("a.tmx", *(tu(*unit) for unit in units))])
    tmend("correct", 2, "Offen", "-m", "m")
    tmend("export", "-m", "m", "-o", "b.tmx")
    for memory in "m", "b.tmx":
        filled = tmend("translate", "-", "-m", memory, stdin="Door\nOpen\nFile\nOpen\n").out
        assert filled.split() == ["Tür", "Offen", "Datei", "Öffnen"]


def test_an_export_never_replaces_its_own_input(tmend):
    tmx("all.tmx", tu("Yes", "Ja"), tu("Yes", "Oui", "fr"))
    assert "one of the inputs" in tmend("export", "-m", "all.tmx", "--to", "de", "-o", "all.tmx").err
    assert len(open_memory("all.tmx", target="fr")) == 1
