import gzip
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from translate.storage.tmx import tmxfile

from tmend.base.errors import TmendError
from tmend.formats.exporting import export_units
from tmend.formats.reading import read_units
from tmend.formats.sides import EMPTY, FOREIGN
from tmend.text import codes
from tmend.text.codes import Code
from tmend.text.languages import Pair
from tmend.text.units import Unit

PAIR = Pair("en", "de")


def tu(*variants, head="", attributes=""):
    tuvs = "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in variants)
    return f"<tu {attributes}>{head}{tuvs}</tu>"


def tmx(*units, srclang="en", prolog=""):
    return "\n".join(
        [f'{prolog}<tmx version="1.4"><header srclang="{srclang}"/><body>', *units, "</body></tmx>"]
    )


SIZE = tu(("en", "Size"), ("de", "Größe"))


def shape(segment):
    return [part[:2] if isinstance(part, Code) else part for part in codes.parts(segment)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1", "windows-1252"])
def test_any_declared_encoding(write, pairs, encoding):
    path = write("a.tmx", tmx(SIZE, prolog=f'<?xml version="1.0" encoding="{encoding}"?>'), encoding)
    assert pairs(path) == [("Size", "Größe")]


def test_compressed_zipped_in_a_folder_or_named_xml(write, pairs, tmp_path):
    packed = write("all/a.TMX.gz", gzip.compress(tmx(SIZE).encode()))
    with zipfile.ZipFile(tmp_path / "all/b.zip", "w") as archive:
        archive.writestr("docs/b.tmx", tmx(SIZE))
        archive.writestr("__MACOSX/docs/._b.tmx", "junk")
        archive.writestr("readme.txt", "Read me")
    write("all/notes.txt", "Not a memory")
    assert pairs(packed) == pairs(write("a.xml", tmx(SIZE))) == [("Size", "Größe")]
    assert pairs(tmp_path / "all") == [("Size", "Größe")] * 2


def test_sources_of_any_spelling_and_region_go_together(write, pairs):
    tags = ["EN", "en_US", "en-US", "EN-GB", "eng"]
    paths = [
        write(f"{n}.tmx", tmx(tu((tag, f"s{n}"), ("DE-01", "t")), srclang=tag)) for n, tag in enumerate(tags)
    ]
    assert len(pairs(paths)) == len(pairs(paths, None, None)) == 5


@pytest.mark.parametrize("together", [True, False])
def test_two_target_regions_are_not_merged_unasked(write, pairs, together):
    brazil, portugal = ("pt-BR", "tela"), ("pt-PT", "ecrã")
    units = (
        [tu(("en", "screen"), brazil, portugal)]
        if together
        else [tu(("en", "screen"), t) for t in (brazil, portugal)]
    )
    path = write("a.tmx", tmx(*units))
    for target in None, "pt":
        with pytest.raises(TmendError, match=r"pt-PT.*--to"):
            pairs(path, "en", target)
    assert pairs(path, "en", "pt-PT") == [("screen", "ecrã")]


def test_two_scripts_are_not_merged_on_either_side(write, pairs):
    path = write("a.tmx", tmx(tu(("en", "a"), ("zh-Hans", "软件")), tu(("en", "b"), ("zh-TW", "軟體"))))
    assert pairs(path, "en", "zh") == [("a", "软件")]
    assert pairs(path, "zh-Hant", "en") == [("軟體", "b")]


def test_two_regions_of_one_language_can_be_the_pair(write):
    reader = read_units(write("a.tmx", tmx(tu(("en-GB", "colour"), ("en-US", "color")), srclang="en-us")))
    assert (reader.pair, [unit[:2] for unit in reader]) == (("en-US", "en-GB"), [("color", "colour")])


def test_a_file_that_runs_the_other_way_is_turned_round(write, pairs):
    assert pairs(write("a.tmx", tmx(tu(("it", "Ciao"), ("en", "Hello")), srclang="it")), "en", "it") == [
        ("Hello", "Ciao")
    ]


def test_three_languages_need_a_choice(write, pairs):
    path = write("a.tmx", tmx(tu(("en", "Yes"), ("de", "Ja"), ("fr", "Oui")), srclang="*all*"))
    assert pairs(path, "fr", "de") == [("Oui", "Ja")]
    for source, target in (None, None), ("en", None), (None, "de"), ("en", "sv"):
        with pytest.raises(TmendError, match="en, de, fr"):
            pairs(path, source, target)


def test_skipped_units_are_counted(write):
    units = (
        tu(("en", "a"), ("de", " ")),
        tu(("en", "b")),
        '<tu><tuv xml:lang="en"><seg>c</seg></tuv><tuv xml:lang="de"/></tu>',
    )
    reader = read_units(write("a.tmx", tmx(SIZE, *units, tu(("en", "d"), ("fr", "e")))), *PAIR)
    assert len(list(reader)) == 1
    assert reader.skipped == {EMPTY: 3, FOREIGN: 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (tmx(SIZE, SIZE, tu(("en", "R&D"), ("de", "F&E")), SIZE, SIZE), "a.tmx, line 4: .*&amp;"),
        (tmx(SIZE, SIZE)[:-30], "a.tmx, line 3: .*cut off"),
        (
            tmx(tu(("en", "a&nbsp;b"), ("de", "c")), prolog='<!DOCTYPE tmx SYSTEM "tmx14.dtd">'),
            "line 2: .*nbsp",
        ),
        (tmx(tu(("en", "a" * 100_001), ("de", "b"))), "line 2: .*100,000"),
        ("<html><body/></html>", "not TMX"),
        ("", "a.tmx"),
    ],
    ids=["ampersand", "cut", "entity", "long", "html", "empty"],
)
def test_bad_files_are_refused_with_line_and_cause(write, pairs, text, message):
    with pytest.raises(TmendError, match=message):
        pairs(write("a.tmx", text))


def test_an_external_entity_is_not_read(write, pairs):
    prolog = f'<!DOCTYPE tmx [<!ENTITY other SYSTEM "{write("other.txt", "private").as_uri()}">]>'
    with pytest.raises(TmendError, match="other") as refusal:
        pairs(write("a.tmx", tmx(tu(("en", "a &other;"), ("de", "b")), prolog=prolog)))
    assert "private" not in str(refusal.value)


def test_details_are_kept(write):
    attributes = (
        'tuid="7" creationdate="20190101T000000Z" creationid="a" changedate="20190102T000000Z" changeid="b"'
    )
    head = '<note>Mind</note><prop type="client">x</prop><prop type="x-context">menu</prop>'
    (unit,) = read_units(write("a.tmx", tmx(tu(("en", "s"), ("de", "t"), head=head, attributes=attributes))))
    properties = ("@tuid", "7"), ("@creationid", "a"), ("note", "Mind"), ("client", "x")
    assert unit == Unit("s", "t", "menu", None, "a.tmx", 1546300800, 1546387200, "b", properties)


def test_twins_share_an_id_wherever_they_stand(write, pairs):
    source = '<bpt i="5" x="8">[</bpt>red<ept i="5">]</ept> car<ph>a</ph><ph>b</ph><it pos="end">}</it>'
    target = '<ph>b</ph><ph>a</ph>Auto <bpt i="1" x="8">[</bpt>rot<ept i="1">]</ept><ph x="9"/>'
    first, again = pairs(write("a.tmx", tmx(*[tu(("en", source), ("de", target))] * 2)))
    assert first == again
    assert shape(first[0]) == [
        ("open", "1"),
        "red",
        ("close", "1"),
        " car",
        ("alone", "2"),
        ("alone", "3"),
        ("close", "4"),
    ]
    assert shape(first[1]) == [
        ("alone", "3"),
        ("alone", "2"),
        "Auto ",
        ("open", "1"),
        "rot",
        ("close", "1"),
        ("alone", "5"),
    ]
    assert codes.display(first[0]) == source


def test_text_cannot_pass_for_a_code(write, pairs):
    ((source, _),) = pairs(write("a.tmx", tmx(tu(("en", f"a{Code('alone', '1', 'x')}"), ("de", "b")))))
    assert shape(source) == ["a\ufffdalone1\ufffdx\ufffd"]


def test_an_export_keeps_tmx_codes_as_they_were(write, tmp_path):
    source = '<bpt i="1" x="1" type="bold">&lt;b&gt;</bpt>Go<ept i="1">&lt;/b&gt;</ept><hi>!</hi>'
    export_units(
        read_units(write("a.tmx", tmx(tu(("en", source), ("de", source))))), PAIR, tmp_path / "b.tmx"
    )
    assert (tmp_path / "b.tmx").read_text().count(f"<seg>{source}</seg>") == 2


def test_an_export_is_well_formed_and_says_what_it_changed(tmp_path):
    changes = export_units([Unit("a\vb", "c & <d>")], PAIR, tmp_path / "a.tmx")
    assert changes == {"U+000B, which XML forbids, became a space": 1}
    assert [(unit.source, unit.target) for unit in tmxfile.parsefile(str(tmp_path / "a.tmx")).units] == [
        ("a b", "c & <d>")
    ]


def test_characters_that_xml_forbids_come_back_unless_the_unit_was_edited(tmp_path):
    path, unit = tmp_path / "a.tmx", Unit("Bell\a", "\x1b[1mGlocke\uffff", "a\x04b")
    export_units([unit], PAIR, path)
    assert list(read_units(path)) == [unit]
    path.write_text(path.read_text().replace("<seg> [1mGlocke ", "<seg>Klingel"))
    assert [read[:2] for read in read_units(path)] == [("Bell ", "Klingel")]


def test_an_export_replaces_an_earlier_one_but_no_other_languages(write):
    export_units([Unit("a", "b")], PAIR, write("old.tmx", tmx(SIZE)))
    others = write("all.tmx", text := tmx(SIZE, tu(("en", "Size"), ("fr", "Taille"))))
    with pytest.raises(TmendError, match="has units in fr, which the export would erase"):
        export_units([Unit("a", "b")], PAIR, others)
    assert others.read_text() == text


texts = st.text(st.sampled_from("ab <>&\"'\t\n\r]ü猫😀"), max_size=6)
times = st.integers(-(10**9), 4 * 10**9)


@st.composite
def units(draw):
    """Codes are numbered as they are read, and the target has them in any order."""
    groups = []
    for id in map(str, range(1, draw(st.integers(1, 5)))):
        kinds = draw(st.sampled_from([["alone"], ["open", "close"], ["open"], ["close"]]))
        markups = texts | st.sampled_from(['<g id="7">', '<ph x="1"/>', '<bpt i="1">', "</hi>"])
        groups.append([Code(kind, id, draw(markups)) for kind in kinds])
    sides = [
        "x" + "".join(str(code) + draw(texts) for group in order for code in group)
        for order in (groups, draw(st.permutations(groups)))
    ]
    created, changed = draw(st.tuples(st.none(), st.none() | times) | st.tuples(times, times))
    properties = draw(st.lists(st.tuples(st.just("note") | texts, texts), max_size=3))
    form = draw(st.none() | st.integers(0, 5))
    return Unit(*sides, draw(texts), form, draw(texts), created, changed, draw(texts), tuple(properties))


@settings(max_examples=150)
@given(st.lists(units(), max_size=3))
def test_export_then_import_gives_the_same_units(tmp_path_factory, written):
    path = tmp_path_factory.getbasetemp() / "round.tmx"
    assert not export_units(written, PAIR, path)
    assert list(read_units(path, *PAIR)) == written
    assert len(etree.parse(path).findall("body/tu")) == len(written)


@pytest.fixture(scope="module")
def validate(shared):
    dtd = etree.DTD(shared / "schemas" / "tmx14.dtd")
    return lambda path: dtd.assertValid(etree.parse(path))


@settings(max_examples=50)
@given(st.lists(units(), max_size=3))
def test_an_export_is_valid(tmp_path_factory, validate, written):
    export_units(written, PAIR, path := tmp_path_factory.getbasetemp() / "valid.tmx")
    validate(path)


@pytest.mark.parametrize(
    "segment",
    [
        "<bpt>[</bpt>a<ept>]</ept>",
        '<bpt i="1" x="1">[</bpt>a<ept i="1" x="1">]</ept>',
        'a<it x="1">[</it>',
        'a<it pos="open">[</it>',
        'a<ph i="1"/><ut type="x">b</ut>',
        'a<ph x="1"><b>c</b></ph>',
        'a<ph x="1">alt="<sub>text</sub>"</ph>',
        'a<ph xmlns:q="urn:q" q:id="1"/>',
    ],
)
def test_codes_that_break_the_dtd_are_exported_as_valid_ones(write, tmp_path, validate, segment):
    read = list(read_units(write("a.tmx", tmx(tu(("en", segment), ("de", segment))))))
    export_units(read, PAIR, tmp_path / "b.tmx")
    validate(tmp_path / "b.tmx")
    assert list(read_units(tmp_path / "b.tmx")) == read


def test_what_real_tools_wrote_is_exported_as_valid_tmx(shared, tmp_path, validate):
    exported = 0
    for path in sorted((shared / "formats").rglob("*.*")):
        with suppress(TmendError):  # some are no memories, or need their languages named
            reader = read_units(path)
            export_units(list(reader), reader.pair, tmp_path / "a.tmx")
            validate(tmp_path / "a.tmx")
            (tmp_path / "a.tmx").unlink()
            exported += 1
    assert exported >= 30
