import time

import pytest

from tmend.base.errors import TmendError
from tmend.engines.gateway import Backend, Gateway, Rejected, Reply


class Upper(Backend):
    name, identity, batch = "upper", "upper", 2

    def __init__(self):
        self.asked, self.errors = [], {}

    def ask(self, texts):
        self.asked.append(texts)
        for text in self.errors.keys() & texts:
            raise self.errors[text]
        return Reply([text.upper().replace("DROP [1]", "") for text in texts])


def test_each_text_is_asked_once_and_in_batches():
    engine = Gateway(backend := Upper())
    assert engine.translate(["a", "b", "a", " a ", "c %s", "c %d"]) == ["A", "B", "A", " A ", "C %s", "C %d"]
    assert engine.translate(["b", "d"]) == ["B", "D"]
    assert backend.asked == [["a", "b"], ["c [1]"], ["d"]]


def test_text_with_no_letters_is_never_sent():
    assert Gateway(backend := Upper()).translate(["", " ", "-", "12.5", "%s: {name}"]) == [None] * 5
    assert backend.asked == []


def test_a_translation_that_lost_a_placeholder_is_none():
    assert Gateway(Upper()).translate(["do drop %s", "keep %s"]) == [None, "KEEP %s"]


@pytest.mark.parametrize(
    ("source", "sent", "target"),
    [
        ("Pr&int preview", "Print preview", "PR&INT PREVIEW"),
        ("Save _as", "Save as", "SAVE _AS"),
        ("Invalid user_id", "Invalid user_id", "INVALID USER_ID"),
        ("R&D budget", "R&D budget", "R&D BUDGET"),
    ],
)
def test_an_accelerator_is_taken_out_and_put_back(source, sent, target):
    [answer] = Gateway(backend := Upper()).translate([source])
    assert backend.asked == [[sent]]
    assert answer == target


def test_a_later_run_asks_only_for_what_an_interrupted_one_did_not_get():
    first, second, other = Upper(), Upper(), Upper()
    first.errors["c"], other.identity = KeyboardInterrupt(), "another engine"
    with pytest.raises(KeyboardInterrupt):
        Gateway(first).translate(list("abc"))
    engine = Gateway(second)
    assert engine.translate(list("abc")) == Gateway(other).translate(list("abc")) == list("ABC")
    assert (second.asked, other.asked) == ([["c"]], [["a", "b"], ["c"]])
    assert str(engine.usage) == "1 text in 1 request, 2 from the cache"


def test_answers_expire_and_the_cache_can_be_turned_off(monkeypatch):
    backend, now = Upper(), time.time()
    for days in 0, 29, 31:
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 24 * 60 * 60)
        Gateway(backend).translate(["a"])
    assert len(backend.asked) == 2
    monkeypatch.setenv("TMEND_MT_CACHE_DAYS", "0")
    Gateway(backend).translate(["a"])
    assert len(backend.asked) == 3


def test_a_damaged_cache_is_reported_and_done_without(own_cache, caplog):
    (own_cache / "answers").mkdir()
    (own_cache / "answers/answers.sqlite").write_text("no database" * 100)
    assert Gateway(Upper()).translate(list("abc")) == list("ABC")
    assert caplog.text.count("Answers are not kept") == 1


def test_a_failure_keeps_finished_work_and_the_engine_is_tried_again_after_a_rest(caplog):
    engine = Gateway(backend := Upper(), rest=0.5)
    backend.errors["c"] = TmendError("out of order")
    assert engine.translate(list("abcdef")) == ["A", "B", None, None, None, None]
    assert engine.translate(["a", "e"]) == ["A", None]
    assert backend.asked == [["a", "b"], ["c", "d"]]
    assert engine.failure == "upper failed: out of order"
    assert caplog.text.count("out of order") == 1
    time.sleep(0.5)
    assert engine.translate(["e"]) == ["E"]
    assert engine.failure is None


def test_one_rejected_segment_costs_no_other(caplog):
    engine = Gateway(backend := Upper())
    backend.errors["b"] = Rejected("too long")
    assert engine.translate(list("abcd")) == ["A", None, "C", "D"]
    assert "too long" in caplog.text
    assert engine.failure is None
