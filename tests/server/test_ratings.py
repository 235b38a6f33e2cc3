import json

import pytest

from tmend.base.errors import TmendError
from tmend.evaluation.ratings import mean_ratings, read_ratings
from tmend.server.ratings import Survey
from tmend.text.languages import Pair

PAIR = Pair("en", "de")


def sheet(segment, rate=len):
    return {
        "source": segment["source"],
        "verdicts": [{"target": t, "rating": rate(t)} for t in segment["targets"]],
    }


@pytest.fixture
def files(tmp_path):
    items = [
        {"source": source, "outputs": {"alpha": "a", "beta": "bbb", "gamma": "a"}}
        for source in ("one", "two")
    ]
    (tmp_path / "outputs.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    return tmp_path / "outputs.jsonl", tmp_path / "ratings.jsonl"


def test_ratings_are_blind_credited_and_resumed(serve, files):
    client = serve(survey=Survey(*files))
    first = client.get("/ratings")
    second = client.post("/ratings", json=sheet(first.json()))
    assert not any(name in first.text + second.text for name in ("alpha", "beta", "gamma"))
    assert {
        name: found["mean"] for name, found in mean_ratings(read_ratings(files[1], ["one", "two"])).items()
    } == {
        "alpha": 1,
        "beta": 3,
        "gamma": 1,
    }
    resumed = Survey(*files).sheet(None, PAIR)
    assert (resumed["source"], resumed["done"], resumed["total"]) == (second.json()["source"], 1, 2)
    assert client.post("/ratings", json=sheet(first.json() | {"source": "three"})).status_code == 409


def test_a_rating_is_changed_in_place_and_other_lines_are_kept(serve, files):
    other = {
        "source": "elsewhere",
        "system": "alpha",
        "target": "x",
        "rating": 2,
        "comment": "",
        "rater": "B",
    }
    files[1].write_text(json.dumps(other))  # with no final newline
    client = serve(survey=Survey(*files))
    segment = client.get("/ratings").json()
    for rating in 1, 5:
        client.post("/ratings", json=sheet(segment, lambda _, rating=rating: rating)).raise_for_status()
    first, *saved = map(json.loads, files[1].read_text().splitlines())
    assert first == other and [line["rating"] for line in saved] == [5, 5, 5]


def test_the_order_is_shuffled(files):
    survey = Survey(*files)
    assert {tuple(survey.sheet(0, PAIR)["targets"]) for _ in range(60)} == {("a", "bbb"), ("bbb", "a")}


def test_bad_sheets_save_nothing(serve, files):
    client = serve(survey=Survey(*files))
    segment = client.get("/ratings").json()
    for bad in sheet(segment, lambda _: 6), sheet(segment | {"targets": ["a"]}):
        assert client.post("/ratings", json=bad).status_code == 422
    assert files[1].read_text() == ""


def test_a_bad_file_is_named_with_its_line(files):
    files[0].write_text('\n{"source": "one"}\n')
    with pytest.raises(TmendError, match=r"outputs\.jsonl, line 2: needs JSON with source, outputs"):
        Survey(*files)
