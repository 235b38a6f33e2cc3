"""App files, and the guards around files, through the real commands. Translations are model-written."""

import json

import pytest

from tmend import Memory

PLURAL = '<plurals name="{}">{}</plurals>'
SONGS = {"one": "%d песня", "few": "%d песни", "many": "%d песен", "other": "%d песни"}


@pytest.fixture(autouse=True)
def in_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def resources(forms, *names):
    items = "".join(f'<item quantity="{name}">{text}</item>' for name, text in forms.items())
    return f"<resources>{''.join(PLURAL.format(name, items) for name in names)}</resources>"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_new_key_gets_each_plural_form_and_stays_a_draft(tmend, write, pairs, tmp_path):
    write("res/values/strings.xml", resources({"one": "%d song", "other": "%d songs"}, "old", "new"))
    target = write("res/values-ru/strings.xml", resources(SONGS, "old"))
    done = tmend("update", "res", "--report", "report.md")
    assert done.code == 0 and "%d песен" in (tmp_path / "report.md").read_text()
    assert target.read_text().count('<item quantity="many">%d песен</item>') == 2
    assert len(pairs(target, "en", "ru")) == len(SONGS)
    before = snapshot(tmp_path / "res")
    assert tmend("update", "res").code == 0 and snapshot(tmp_path / "res") == before


def test_a_changed_source_is_repaired_and_accepted_after_review(tmend, write, tmp_path):
    source = write("app/en.json", '{"wait": "Wait 5 minutes.", "other": "Open"}')
    target = write("app/de.json", '{"wait": "Warten Sie 5 Minuten.", "other": "Öffnen"}')
    assert tmend("import", "app", "-m", "app.tmend").code == 0
    source.write_text(source.read_text().replace("5", "7"))
    assert "Warten Sie 7 Minuten." in tmend("update", "app", "-m", "app.tmend").out
    assert json.loads(target.read_text()) == {"wait": "Warten Sie 7 Minuten.", "other": "Öffnen"}
    before = snapshot(tmp_path / "app")
    assert tmend("update", "app", "-m", "app.tmend").code == 0 and snapshot(tmp_path / "app") == before
    assert "skipped 1 not reviewed" in tmend("import", "app", "-m", "app.tmend").err
    (tmp_path / "app/.de.json.drafts").unlink()
    assert "Added 1 unit" in tmend("import", "app", "-m", "app.tmend").err


def test_translating_a_source_keeps_what_its_output_has(tmend, write):
    write("m.en-de.tsv", "Open\tÖffnen\nClose\tSchließen\n")
    write("en.json", '{"a": "Open", "b": "Close", "c": "Zebras graze"}')
    target = write("de.json", '{"a": "Aufmachen"}')
    assert tmend("translate", "en.json", "-m", "m.en-de.tsv", "-o", "de.json").code == 0
    assert target.read_text() == '{"a": "Aufmachen", "b": "Schließen"}'
    assert "Total" in tmend("analyse", "en.json", "-m", "m.en-de.tsv").out.title()


@pytest.mark.parametrize(
    "command",
    [
        "export -m all.tmx --from en --to de -o all.tmx",
        "export -m memories -o memories/a.en-de.tsv",
        "translate notes.txt -m memories -o notes.txt",
        "translate notes.txt -m memories -o memories/a.en-de.tsv",
        "translate notes.txt -m memories -o other.tmend",
        "translate notes.txt -m memories -o other.tmend-wal",
        "translate notes.txt -m memories -o all.tmx",
        "translate notes.txt -m memories --glossary terms.tsv -o terms.tsv",
        "translate notes.txt -m memories --report notes.txt",
        "translate en.json -m memories -o en.json",
        "translate de.json -m memories -o en.json",
        "translate page.html -m memories -o out.html",
        "analyse notes.txt -m memories -o other.tmend",
        "evaluate terms.tsv -m memories -o other.tmend",
        "evaluate terms.tsv -m memories --outputs terms.tsv",
        "update de.json --report other.tmend",
    ],
)
def test_no_command_writes_over_what_would_be_lost(tmend, write, tmp_path, command):
    Memory.create(tmp_path / "other.tmend", "en", "de").close()
    variants = "".join(f'<tuv xml:lang="{tag}"><seg>{tag}</seg></tuv>' for tag in ("en", "de", "fr"))
    write("all.tmx", f'<tmx version="1.4"><header/><body><tu>{variants}</tu></body></tmx>')
    for name in "memories/a.en-de.tsv", "terms.tsv", "notes.txt", "page.html":
        write(name, "Open\tÖffnen\n")
    write("en.json", '{"a": "Open"}'), write("de.json", "{}")
    before = snapshot(tmp_path)
    done = tmend(*command.split())
    assert done.code == 1 and command.split()[-1].replace("out.", "page.") in done.err
    assert snapshot(tmp_path) == before


def test_encoding_and_columns_are_options_of_every_command_that_reads(tmend, write):
    write("a.csv", "de,date\nSize,Größe\n", "mac-roman")
    given = "--from", "en", "--to", "de", "--columns", "de,date"
    assert "read as cp1252" in tmend("translate", "-", "-m", "a.csv", *given, stdin="Size\n").err
    assert (
        tmend("translate", "-", "-m", "a.csv", *given, "--encoding", "macroman", stdin="Size\n").out
        == "Größe\n"
    )
    assert "--columns" in tmend("import", "a.csv", "-m", "a.tmend", *given[:4]).err
