import random
import re
from collections import Counter

import pytest
from rapidfuzz.distance import Levenshtein

from tmend import open_memory
from tmend.evaluation.segments import with_matches
from tmend.evaluation.testset import read_test
from tmend.text.units import Unit


def test_raw_matches_are_those_of_a_full_scan(make_memory):
    chance = random.Random(0)
    pieces = ["Open", "open", "%s", "1,5", "_File", "P&rint", "l'eau", "ß", "SS", "<b>"]
    texts = [" ".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(300)]
    stored, asked = texts[:200], texts[200:]
    memory = make_memory([(text, str(place)) for place, text in enumerate(stored)])

    def folded(text):
        return [token.casefold() for token in re.findall(r"\w+|[^\w\s]", text)]

    for text, segment in zip(asked, with_matches([Unit(text, "x") for text in asked], [memory]), strict=True):
        scores = (Levenshtein.normalized_similarity(folded(text), folded(other)) for other in stored)
        score, place = max((round(score, 9), place) for place, score in enumerate(scores))
        assert (segment.match and int(segment.match.target)) == (place if score >= 0.5 else None)


def test_ties_go_to_the_latest_date_and_to_the_first_memory(make_memory):
    first, second = make_memory([]), make_memory([("Open a door", "second"), ("Shut it", "only here")])
    first.add_units(
        "dated", [Unit("Open a file", "new", changed=2000), Unit("Open a page", "old", changed=1000)]
    )
    segments = with_matches([Unit("Open a list", "x"), Unit("Shut it", "x")], [first, second])
    assert [(each.match.target, each.band) for each in segments] == [("new", "60-69"), ("only here", "exact")]


@pytest.mark.slow
def test_band_shares_of_the_law_test_set(shared):
    memory = open_memory(shared / "corpora/law.en-fr.memory.tsv.xz")
    units = read_test([shared / "corpora/law.en-fr.test.tsv"], memory.pair).units
    found = Counter(segment.band for segment in with_matches(units, [memory]))
    published = {"< 50": 38.2, "50-59": 11.6, "60-69": 10.7, "70-79": 9.2, "80-89": 15.8, "90-99": 14.6}
    assert {band: 100 * found[band] / len(units) for band in published} == pytest.approx(published, abs=2)
