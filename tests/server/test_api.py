import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tmend.memory.memory import Memory
from tmend.server.limits import BATCH_SEGMENTS, BODY_BYTES, SEGMENT_CHARS
from tmend.text.codes import Code, plain


def translate(client, *segments):
    return client.post("/api/translate", json={"segments": segments}).raise_for_status().json()


def test_health(client):
    assert client.get("/api/health").json() == {
        "status": "ok",
        "source_language": "en",
        "target_language": "de",
        "units": len(client.memory),
        "read_only": None,
        "pairs": [["en", "de"]],
    }


def test_match(client):
    found = client.post("/api/match", json={"segments": ["Open the door.", "Zebra"], "top": 2}).json()
    assert [(match["score"], match["source"]) for match in found[0]["matches"]] == [
        (0.75, "Open the folder."),
        (0.75, "Open the file."),
    ]
    assert found[1] == {"source": "Zebra", "matches": []}


def test_translate(client):
    exact, repaired, nothing = translate(client, "Open the file.", "The printer has 7 trays.", "Zebra")
    assert (exact["origin"], exact["target"], exact["review"]) == ("exact", "Öffnen Sie die Datei.", False)
    assert (repaired["origin"], repaired["target"]) == ("repair", "Der Drucker hat 7 Fächer.")
    assert (nothing["origin"], nothing["target"]) == ("none", None)


def test_a_long_batch_keeps_its_order(client):
    found = translate(client, *(f"The printer has {n} trays." for n in range(10, 60)))
    assert [one["target"] for one in found] == [f"Der Drucker hat {n} Fächer." for n in range(10, 60)]


def test_a_confirmation_is_stored_and_improves_the_next_request(client):
    saved = client.post("/api/units", json={"source": "Wait 5 minutes", "target": "5 Minuten warten"}).json()
    assert Memory(client.memory.path).unit(saved["id"]).target == "5 Minuten warten"
    assert translate(client, "Wait 9 minutes")[0]["target"] == "9 Minuten warten"


def test_context_decides_between_exact_matches(client):
    for context, target in ("verb", "Öffnen"), ("state", "Offen"):
        client.post("/api/units", json={"source": "Open", "target": target, "context": context})
    assert translate(client, {"source": "Open", "context": "verb"})[0]["target"] == "Öffnen"


def test_a_correction_leaves_no_rival(client):
    id = translate(client, "Open the file.")[0]["match"]["id"]
    assert client.put(f"/api/units/{id}", json={"source": "Another", "target": "Falsch"}).status_code == 404
    client.put(
        f"/api/units/{id}", json={"source": "Open the file.", "target": "Datei öffnen."}
    ).raise_for_status()
    [found] = translate(client, "Open the file.")
    assert (found["target"], found["review"]) == ("Datei öffnen.", False)


def test_a_correction_takes_a_copied_source_and_keeps_what_it_is_told(client):
    id = client.memory.add("Article\u00a05", "Artikel 6", author="old")
    change = {"source": "Article 5", "target": "Artikel 5", "author": "new", "context": "law"}
    unit = client.memory.unit(client.put(f"/api/units/{id}", json=change).json()["id"])
    assert (unit.source, unit.target, unit.author, unit.context) == (
        "Article\u00a05",
        "Artikel 5",
        "new",
        "law",
    )


def test_a_correction_keeps_codes_that_json_shows_as_markup(client):
    [found] = client.post("/api/match", json={"segments": ["Press Stop to end the job."], "top": 1}).json()
    match = found["matches"][0]
    change = {"source": match["source"], "target": '<g id="1">Stopp</g> beendet den Auftrag.'}
    assert client.put(f"/api/units/{match['id']}", json=change | {"target": "Stopp"}).status_code == 422
    saved = client.put(f"/api/units/{match['id']}", json=change).json()
    assert plain(client.memory.unit(saved["id"]).target) == "Stopp beendet den Auftrag."


def test_deleting_a_unit(client):
    id = client.memory.add("Wrong", "Richtig")
    assert client.delete(f"/api/units/{id}", params={"source": "Another"}).status_code == 404
    assert client.delete(f"/api/units/{id}", params={"source": "Wrong"}).json() == {"id": id}
    assert not client.memory.store.exact("Wrong")


def test_doubts_are_given(client):
    [found] = translate(client, {"source": "Open the file.", "max_length": 5})
    assert found["review"] and [doubt["kind"] for doubt in found["doubts"]] == ["length"]
    [found] = translate(client, "The zebra printer has 3 trays.")
    assert any("zebra" in doubt["words"] for doubt in found["doubts"])


def test_a_lost_code_is_refused_and_a_lost_variable_is_reported(client):
    source = f"Due {Code('alone', '1', '<x/>')}"
    assert client.post("/api/units", json={"source": source, "target": "Fällig"}).status_code == 422
    saved = client.post("/api/units", json={"source": "%d file", "target": "Eine Datei"}).json()
    assert not saved["placeholders_agree"]


def test_concordance(client):
    [found] = client.get("/api/concordance", params={"q": "ORDNER", "side": "target"}).json()
    assert (found["source"], found["target_marks"]) == ("Open the folder.", [[15, 21]])


def test_a_short_request_passes_a_long_one(serve):
    class Held:
        """An engine that is slow for one kind of segment."""

        name = "held"

        def translate(self, sources, examples=None):
            if any("Slow" in source for source in sources):
                reached.set()
                release.wait(60)
            return [None] * len(sources)

    reached, release = threading.Event(), threading.Event()
    client = serve(engine=Held())
    with ThreadPoolExecutor() as pool:
        long = pool.submit(translate, client, *(f"Slow {n}" for n in range(100)))
        assert reached.wait(30)
        short = translate(client, "Open the file.")
        assert short[0]["origin"] == "exact" and not long.done()
        release.set()
        assert len(long.result()) == 100


@pytest.mark.parametrize(
    ("path", "body", "status", "says"),
    [
        ("/api/translate", b"{", 422, "JSON"),
        ("/api/translate", b"\xff\xfe\xfa", 400, "body"),
        ("/api/translate", b"[" * 100_000, 400, "body"),
        ("/api/translate", b'{"segments": ["\\ud800"]}', 422, "unicode"),
        ("/api/translate", b'{"segments": ["a\\u0000"]}', 422, "NUL"),
        ("/api/translate", b'{"segments": ["\\ufdd0"]}', 422, "FDD0"),
        ("/api/translate", b'{"segments": ["%s"]}' % (b"a" * (SEGMENT_CHARS + 1)), 422, "10000"),
        ("/api/translate", b'{"segments": [%s""]}' % (b'"",' * BATCH_SEGMENTS), 422, "1000"),
        ("/api/translate", b" " * (BODY_BYTES + 1), 413, "4 MiB"),
        ("/api/match", b'{"segments": [], "threshold": NaN}', 422, "threshold"),
        ("/api/match", b'{"segments": [], "\\ud800": 1}', 422, "unicode"),
        ("/api/units", b'{"source": "a", "target": " "}', 422, "target"),
        ("/api/units", b'{"source": "a", "target": "b", "contxt": "c"}', 422, "contxt"),
        (
            "/api/translate",
            b'{"segments": [{"text": "a"}]}',
            422,
            "segments[0].source: is missing; segments[0].text: is not a known field",
        ),
        ("/api/translate", b'{"segments": ["a", 1]}', 422, "segments[1]: Input should be a valid string"),
        ("/api/translate?form=en", b'{"segments": []}', 422, "form: is not a known parameter"),
        ("/api/nowhere", b"{}", 404, "Not Found"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_bad_requests(client, path, body, status, says):
    response = client.post(path, content=iter([body]), headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert says in response.json()["error"]


def test_no_request_is_a_server_error(serve):
    client, draw = serve(adapter_writes=True), random.Random(8)
    texts = [
        "",
        " ",
        "en",
        "de",
        "en|de",
        "Open the file.",
        "%s <b> TAGPAIREND",
        "\0",
        "\ufdd1",
        "é/\n",
        "-1",
        "9" * 30,
    ]
    odd = [
        None,
        True,
        2**70,
        0.5,
        [],
        {},
        [None],
        [{"source": 1}],
        [{"source": "a", "target": "b"}],
        texts[:7],
    ]
    routes = {
        "POST /api/match": "segments top threshold",
        "POST /api/translate": "segments alternatives",
        "POST /api/units": "source target context form previous",
        "PUT /api/units/1": "source target",
        "GET /api/concordance": "q side limit",
        "DELETE /api/units/1": "source",
        "POST /workbench/confirm": "number source target replaces",
        "POST /workbench/details": "number source",
        "POST /workbench/drafts": "",
        "POST /workbench/document/segments": "file",
        "GET /tmserver/en/de/unit/": "source min_similarity max_candidates",
        "PUT /tmserver/en/de/unit/a": "source target context",
        "POST /tmserver/en/de/store/a": "",
        "GET /MtRestService/TranslateJson": "input srcLangCode trgLangCode",
        "GET /apy/translate": "q langpair",
        "POST /libretranslate/translate": "q source target format api_key",
        "POST /libretranslate/suggest": "q s source target",
    }
    sound = {"srcLangCode": "en", "trgLangCode": "de", "langpair": "en|de", "source": "en", "target": "de"}
    for route, names in list(routes.items()) * 30:
        method, path = route.split()
        values = texts if method in ("GET", "DELETE") else texts + odd
        fields = {name: draw.choice(values) for name in names.split() if draw.random() < 0.7}
        fields |= {name: sound[name] for name in names.split() if name in sound and draw.random() < 0.7}
        options = {"params": fields} if values is texts else {"json": fields or draw.choice(odd)}
        assert client.request(method, path, **options).status_code < 500, (route, options)
