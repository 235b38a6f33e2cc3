import pytest

from tmend.engines.subwords import END
from tmend.neural.card import Card
from tmend.neural.encoding import Request, encode
from tmend.neural.inputs import BREAK, Recipe
from tmend.neural.pretrained import Pretrained
from tmend.text.languages import Pair
from tmend.text.units import Match

PAIR = Pair("en", "de")


@pytest.fixture(scope="module")
def subwords(tiny):
    return Pretrained(tiny("marian"), PAIR, " 3@ł").subwords


def test_matches_and_drafts_are_masked_as_their_sources_and_split_as_targets(subwords):
    request = Request("%s cat %d", [Match(0.7, "{a} dog", "Hund {a}", 1)], "%2$d Katze %1$s")
    pieces = encode(request, Card(PAIR, Recipe(3, draft=True)), subwords).pieces
    assert subwords.decode(pieces) == "[1] cat [2]@@@ [2] Katze [1]@@@ Hund [1]@@@@@@</s>"
    assert {"▁cat", "▁Katze", "▁Hund"} <= set(pieces) and pieces.count(BREAK) == 4


@pytest.mark.parametrize(
    ("recipe", "score", "expected"),
    [
        (Recipe(pieced=True), 0.4, "cat@@@ Katze</s>"),
        (Recipe(pieced=True), 0.5, "cat@@@ Hund</s>"),
        (Recipe(), 0.4, "cat</s>"),
        (Recipe(draft=True, pieced=True), 0.4, "cat@@@ Katze@@@</s>"),
    ],
)
def test_a_pieced_draft_takes_only_the_slot_of_a_missing_match(recipe, score, expected, subwords):
    request = Request("cat", [Match(score, "dog", "Hund", 1)], "Katze")
    assert subwords.decode(encode(request, Card(PAIR, recipe), subwords).pieces) == expected


def test_a_long_input_loses_its_match(subwords):
    request = Request("red cat", [Match(0.7, "red dog", "Hund " * 400, 1)])
    assert encode(request, Card(PAIR, Recipe()), subwords).pieces == ["▁red", "▁cat", END]


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("cat @@@ dog", "Katze [1] Hund", "Katze @@@ Hund"),
        ("cat ł 猫", "[2] Katze [1]", "猫 Katze ł"),
        ("cat      dog", "Katze  Hund", "Katze      Hund"),
        ("cat `dog`", "Katze  Hund", None),
        ("cat %s", "Katze", None),
        ("cat", "Katze @@@ Hund", None),
        ("cat", "", None),
    ],
)
def test_what_a_model_cannot_be_trusted_with_passes_round_it(source, written, expected, subwords):
    encoded = encode(Request(source), Card(PAIR, Recipe(), rare="ł"), subwords)
    assert BREAK not in encoded.pieces
    assert encoded.decode(subwords.encode(written, target=True)) == expected
