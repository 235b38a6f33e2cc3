import json
import time

import pytest

from tmend.base.errors import TmendError
from tmend.pipeline.engines import open_engine


def libre(body):
    return 200, {"translatedText": [text.upper() for text in body["q"]]}


def chat(body):
    segments = json.loads(body["messages"][-1]["content"])["segments"]
    translations = [
        {"id": each["id"], "target": each["source"].replace("Do save", "DO SAVE")} for each in segments
    ]
    return 200, {"choices": [{"message": {"content": json.dumps({"translations": translations})}}]}


@pytest.fixture(autouse=True)
def libre_by_default(server):
    server.answer = libre


def words(count):
    return [f"WORD {number}" for number in range(count)]


@pytest.mark.parametrize(
    ("kind", "path", "answer", "posted"),
    [
        ("", "", libre, "/translate"),
        ("", "/translate", libre, "/translate"),
        ("", "/libretranslate/", libre, "/libretranslate/translate"),
        ("libretranslate:", "/v1", libre, "/v1/translate"),
        ("", "/v1", chat, "/v1/chat/completions"),
        ("", "/v1/chat/completions?api-version=3#m", chat, "/v1/chat/completions?api-version=3"),
        ("openai:", "/api", chat, "/api/chat/completions"),
    ],
)
def test_the_address_says_which_protocol(server, engine, kind, path, answer, posted):
    server.answer = answer
    assert engine(path, kind).translate(["Do save %s"]) == ["DO SAVE %s"]
    assert server.asked[0][0] == posted


@pytest.mark.parametrize(("tag", "code"), [("de-AT", "de"), ("pt-BR", "pt-BR"), ("zh-TW", "zh-Hant")])
def test_libretranslate_gets_batches_languages_and_the_key(server, engine, monkeypatch, tag, code):
    monkeypatch.setenv("LIBRETRANSLATE_API_KEY", "sesame")
    assert engine(target=tag).translate(words(33)) == [word.upper() for word in words(33)]
    last = {"q": ["WORD 32"], "source": "en", "target": code, "format": "text", "api_key": "sesame"}
    assert [body for *_, body in server.asked][1:] == [last]


@pytest.mark.parametrize(
    ("language", "source", "translation", "expected"),
    [
        ("de", "the printer", "den Drucker", "den Drucker"),
        ("de", "printer", "Drucker", "Drucker"),
        ("de", "open", "öffnen", "öffnen"),
        ("de", "name of the file", "Name der Datei", "Name der Datei"),
        ("de", "The printer", "den Drucker", "Den Drucker"),
        ("fr", "the german printer", "l'imprimante d'Allemagne", "l'imprimante d'Allemagne"),
    ],
)
def test_libretranslate_does_not_lower_the_case_of_a_fragment(
    server, make_memory, language, source, translation, expected
):
    def as_libretranslate(body):
        text = translation.lower() if body["q"][0].islower() else translation[0].upper() + translation[1:]
        return 200, {"translatedText": [text]}

    server.answer = as_libretranslate
    memory = make_memory([("Open the file", "Datei öffnen"), ("The name", "Der Name")], target=language)
    assert open_engine(server.url, memory).translate([source]) == [expected]


def test_a_rate_limit_is_waited_out(server, engine):
    server.answer = lambda body: libre(body) if server.asked[1:] else (429, {}, ("Retry-After", "1"))
    opened, began = engine(), time.monotonic()
    assert opened.translate(["word"]) == ["WORD"]
    assert time.monotonic() - began >= 1


def test_a_limit_on_batches_is_met_with_smaller_ones(server, engine):
    server.answer = lambda body: libre(body) if len(body["q"]) <= 5 else (400, {"error": "too many"})
    assert engine().translate(words(40)) == [word.upper() for word in words(40)]


def trickle():
    for _ in range(40):
        time.sleep(0.1)
        yield b" "


@pytest.mark.parametrize(
    ("answer", "cause", "most_requests"),
    [
        (lambda _: (500, {"error": "broken"}, ("Retry-After", "0")), "HTTP 500", 3),
        (lambda _: (429, {"error": "slow down"}, ("Retry-After", "3600")), "slow down", 1),
        (lambda _: (403, {"error": "sesame is no key"}), "*** is no key", 1),
        (lambda _: (400, {"error": "de is not supported"}), "not supported", 9),
        (lambda body: libre({"q": body["q"][1:]}), "0 translations for 1", 9),
        (lambda _: (200, {"translatedText": None}), "no list of texts", 1),
        (lambda _: (200, [b"<html>"]), "not JSON", 1),
        (lambda _: (200, [b"{"], ("Content-Length", "99")), "closed connection", 1),
        (lambda _: (307, {}, ("Location", "/elsewhere")), "not followed", 1),
        (lambda body: time.sleep(2) or libre(body), "timed out", 1),
        (lambda _: (200, trickle()), "timed out", 1),
    ],
)
def test_a_failing_server_is_reported_and_not_hammered(
    server, engine, monkeypatch, caplog, answer, cause, most_requests
):
    monkeypatch.setenv("LIBRETRANSLATE_API_KEY", "sesame")
    monkeypatch.setenv("TMEND_MT_TIMEOUT", "1")
    server.answer = lambda body: answer(body) if server.asked[1:] else libre(body)
    opened = engine()
    assert opened.translate(words(200)) == [word.upper() for word in words(32)] + [None] * 168
    assert cause in opened.failure
    assert opened.failure in caplog.text
    assert "sesame" not in caplog.text
    assert len(server.asked) - 1 <= most_requests


def test_a_server_that_is_gone_is_named_without_its_credentials(server, make_memory):
    server.shutdown()
    server.server_close()
    opened = open_engine(server.url.replace("//", "//me:sesame@") + "?key=sesame", make_memory([("a", "b")]))
    assert opened.translate(["word"]) == [None]
    assert opened.failure.startswith(f"{server.url} failed: ")
    assert "sesame" not in opened.failure


def test_a_key_that_no_header_can_hold_is_refused_unseen(server, engine, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "ses\name")
    with pytest.raises(TmendError, match=r"^OPENAI_API_KEY holds a character that no key can have$"):
        engine("/v1")


def test_a_key_goes_only_to_the_server_that_it_is_for(server, engine, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sesame")
    monkeypatch.setenv("TMEND_KEY_127_0_0_1_1", "for another port")
    variable = f"TMEND_KEY_127_0_0_1_{server.server_port}"
    server.answer = lambda _: (401, {"error": "no key"})
    opened = engine("/v1#model")
    assert opened.translate(["word"]) == [None]
    assert variable in opened.failure
    monkeypatch.setenv(variable, "its own")
    engine("/v1#model").translate(["word"])
    assert [headers["Authorization"] for _, headers, _ in server.asked] == [None, "Bearer its own"]
