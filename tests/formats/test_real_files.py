"""The files that real tools wrote, in the data folder."""

import csv
import lzma
import zipfile

import polib
import pytest
from lxml import etree

from tmend.base.errors import TmendError
from tmend.formats.documents import open_document
from tmend.formats.exporting import export_units
from tmend.formats.reading import read_units
from tmend.text.languages import Pair
from tmend.text.proposals import Proposal

# For the files that name no pair, or more than one.
PAIRS = {
    **dict.fromkeys(
        ["1.zip", "22019D1369.tmx", "test-multiple-tuv14.tmx", "okapi-confusion.tmx"], ("en", "de")
    ),
    **dict.fromkeys(["ImportTest1C.tmx", "PAS-10-Test01.xlf", "ex.9.5.xlf", "states.xlf"], ("en", "fr")),
    "ImportTest1K.tmx": ("de", "en"),
    "Test01.po": ("en", "fr"),
    "af-pootle.po": ("en", "af"),
    "file-POFilter-be-expected.po": ("en", "be"),
}
REFUSED = {"2011-2014-1K.tmx": "line 1000: .*cut off"}


@pytest.fixture
def files(shared):
    """Each file that is not refused, with the manifest's count of its units."""
    with (shared / "formats/MANIFEST.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    found = {shared / "formats" / row["file"]: int(row["units"]) for row in rows}
    return {path: count for path, count in found.items() if path.name not in REFUSED}


def catalog_at(path):
    return polib.pofile(path.read_text("utf-16") if path.name == "Test01.po" else str(path))


def reader_of(path):
    return read_units(path, *PAIRS.get(path.name, ()))


def test_the_broken_files_are_refused(shared):
    for name, message in REFUSED.items():
        with pytest.raises(TmendError, match=message):
            list(read_units(next(shared.glob(f"formats/*/{name}")), "de", "nl"))


def test_every_unit_is_read_or_counted_and_survives_an_export(files, tmp_path):
    for path, count in files.items():
        reader = reader_of(path)
        units = list(reader)
        if path.suffix == ".tmx":
            assert len(units) + reader.skipped.total() == count, path
        if path.suffix == ".po":
            entries = catalog_at(path).translated_entries()
            assert [unit[:2] for unit in units if unit.form is None] == [
                (entry.msgid, entry.msgstr) for entry in entries if entry.msgstr.strip()
            ]
        (tmp_path / "a.tmx").unlink(missing_ok=True)
        export_units(units, reader.pair, tmp_path / "a.tmx")
        assert list(read_units(tmp_path / "a.tmx", *reader.pair)) == units, path


def content(data):
    """Every element outside the targets and tmend's notes, with the text that is not layout."""
    root = etree.fromstring(data)
    for added in root.xpath(
        "//*[local-name()='target' or @from='tmend' or @key='tmend' or @category='tmend']"
    ):
        added.getparent().remove(added)
    return [
        (node.tag, (node.text or "").strip()) for node in root.iter("{*}*") if not node.tag.endswith("notes")
    ]


def test_every_document_is_filled_and_loses_nothing(files):
    for path in (path for path in files if path.suffix not in (".tmx", ".zip")):
        pair = Pair(*reader_of(path).pair)
        document = open_document(path, pair)
        filled = document.render(
            [Proposal(query.source, query.source, "match") for query in document.queries]
        )
        again = open_document(path, pair, filled)
        assert {again.segments[number].state for number in again.to_do} <= {"draft"}, path
        if path.suffix == ".po":
            assert len(polib.pofile(filled.decode(errors="replace"))) == len(catalog_at(path)), path
        elif not zipfile.is_zipfile(path):
            assert content(filled) == content(path.read_bytes()), path


@pytest.mark.parametrize(
    "name", ["software.en-hu.memory", pytest.param("law.en-fr.memory", marks=pytest.mark.slow)]
)
def test_every_row_of_a_corpus_comes_in_as_it_is(shared, name):
    path = shared / f"corpora/{name}.tsv.xz"
    with lzma.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        assert all(
            f"{unit[0]}\t{unit[1]}\n" == line for unit, line in zip(read_units(path), lines, strict=True)
        )
