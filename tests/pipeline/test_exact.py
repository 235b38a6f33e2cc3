"""A stored translation of the same source is never rewritten."""

import lzma
import unicodedata
from collections import Counter

import pytest

from tmend.memory.memory import Memory
from tmend.pipeline.pipeline import Pipeline
from tmend.text.units import Query, Unit

POLISH_DAYS = "{n, plural, one {dzień} few {dni} many {dni} other {dnia}}"


def proposal_for(memory, query):
    return Pipeline([memory]).translate([query])[0]


def kinds(proposal):
    assert proposal.review == bool(proposal.doubts)
    return [doubt.kind for doubt in proposal.doubts]


@pytest.mark.parametrize(
    "unit",
    [
        ("Today at %-I:%M %p", "Heute um %H:%M"),
        ("Symbol %qs at %L", "Bei %2$L: Symbol %1$qs"),
        ('<a title="Help page">More</a>', '<a title="Hilfeseite">Mehr</a>'),
        ("{n, plural, one {day} other {days}}", POLISH_DAYS),
        ("Copy %s now", "Jetzt %d kopieren"),
    ],
)
def test_it_comes_back_as_stored(make_memory, unit):
    proposal = proposal_for(make_memory([unit]), unit[0])
    assert (proposal.origin, proposal.target) == ("exact", unit[1])


@pytest.mark.parametrize(
    ("unit", "query", "expected"),
    [
        (("Copy %s", "%d kopieren"), Query("Copy %s"), ["placeholder"]),
        (("%d books", "كتابان", "", 2), Query("%d books", form=2), []),
        (("One file", "%d Datei", "", 0), Query("One file", form=0), []),
        (("%(n)s of %(dir)s", "Eine von %(dir)s", "", 0), Query("%(n)s of %(dir)s", form=0), []),
        (("%d file", "Eine Datei", "", 0), Query("%d file"), ["placeholder"]),
        (("%d files in %s", "%d Dateien", "", 1), Query("%d files in %s"), ["placeholder"]),
        (("%d files in %s", "%d Dateien", "", 1), Query("%d files in %s", form=1), ["placeholder"]),
        (("%d files", "%d Dateien"), Query("%d files", form=2), ["plural"]),
        (("Open", "Offen", "state"), Query("Open", "menu"), ["context"]),
        (("Open", "Offen", "state"), Query("Open", "state"), []),
        (("Open", "Öffnen"), Query("Open", "menu"), []),
        (("Open", "Öffnen", "", None, "de.po"), Query("Open", "state"), ["context"]),
        (("Undo", "Rückgängig machen"), Query("Undo", max_length=8), ["length"]),
        (("Undo", "Zurück"), Query("Undo", max_length=6), []),
    ],
)
def test_what_is_doubted(make_memory, unit, query, expected):
    proposal = proposal_for(make_memory([unit]), query)
    assert (proposal.target, kinds(proposal)) == (unit[1], expected)


def test_a_doubt_names_what_is_wrong(make_memory):
    [doubt] = proposal_for(make_memory([("%d files in %s", "%d Dateien")]), "%d files in %s").doubts
    assert (doubt.text, doubt.words) == ("The stored translation lacks %s.", ("%s",))


def test_of_several_a_sound_one_wins_and_equals_are_disputed(make_memory):
    memory = make_memory(
        [("Copy %s", "%s kopieren"), ("Copy %s", "Kopieren"), ("Go", "Los"), ("Go", "Gehen")]
    )
    sound, disputed = Pipeline([memory]).translate(["Copy %s", "Go"])
    assert (sound.target, kinds(sound)) == ("%s kopieren", [])
    assert (disputed.target, kinds(disputed)) == ("Gehen", ["disputed"])
    assert "Los" in disputed.doubts[0].text


@pytest.mark.parametrize(("stored", "asked"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_may_be_composed_or_not(make_memory, stored, asked):
    memory = make_memory([(unicodedata.normalize(stored, "Préférences"), "Einstellungen")], "fr")
    for source in unicodedata.normalize(asked, "Préférences"), "Pré\u00adférences":
        proposal = proposal_for(memory, source)
        assert (proposal.source, proposal.target, proposal.review) == (source, "Einstellungen", False)


CORPORA = ["software.en-de", "software.en-nl", "software.en-hu", "law.en-fr"]


@pytest.mark.parametrize(
    ("name", "step"),
    [("software.en-hu", 25), *(pytest.param(name, 1, marks=pytest.mark.slow) for name in CORPORA)],
)
def test_every_stored_translation_of_a_corpus_comes_back_unchanged(shared, tmp_path, name, step):
    with lzma.open(shared / f"corpora/{name}.memory.tsv.xz", "rt", encoding="utf-8", newline="\n") as lines:
        pairs = list(dict.fromkeys(tuple(line.rstrip("\n").split("\t")) for line in lines))[::step]
    memory = Memory.create(tmp_path / "a.tmend", *name.partition(".")[2].split("-"))
    memory.add_units(name, (Unit(*pair) for pair in pairs))
    translations = Counter(source for source, _ in pairs)
    single = {source: target for source, target in pairs if translations[source] == 1}
    proposals = Pipeline([memory]).translate(list(single))
    assert [proposal for proposal in proposals if proposal.target != single[proposal.source]] == []
    assert sum(proposal.review for proposal in proposals) < 0.01 * len(single)
