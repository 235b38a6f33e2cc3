"""Small inputs that break other tools."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tmend import Pipeline, Query
from tmend.text import placeholders
from tmend.text.codes import Code, join


def bold(text, id="1"):
    return join([Code("open", "1", f'<g id="{id}">'), text, Code("close", "1", "</g>")])


@pytest.mark.parametrize(
    ("source", "target", "query", "expected"),
    [
        ('<g id="1">Stop</g>', '<g id="1">Halt</g>', '<g id="7">Stop</g>', '<g id="7">Halt</g>'),
        (bold("Stop"), bold("Halt"), bold("Stop", "7"), bold("Halt", "7")),
        ("Stop", "Halt", bold("Stop"), bold("Halt")),
        (bold("Stop"), bold("Halt"), "Stop", "Halt"),
        (
            "Due %s",
            "Fällig am %s",
            'Due <x id="PH" equiv-text="date"/>',
            'Fällig am <x id="PH" equiv-text="date"/>',
        ),
        (
            "%d of %d copied",
            "%d von %d kopiert",
            "{ $done } of { $all } copied",
            "{ $done } von { $all } kopiert",
        ),
        ("Delete %s?", "%s löschen?", "Delete [X7X]?", "[X7X] löschen?"),
        ("Print", "Drucken", "Pr&int", "&Drucken"),
        ("&Print", "&Drucken", "Print", "Drucken"),
        ("_Print", "D_rucken", "Pr_int", "D_rucken"),
        ("&Open", "開く(&O)", "Open", "開く"),
        ("%s of %d", "%2$d: %1$s", "%s of %ld", "%2$ld: %1$s"),
        ("1,250.50", "1.250,50", "3,400.75", "3.400,75"),
        ("第３章", "Chapter 3", "第７章", "Chapter 7"),
        ("Articles 3 and 5", "Articles 3 et 5", "Articles 5 and 3", "Articles 5 et 3"),
        ("From 3 to 5", "Bis 5 ab 3", "From 1 to 9", "Bis 9 ab 1"),
        ("Regulation 2015/8", "Verordnung 2015/8", "Regulation 2015/7", "Verordnung 2015/7"),
        ("Open the file", "Datei öffnen", "  OPEN THE FILE\n", "  DATEI ÖFFNEN\n"),
        ("Use option -a", "Option -a verwenden", "Use option -A", "Option -A verwenden"),
        ("Name:", "Nom\xa0:", "name:", "nom\xa0:"),
    ],
)
def test_mending(make_memory, source, target, query, expected):
    [proposal] = Pipeline([make_memory([(source, target)])]).translate([query])
    assert (proposal.target, proposal.review) == (expected, True)
    assert proposal.origin != "exact"


def test_printf_arguments_keep_their_position_and_type(make_memory):
    [proposal] = Pipeline([make_memory([("%s of %d", "%2$d: %1$s")])]).translate(["%s of %d files"])
    assert [found.text for found in placeholders.find(proposal.target)] == ["%2$d", "%1$s"]


def test_disputed_exact_matches(make_memory):
    memory = make_memory([("Log in", "A")] * 5 + [("Log in", "B")])
    pipeline = Pipeline([memory])
    assert [(p.target, p.origin, p.review) for p in pipeline.translate(["Log in"])] == [("B", "exact", True)]
    memory.add("Log in", "A")
    assert pipeline.translate(["Log in"])[0].target == "A"


def test_context_decides(make_memory):
    rows = [
        ("Open", "Öffnen", "verb"),
        ("Open", "Offen", "state"),
        ("Door", "Tür"),
        ("It", "Sie"),
        ("Car", "Auto"),
        ("It", "Es"),
    ]
    queries = [
        Query("Open", "verb"),
        Query("Open", "state"),
        Query("It", previous="Door"),
        Query("It", previous="Car"),
    ]
    proposals = Pipeline([make_memory(rows)]).translate(queries)
    assert [(p.target, p.review) for p in proposals] == [
        ("Öffnen", False),
        ("Offen", False),
        ("Sie", False),
        ("Es", False),
    ]


def test_plural_forms_are_repaired_apart(make_memory):
    forms = [
        ("%d new cat", "%d nowy kot", "", 0),
        ("%d new cats", "%d nowe koty", "", 1),
        ("%d new cats", "%d nowych kotów", "", 2),
    ]
    queries = [Query("{n} new cats", form=form) for form in (1, 2)]
    proposals = Pipeline([make_memory(forms, target="pl")]).translate(queries)
    assert [proposal.target for proposal in proposals] == ["{n} nowe koty", "{n} nowych kotów"]


def test_scripts_without_spaces_match_by_character(make_memory):
    memory = make_memory([("请保存文件后退出", "Save the file and quit")], "zh", "en")
    assert memory.match(["请保存图片后退出"])[0][0].score == 0.75


def test_a_very_long_segment_has_its_numbers_mended(make_memory):
    source, target = (" ".join(f"{word} {n}" for n in range(2, 1500)) for word in ("item", "Posten"))
    [proposal] = Pipeline([make_memory([(source, target)])]).translate([source.replace("777", "9999")])
    assert proposal.target == target.replace("777", "9999")


parts = [
    "open",
    "the",
    "file",
    "Öffnen",
    "3",
    "1",
    "2.5",
    "%s",
    "%d",
    "{x}",
    "<b>",
    "</b>",
    "<br/>",
    "&Go",
    ",",
    "'",
    "語",
]
segments = st.lists(
    st.sampled_from([*parts, bold("it"), str(Code("alone", "2", "<x/>"))]), min_size=1, max_size=7
).map(" ".join)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(segments, segments), min_size=1, max_size=6),
    st.lists(segments, min_size=1, max_size=8),
)
def test_whatever_the_memory_proposals_have_their_sources_placeholders(make_memory, pairs, queries):
    for query, proposal in zip(
        queries, Pipeline([make_memory(pairs)], 0.2).translate(queries, 2), strict=True
    ):
        if proposal.target is not None:
            assert "".join(piece.text for piece in proposal.pieces) == proposal.target
            assert 0 <= proposal.confidence <= 1
            for target in (proposal.target, *(other.target for other in proposal.alternatives)):
                assert placeholders.agree(query, target) or (proposal.origin == "exact" and proposal.doubts)
