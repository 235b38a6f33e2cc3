import pytest

from tmend import Glossary, Pipeline, TmendError
from tmend.pipeline.checking import shortlist
from tmend.pipeline.drafts import make_drafts
from tmend.selection.checks import fault
from tmend.text.proposals import Candidate, Piece
from tmend.text.units import Match, Unit


def one(memory, source, **options):
    return Pipeline([memory], **options).translate([source])[0]


def changed(proposal):
    return [piece for piece in proposal.pieces if piece.by != "kept"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Unplug the toaster before cleaning.", "Trennen Sie den Toaster vor der Reinigung vom Netz."),
        ("Clean the lid with a damp cloth.", "Reinigen Sie den Deckel mit einem feuchten Tuch."),
        ("Place the kettle on a surface.", "Stellen Sie den Wasserkocher auf eine Fläche."),
        (
            "Place the kettle on a flat dry surface.",
            "Stellen Sie den Wasserkocher auf eine ebene trockene Fläche.",
        ),
        ("Replace the lid every 6 weeks.", "Ersetzen Sie den Deckel alle 6 Wochen."),
        ("Open the lid.  Remove the filter.", "Öffnen Sie den Deckel.  Entfernen Sie den Filter."),
    ],
)
def test_substitutions_deletions_insertions_and_sentences(kitchen, source, expected):
    proposal = one(kitchen, source)
    assert (proposal.target, proposal.origin) == (expected, "repair")


def test_a_unit_helps_as_soon_as_it_is_added_and_stops_when_deleted(kitchen):
    source = "Unplug the blender before cleaning."
    assert "Mixer" not in one(kitchen, source).target
    added = kitchen.add("Open the blender.", "Öffnen Sie den Mixer.")
    assert changed(one(kitchen, source)) == [("Mixer", "memory")]
    kitchen.delete(added)
    assert "Mixer" not in one(kitchen, source).target
    for match in kitchen.match(["toaster"], 10, 0.01)[0]:
        kitchen.delete(match.id)
    assert "Toaster" not in one(kitchen, "Unplug the toaster before cleaning.").target


def test_a_glossary_wins_over_the_memory_and_over_the_match(kitchen, tmp_path):
    (tmp_path / "terms.tsv").write_text("toaster\tRöster\n")
    glossary = Glossary(tmp_path / "terms.tsv", kitchen.pair)
    assert changed(one(kitchen, "Unplug the toaster before cleaning.", glossary=glossary)) == [
        ("Röster", "glossary")
    ]
    expected = "Reinigen Sie den Röster mit einem feuchten Tuch."
    assert one(kitchen, "Clean the toaster with a damp cloth.", glossary=glossary).target == expected


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("Seite 7 von %s", None),
        (" ", "empty"),
        ("Seite 7", "codes or placeholders"),
        ("Seite 3 von %s", "stale number"),
        ("Seite 7 von %s" + " und so weiter" * 9, "runs on"),
    ],
)
def test_checks(target, reason):
    assert fault("Page 7 of %s", target, [Match(0.75, "Page 3 of %s", "Seite 3 von %s", 1)]) == reason


def test_a_sound_candidate_overtakes_one_that_loses_a_number_or_a_quote():
    targets = ["Artikel „x“", "Artikel 28 „x", "Artikel 28 „x“", "Art. 28 „x“"]
    offered = [Candidate((Piece(target, "memory"),), "repair") for target in targets]
    assert shortlist("Article 28 'x'", [], offered, 2) == [offered[2], offered[0]]


def test_the_first_memory_wins_ties_and_a_better_match_wins_outright(make_memory):
    first = make_memory([("Save 2 files now", "Jetzt 2 Dateien sichern")])
    second = make_memory(
        [("Save 3 files now", "Jetzt 3 Dateien speichern"), ("Save 3 files", "3 Dateien speichern")]
    )
    proposals = Pipeline([first, second]).translate(["Save 9 files now", "Save 3 files"])
    assert [proposal.target for proposal in proposals] == ["Jetzt 9 Dateien sichern", "3 Dateien speichern"]
    with pytest.raises(TmendError, match="en to fr"):
        Pipeline([first, make_memory([], target="fr")])


@pytest.mark.parametrize("choice", ["ranker", "oracle", "random", "mt"])
def test_a_units_own_target_does_not_leak_into_its_draft(kitchen, choice):
    """Not through the index, a twin with another context, or the phrases, in the base or a later layer."""
    secret = "Open the hatch.", "Öffnen Sie die Luke."
    kitchen.add_units("more", [Unit(*secret), Unit(*secret, "twin")])
    ids = [match.id for match in kitchen.match([secret[0]], 2)[0]]
    assert "Luke" in one(kitchen, "Close the hatch.").target
    ids.append(kitchen.add("Close the valve.", "Schließen Sie das Ventil."))
    drafts = make_drafts(Pipeline([kitchen]), ids, choice)
    assert all(drafts)
    assert not [draft for draft in drafts if "Luke" in draft or "Ventil" in draft]
