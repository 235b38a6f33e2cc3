import csv
import json
from pathlib import Path

import pytest

from tmend.memory.memory import Memory

MEMORY = (
    "Open the lid.\tDeckel öffnen.\nClose the lid.\tDeckel schließen.\nThe tank holds 2 litres.\t2 Liter.\n"
)
FIRST = "Open the lid.\nClose the lid.\nThe tank holds 3 litres.\nMade in Portugal\n\n"
SECOND = "Made in Portugal\nopen the lid.\n"
ANALYSE = "analyse", "a.txt", "=b.txt", "--memory", "m.en-de.tsv"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in ("m.en-de.tsv", MEMORY), ("a.txt", FIRST), ("=b.txt", SECOND):
        Path(name).write_text(text)


def counted(record):
    return {
        name: (band["segments"], band["words"]) for name, band in record["bands"].items() if band["segments"]
    }


def test_each_file_and_all_are_counted_without_learning(tmend, monkeypatch):
    monkeypatch.setattr(Memory, "lexicon", lambda _: pytest.fail("it learned"))
    quote = json.loads(tmend(*ANALYSE, "--json", "--weight", "exact=10%", "--weight", "<50=0.5").out)
    assert list(map(counted, quote["files"])) == [
        {"context": (1, 3), "exact": (1, 3), "80-89": (1, 5), "< 50": (1, 3)},
        {"repetitions": (1, 3), "100": (1, 3)},
    ]
    total = quote["total"]
    assert (total["segments"], total["words"]) == (6, 20)
    assert total["weighted_words"] == pytest.approx(3 * 0.1 + 5 * 0.6 + 3 * 0.5 + 3 * 0.25 + 3 * 0.3)


def test_the_table_and_csv_agree(tmend):
    assert tmend(*ANALYSE).out.splitlines()[-1].split() == ["total", "6", "20", "8.4"]
    tmend(*ANALYSE, "-o", "quote.csv")
    rows = list(csv.reader(Path("quote.csv").read_text().splitlines()))
    assert rows[-1] == ["", "", "", "total", "6", "20", "", "8.4"]
    assert {row[0] for row in rows} == {"file", "a.txt", "'=b.txt", ""}


def test_a_folder_is_counted_but_for_what_is_translated(tmend):
    Path("po").mkdir()
    Path("po/de.po").write_text('msgid "Go"\nmsgstr "Los"\n\nmsgid "Close the lid."\nmsgstr ""\n')
    total = json.loads(tmend("analyse", "po", "--memory", "m.en-de.tsv", "--json").out)["total"]
    assert (counted(total), total["left_out"]) == ({"exact": (1, 3)}, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--weight", "exact=30"), "up to 100%"),
        (("--weight", "new=1"), "the bands are"),
        (("-o", "a.txt"), "inputs"),
    ],
)
def test_mistakes_are_refused(tmend, arguments, message):
    result = tmend(*ANALYSE, *arguments)
    assert (result.code, message in result.err, Path("a.txt").read_text()) == (1, True, FIRST)
