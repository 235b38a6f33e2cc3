"""A small model-written memory and test set."""

import pytest

THINGS = {
    "file": "Datei",
    "table": "Tabelle",
    "page": "Seite",
    "list": "Liste",
    "line": "Zeile",
    "column": "Spalte",
}
PATTERNS = {
    "Open the {} in a new window": "Die {} in einem neuen Fenster öffnen",
    "The {} could not be saved 3 times": "Die {} konnte 3 Mal nicht gespeichert werden",
    "Delete this {} and all of its copies now?": "Diese {} und alle ihre Kopien jetzt löschen?",
}
TEST = [
    ("The file could not be saved 12 times", "Die Datei konnte 12 Mal nicht gespeichert werden"),
    ("Open the list in a new window", "Die Liste in einem neuen Fenster öffnen"),
    ("Delete this page and all of its copies?", "Diese Seite und alle ihre Kopien löschen?"),
    ("Completely unrelated words", "Ganz andere Wörter"),
]


@pytest.fixture
def write(tmp_path):
    """Write a file of lines, or of rows with tabs."""

    def to(name, rows):
        lines = (row if isinstance(row, str) else "\t".join(row) for row in rows)
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    return to


@pytest.fixture
def memory(make_memory):
    pairs = [(a.format(en), b.format(de)) for a, b in PATTERNS.items() for en, de in THINGS.items()]
    return make_memory(pairs)


@pytest.fixture
def rows():
    return list(TEST)


@pytest.fixture
def evaluate(tmend, memory, write):
    """Run the command on the sample memory, with the sample test set unless another is given."""

    def run(*options, test=None):
        return tmend("evaluate", test or write("test.tsv", TEST), "--memory", memory.path, *options)

    return run
