import json
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
MEMORY = ("--memory", EXAMPLES / "memory.en-de.tsv")


def test_translate_keeps_lines_aligned_and_sums_up(tmend):
    lines = "Open the lid.\n\n-\nMade in Portugal\nThe tank holds 2.5 litres.\nThe tank holds 2.5 litres.\n"
    result = tmend("translate", "-", *MEMORY, stdin=lines)
    assert result.out.split("\n") == [
        "Öffnen Sie den Deckel.",
        "",
        "-",
        "",
        *["Der Tank fasst 2,5 Liter."] * 2,
        "",
    ]
    table = [line.split() for line in result.err.splitlines()]
    for row in ["repetitions", "1", "5"], ["exact", "1", "3"], ["80-89", "1", "5"], ["total", "5", "16"]:
        assert row in table


def test_translate_json(tmend):
    result = tmend("translate", "-", *MEMORY, "--json", stdin="The tank holds 3 litres.\nMade in Portugal\n")
    repaired, nothing = map(json.loads, result.out.splitlines())
    assert (repaired["origin"], repaired["match"]["source"]) == ("repair", "The tank holds 1.7 litres.")
    assert [piece["by"] for piece in repaired["pieces"]] == ["kept", "source", "kept"]
    assert [nothing[key] for key in ("target", "confidence", "origin", "match")] == [None, None, "none", None]


def test_the_demo_shows_what_changed(tmend):
    out = tmend("translate", EXAMPLES / "manual.txt", *MEMORY, "--explain").out
    assert "Trennen Sie den ⟦Toaster⟧ vor der Reinigung vom Netz." in out
    assert "Drücken Sie <b>⟦Stopp⟧</b> und warten Sie %d Sekunden." in out


def test_the_summary_counts_only_what_was_written_and_says_what_was_left(tmend, tmp_path):
    (memory := tmp_path / "m.en-de.tsv").write_text("Copy %s to %d\t%2$d: %1$s\n")
    entries = [
        '#, python-format\nmsgid "Copy %s to %d"\nmsgstr ""',
        'msgid "Go"\nmsgstr "Los"',
        '#, fuzzy\nmsgid "Up"\nmsgstr "Auf?"',
    ]
    (path := tmp_path / "de.po").write_text("\n\n".join(entries))
    result = tmend("translate", path, "--memory", memory)
    assert result.out == path.read_text()
    assert "line 1: a proposal was left out: it is not a valid python-format string" in result.err
    assert (
        "Written: nothing.\nLeft alone: 1 with a proposal that was held back; 1 with someone's" in result.err
    )


def test_doubts_show_in_the_terminal_and_in_the_file(tmend, tmp_path):
    unit = '<trans-unit id="a" maxwidth="8" size-unit="char"><source>Open the lid.</source></trans-unit>'
    (path := tmp_path / "a.xlf").write_text(f'<xliff version="1.2"><file><body>{unit}</body></file></xliff>')
    doubt = "It has 22 characters, and the limit is 8."
    assert f"doubt  {doubt}" in tmend("translate", path, *MEMORY, "--explain", "-o", path).out
    assert doubt in path.read_text()
    assert 'state="needs-review-translation"' in path.read_text()


def test_the_floor_holds_a_proposal_back(tmend):
    lines = "Open the lid.\nThe tank holds 3 litres.\n"
    assert (
        tmend("translate", "-", *MEMORY, "--min-confidence", 1, stdin=lines).out
        == "Öffnen Sie den Deckel.\n\n"
    )


def test_plain_text_is_never_translated_over_itself(tmend, tmp_path):
    (path := tmp_path / "notes.txt").write_text("Made in Portugal\n")
    assert (tmend("translate", path, *MEMORY, "-o", path).code, path.read_text()) == (1, "Made in Portugal\n")


def test_match(tmend):
    out = tmend("match", "-", *MEMORY, "--top", 1, stdin="Open the \x1b[2Jdoor.\nOpen the door.\n").out
    assert "Open the ⟦door⟧.\n  75% Open the ⟦lid⟧.\n      Öffnen Sie den Deckel." in out
    assert "\x1b" not in out


@pytest.mark.parametrize(("options", "score"), [((), 3 / 4), (("--pretokenized",), 2 / 3)])
def test_match_json(tmend, options, score):
    found = json.loads(tmend("match", "-", *MEMORY, "--json", *options, stdin="open the door.\n").out)
    assert (found["source"], found["matches"][0]["score"]) == ("open the door.", score)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("missing.txt", *MEMORY), "missing.txt"),
        (("-", "--memory", "missing.tmend"), "missing.tmend"),
        (("-", *MEMORY, "--threshold", 75), "from 0 to 1"),
        (("-", *MEMORY, "-o", MEMORY[1]), "name another file"),
        (("-", *MEMORY, "-o", "no/such/out.txt"), "no folder"),
    ],
)
def test_errors_are_one_line(tmend, arguments, message):
    result = tmend("translate", *arguments, stdin="a\n")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert message in result.err


def test_help_loads_no_heavy_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tmend", "--help"], capture_output=True, text=True
    )
    loaded = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "translate" in run.stdout
    assert not loaded & {"numba", "numpy", "torch"}
