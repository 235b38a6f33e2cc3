import lzma
import random
from types import SimpleNamespace

import pytest

from tmend import Glossary, Memory, Pipeline, open_engine
from tmend.engines.covering import covering
from tmend.engines.protocol import Answer, Brief, Term
from tmend.engines.terms import terms_in, unused
from tmend.evaluation.savings import savings
from tmend.evaluation.segments import with_matches
from tmend.neural.card import Card
from tmend.neural.inputs import Recipe
from tmend.pipeline.choice import choose
from tmend.pipeline.sources.engines import objection
from tmend.pipeline.trust import tune_trust
from tmend.text.proposals import Candidate, Doubt, Piece
from tmend.text.units import Match, Query, Unit


class Dictionary:
    name = "dictionary"

    def __init__(self, entries):
        self.entries, self.asked = entries, []

    def translate(self, sources, examples=None):
        self.asked += sources
        return [self.entries.get(source) for source in sources]


class Briefed(Dictionary):
    examples, judges = 4, False

    def answer(self, briefs, check=None):
        self.briefs = briefs
        return [
            Answer([target] if target else [])
            for target in map(self.entries.get, (brief.query.source for brief in briefs))
        ]


def one(memory, source, **options):
    return Pipeline([memory], **options).translate([source])[0]


def pairs(path):
    return [line.split("\t") for line in lzma.decompress(path.read_bytes()).decode().split("\n") if line]


@pytest.fixture(scope="module")
def release(shared, tmp_path_factory):
    """A real memory, the strings of a later release that it can repair, and what that alone saves."""
    old, new = (pairs(shared / f"corpora/releases/weblate.en-de.{part}.tsv.xz") for part in ("memory", "dev"))
    memory = Memory.create(tmp_path_factory.mktemp("release") / "memory.tmend", "en", "de")
    memory.add_units("old", (Unit(*pair) for pair in old))
    repaired = Pipeline([memory]).translate([source for source, _ in new])
    units = [Unit(*pair) for pair, proposal in zip(new, repaired, strict=True) if proposal.target]
    segments = [each for each in with_matches(units, [memory]) if each.match]

    def saved(*engines):
        return savings(
            segments, Pipeline([memory], engine=engines).translate([each.query for each in segments])
        )

    return SimpleNamespace(references=dict(new), saved=saved, alone=saved())


def garbled(references):
    chance = random.Random(0)
    return {
        source: " ".join(chance.sample(f"{target} nun ja".split(), len(target.split())))
        for source, target in references.items()
    }


@pytest.mark.parametrize("kind", [Dictionary, Briefed])
def test_a_good_engine_wins_and_a_poor_one_does_no_harm(release, kind):
    assert release.saved(kind(release.references)).ready >= 85
    assert release.saved(kind(garbled(release.references))).edits_saved >= release.alone.edits_saved - 1


def test_of_two_engines_the_better_wins_in_either_place_and_only_it_gets_fragments(release):
    for order in 1, -1:
        good, poor = Dictionary(release.references), Dictionary(garbled(release.references))
        assert release.saved(*[good, poor][::order]).ready >= 85
        assert set(poor.asked) <= release.references.keys() < release.references.keys() | set(good.asked)


def test_an_engine_gives_fragments_and_what_has_no_match(make_memory):
    # One unit teaches no alignment, so τ can only be found by the engine's translation of σ.
    memory = make_memory([("Please buy some milk today", "Milch kaufen Sie bitte heute")])
    engine = Dictionary({"milk": "Milch", "bread": "Brot", "Good morning": "Guten Morgen"})
    sources = ["Please buy some bread today", "Good morning", " ", "-", "", "%s"]
    patched, whole, *rest = Pipeline([memory], engine=engine).translate(sources)
    assert patched.target == "Brot kaufen Sie bitte heute"
    assert [piece for piece in patched.pieces if piece.by != "kept"] == [("Brot", "mt")]
    assert (whole.target, whole.origin, whole.match) == ("Guten Morgen", "mt", None)
    assert [proposal.target for proposal in rest] == [None] * 4
    assert not set(sources[2:]) & set(engine.asked)


def test_an_engine_whose_every_output_fails_the_checks_is_reported_once(kitchen, caplog):
    pipeline = Pipeline([kitchen], engine=Dictionary({"Hello %s": "Hallo", "Bye": "und so weiter " * 20}))
    for _ in range(2):
        assert [proposal.target for proposal in pipeline.translate(["Hello %s", "Bye"])] == [None, None]
    assert caplog.text.count("dictionary gave no translation that passes the checks") == 1


def test_a_source_that_comes_back_untranslated_is_sent_back_and_does_not_win(kitchen):
    source = "Clean the lid with a dry cloth."
    assert objection(Brief(Query(source)), source) == "It is the source, untranslated."
    assert one(kitchen, source, engine=Briefed({source: source})).target.startswith("Reinigen")


def test_phrases_translate_whole_segments(kitchen):
    proposal = one(kitchen, "the green light flashes", threshold=0.9, engine=open_engine("phrases", kitchen))
    assert (proposal.target, proposal.origin) == ("die grüne Leuchte blinkt", "mt")


def test_a_briefed_engine_gets_whole_segments_with_matches_terms_and_a_draft(kitchen, tmp_path):
    (tmp_path / "terms.tsv").write_text("blender\tMixer\n")
    query = Query("Unplug the blender before cleaning.", comment="A warning")
    target = "Trennen Sie den Mixer vor jeder Reinigung vom Netz."
    engine = Briefed({query.source: target})
    proposal = one(kitchen, query, engine=engine, glossary=Glossary(tmp_path / "terms.tsv", kitchen.pair))
    [brief] = engine.briefs
    assert (brief.query, brief.terms, engine.asked) == (query, [("blender", "Mixer")], [])
    assert brief.matches[0] == proposal.match
    assert "Mixer" in brief.drafts[0]
    assert (proposal.target, proposal.origin) == (target, "mt")
    assert [piece.text.strip() for piece in proposal.pieces if piece.by == "mt"] == ["Mixer", "jeder"]


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("Akte 12", None),
        ("Akten 12", None),
        ("Akte", "It lacks the source's 12."),
        ("Datei 12", 'It must translate "File" as "Akte".'),
        ("Die Akte 12", "It has 11 characters, and the limit is 8."),
        ("Akte 34", "It has a number of a match, which the source does not have. It lacks the source's 12."),
    ],
)
def test_what_a_reply_is_sent_back_for(target, reason):
    brief = Brief(
        Query("File 12", max_length=8), [Match(0.5, "File 34", "Akte 34", 1)], [Term("File", "Akte")]
    )
    assert objection(brief, target) == reason


def test_examples_cover_the_source_and_do_not_repeat_the_best_match(make_memory):
    alike = [f"Delete the selected {thing} now" for thing in ("file", "folder", "user")]
    long = "Anyone who has a token may read all that is kept in this project"
    memory = make_memory([(source, source.upper()) for source in (*alike, long, "Nothing in common")])
    [matches] = covering(memory.match, [Query("Delete the selected token now")], 2)
    assert [match.source for match in matches] == [alike[-1], long]
    assert matches[0].score == 0.8 > 0.2 > matches[1].score


def test_the_longest_term_is_found_and_may_be_inflected_or_compounded():
    glossary = Dictionary({"gift": "Geschenk", "gift card": "Gutschein", "order": "Bestellung"})
    [terms] = terms_in(glossary, ["An order for a gift card"])
    assert terms == [("order", "Bestellung"), ("gift card", "Gutschein")]
    assert unused(terms, "Bestellungen eines Wertgutscheins") == []
    assert unused(terms, "Auftrag für einen Gutschein") == terms[:1]


def candidate(target, source, confidence, score=None, doubts=0):
    scores = {} if score is None else {"model": score}
    return Candidate(
        (Piece(target, "mt"),),
        "mt",
        None,
        confidence,
        (Doubt("", ""),) * doubts,
        source=source,
        scores=scores,
    )


@pytest.mark.parametrize(
    ("rival", "terms", "winner"),
    [
        (candidate("die Akte", "engine", 0.7), [], "engine"),
        (candidate("die Akte", "engine", 0.5), [], "repair"),
        (candidate("die Akte", "engine", 0.7, doubts=2), [], "repair"),
        (candidate("die Akte", "engine", 0.96, doubts=2), [], "engine"),
        (candidate("die Akte", "engine", 0.96), [Term("file", "Datei")], "repair"),
    ],
)
def test_terms_then_confidence_and_doubts_decide(rival, terms, winner):
    assert choose([candidate("die Datei", "repair", 0.6), rival], terms)[0].source == winner


def test_a_steered_model_picks_the_grammatical_repair_over_the_first_and_over_its_own_omission():
    candidates = [
        candidate("Die Datei wurde von der Server nicht gefunden", "repair", 0.8, -14),
        candidate("Die Datei wurde von dem Server nicht gefunden", "repair", 0.78, -3),
        candidate("Die Datei fehlt", "model", 0.6, -2.5),
    ]
    assert choose(candidates)[0].target == candidates[1].target


@pytest.mark.slow
def test_a_model_is_trusted_as_far_as_it_beats_repair(shared, make_memory):
    targets = dict(pairs(shared / "corpora" / "dgt.en-hu.tsv.xz"))
    pipeline = Pipeline([make_memory(targets.items(), "en", "hu")])

    def trust(answer, units=500):
        model = SimpleNamespace(
            origin="nfr", card=Card(pipeline.pair, Recipe()), propose=lambda asked: list(map(answer, asked))
        )
        return tune_trust(pipeline, model, range(1, len(targets), len(targets) // units))

    assert trust(lambda request: targets[request.source]) >= 3
    assert trust(lambda request: request.matches[-1].target if request.matches else None) <= 0.5
    assert trust(lambda request: targets[request.source], units=10) == Card.trust


@pytest.mark.parametrize(("worth", "winner"), [(0.52, "repair"), (0.7, "engine")])
def test_only_a_fair_engine_beats_a_doubted_repair(worth, winner):
    candidates = [candidate("die Datei", "repair", 0.3), candidate("das Archiv", "engine", worth)]
    assert choose(candidates)[0].source == winner
