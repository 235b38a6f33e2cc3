"""Mismatches, each kind of operator, combining and rendering, on examples worked out by hand."""

from types import SimpleNamespace

import numpy as np
import pytest

from tmend import Pipeline, Query
from tmend.memory.library import Library
from tmend.repair.combining import Combinations, combine
from tmend.repair.hypotheses import patched
from tmend.repair.patches import find_patches
from tmend.repair.renderer import Renderer
from tmend.repair.retrieval import retrieve
from tmend.repair.seams import variants_of

WORDS = [
    ("red", "rot"),
    ("green", "grün"),
    ("lamp", "Lampe"),
    ("door", "Tür"),
    ("clean", "putzen"),
    ("the", "die"),
]


def dictionary(entries):
    """An engine that knows only these fragments."""
    return SimpleNamespace(
        name="dictionary", translate=lambda sources, _=None: list(map(entries.get, sources))
    )


@pytest.fixture
def patches(make_memory):
    def find(unit, query, words=WORDS, **outside):
        library = Library.of([make_memory([*words, unit])])
        found = retrieve(library, [Query(query)], 0.5)
        assert found.texts[0].source == unit[0]
        return find_patches(found, **outside)

    return find


def singles(patches):
    """What the best match becomes with each of its operators alone, and the evidence for it."""
    own = np.flatnonzero(patches.operator_gaps["match"] == 0)
    hypotheses = patched(patches, Combinations(own * 0, own, np.arange(len(own) + 1)))
    made = Renderer(patches, patches.pool, hypotheses).candidates(range(len(own)))
    return {
        each.target.lower(): patches.operators.evidence[n]
        for n, each in reversed([*zip(own, made, strict=True)])
        if each
    }


def test_a_mismatch_is_what_differs_but_for_slots_that_are_copied(patches):
    found = patches(("clean the door 2 times", "die Tür 2 Mal putzen"), "clean the lamp 3 times")
    assert found.mismatches[found.mismatches["match"] == 0].tolist() == [(0, 2, 3, 2, 3, 2, 2)]


def test_substitution(patches):
    made = singles(patches(("clean the door", "die Tür putzen"), "clean the lamp"))
    assert made["die lampe putzen"]["chance"] == pytest.approx(1 / 1.5)
    assert made["die lamp putzen"]["untranslated"] == 1


def test_deletion(patches):
    assert (
        singles(patches(("clean the red door", "die rot Tür putzen"), "clean the door"))["die tür putzen"][
            "sure"
        ]
        == 1
    )


def test_insertion_is_tried_on_either_side_of_each_neighbour(patches):
    made = singles(patches(("clean the door", "die Tür putzen"), "clean the red door"))
    assert {"die rot tür putzen", "die tür rot putzen", "rot die tür putzen"} <= set(made)
    assert made["die rot tür putzen"]["support"] > made["rot die tür putzen"]["support"]


def test_a_gap_of_two_words_is_composed_from_their_translations(patches):
    made = singles(
        patches(("now clean the red door", "jetzt die rot Tür putzen"), "now clean the green lamp")
    )
    assert made["jetzt die grün lampe putzen"]["composed"] > 0


def test_words_inside_a_split_translation_stay(patches):
    words = [*WORDS, *[("switch on", "einschalten")], ("switch", "schalte"), ("on", "ein"), ("open", "öffne")]
    made = singles(
        patches(("switch on the red lamp", "schalte die rot Lampe ein"), "open the red lamp", words)
    )
    assert "öffne die rot lampe" in made


def test_an_engine_finds_the_place_where_the_links_cannot(patches):
    engine = dictionary({"milk": "Milch", "bread": "Brot"})
    found = patches(
        ("please buy some milk today", "Milch kaufen Sie bitte heute"),
        "please buy some bread today",
        [],
        engines=[engine],
    )
    assert singles(found)["brot kaufen sie bitte heute"]["offered"] > 1


def test_the_second_papers_example(make_memory):
    """Table 1 of Ortega et al. (2019): the number is copied, and the engine's word replaces the old."""
    memory = make_memory(
        [("article 45, paragraph 1, of the co2 ordinance", "artikel 45 absatz 1 der co2-verordnung")]
    )
    engine = dictionary({"ordinance": "verordnung", "act": "gesetz"})
    [proposal] = Pipeline([memory], engine=engine).translate(["article 18, paragraph 1, of the co2 act"])
    assert proposal.target == "artikel 18 absatz 1 der co2-gesetz"
    assert [piece for piece in proposal.pieces if piece.by != "kept"] == [("18", "source"), ("gesetz", "mt")]


def test_operators_combine_unless_they_clash():
    # Two mismatches. 0 and 1 mend the first, 2 and 3 the second, and 4 both. 3 edits the word that 0 does.
    gaps = np.rec.fromarrays([[0] * 5, [0, 0, 1, 1, 0], [0, 0, 1, 1, 1]], names="match,first,last")
    edits = np.rec.fromarrays([[2, 3, 0, 2, 0], [3, 4, 1, 3, 4]], names="low,high")
    _, chosen, bounds = combine(np.array([2]), gaps, edits, np.array([3.0, 1.0, 0.5, 2.5, 3.2]))
    combinations = [some.tolist() for some in np.split(chosen, bounds[1:-1])]
    assert combinations[0] == []  # the match as it is
    assert sorted(combinations[1:3]) == [[2, 0], [3, 1]]  # each gains 3.5, and is in order of place
    assert combinations[3:] == [[4], [0], [3], [2, 1]]


def test_a_seam_may_take_another_form_or_become_a_compound(patches):
    words = [
        ("the lamp", "die Lampe"),
        ("the lamps", "die Lampen"),
        ("door", "die Tür"),
        ("shade", "der Schirm"),
        ("cover", "die Abdeckung"),
    ]
    found = patches(
        ("clean the cover", "die Abdeckung putzen"), "clean the lamp cover", [*words, ("clean", "putzen")]
    )
    own = np.flatnonzero(found.operator_gaps["match"] == 0)
    drafts = patched(found, Combinations(own * 0, own, np.arange(len(own) + 1)))
    variants = variants_of(drafts, found.pool, found.found.library)
    made = Renderer(found, variants.pool, variants.hypotheses).candidates(range(len(variants.hypotheses)))
    assert {"die lampen abdeckung putzen", "die lampe-abdeckung putzen", "die lampeabdeckung putzen"} <= {
        each.target.lower() for each in made
    }


@pytest.mark.parametrize(
    ("units", "query", "expected"),
    [
        (
            [("Door is open", "Tür ist offen"), ("lamp", "Lampe"), ("door", "Tür")],
            "Lamp is open",
            "Lampe ist offen",
        ),
        (
            [
                ("Red door", "Rote Tür"),
                ("the green door", "die grüne Tür"),
                ("the red lamp", "die rote Lampe"),
                ("door", "Tür"),
            ],
            "Green door",
            "Grüne Tür",
        ),
        (
            [('Open "door" now', "„Tür“ jetzt öffnen"), ("lamp", "Lampe"), ("door", "Tür")],
            'Open "lamp" now',
            "„Lampe“ jetzt öffnen",
        ),
        (
            [
                ("Delete glossary entry", "Glossareintrag löschen"),
                ("Glossary", "Glossar"),
                ("Entry", "Eintrag"),
                ("Delete", "Löschen"),
            ],
            "Delete entry",
            "Eintrag löschen",
        ),
    ],
)
def test_words_from_other_units_take_the_case_and_spacing_of_their_new_place(
    make_memory, units, query, expected
):
    assert Pipeline([make_memory(units)]).translate([query])[0].target == expected
