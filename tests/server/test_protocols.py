"""Two real client libraries, and for the other clients the requests that their source makes."""

from urllib.parse import quote

import pytest
from deep_translator import LibreTranslator
from libretranslatepy import LibreTranslateAPI

NEW, REPAIRED = "The printer has 7 trays.", "Der Drucker hat 7 Fächer."
EN_DE = {"source": "en", "target": "de"}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def tmserver(client, text, pair="en/de", **options):
    return (
        client.get(f"/tmserver/{pair}/unit/{quote(text, safe='')}", params=options).raise_for_status().json()
    )


def opuscat(client, text):
    query = {"tokenCode": 0, "input": text, "srcLangCode": "en", "trgLangCode": "de", "modelTag": '""'}
    return client.get("/MtRestService/TranslateJson", params=query).raise_for_status().json()


def libre(client, q, **fields):
    return client.post("/libretranslate/translate", json={"q": q} | EN_DE | fields)


def test_libretranslatepy(serve):
    api = LibreTranslateAPI(f"{serve(token='sesame').base_url}/libretranslate", api_key="sesame")
    assert api.translate(NEW, "en", "de") == REPAIRED
    assert api.languages()[0] == {"code": "en", "name": "English", "targets": ["de"]}


def test_deep_translator(client):
    translator = LibreTranslator(
        "en", "de", api_key="ignored", custom_url=f"{client.base_url}/libretranslate/"
    )
    assert translator.translate_batch([NEW, "Zebra"]) == [REPAIRED, ""]


def test_libretranslate_keeps_places_in_a_batch(client):
    assert libre(client, ["Zebra", NEW], source="auto").json() == {"translatedText": ["", REPAIRED]}


def test_libretranslate_html_is_unescaped_and_escaped(client):
    found = libre(client, "Research &amp; <b>development</b>", format="html").json()
    assert found == {"translatedText": "Forschung &amp; <b>Entwicklung</b>"}
    client.memory.add("Less", "1 < 2 <script>")
    assert libre(client, "Less", format="html").json() == {"translatedText": "1 &lt; 2 &lt;script&gt;"}


def test_weblates_probe_passes_on_any_pair(serve):
    client = serve([("test", "essai")], target="fr")
    assert libre(client, ["test"]).json() == {"translatedText": [""]}
    assert tmserver(client, "test") == []
    refused = libre(client, ["other"])
    assert (refused.status_code, refused.json()) == (
        400,
        {"error": "this server translates en to fr, not en to de"},
    )


def test_weblates_placeholders_come_back(client):
    assert (
        libre(client, "Copied [X7X] to the disk").json()["translatedText"] == "[X7X] auf die Platte kopiert"
    )


def test_regions_are_listed_as_each_client_spells_them(serve):
    client = serve([("Yes", "Sim")], target="pt-BR")
    assert client.get("/tmserver/languages/").json() == {
        "sourceLanguages": ["en"],
        "targetLanguages": ["pt_br", "pt"],
    }
    assert client.get("/apy/listPairs").json()["responseData"][0] == {
        "sourceLanguage": "en",
        "targetLanguage": "pt_BR",
    }
    assert client.get("/libretranslate/languages").json()[0]["targets"] == ["pt-BR", "pt"]
    assert client.get("/mtrestservice/ListSupportedLanguagePairs").json() == ["en-pt"]
    assert tmserver(client, "Yes", "en_us/pt_br")[0]["target"] == "Sim"
    assert tmserver(client, "Yes", "en/pt_pt") == tmserver(client, "Yes", "en/123") == []


def test_tmserver_gives_100_only_to_an_exact_match(client):
    assert tmserver(client, "Open the file.")[0] == {
        "source": "Open the file.",
        "target": "Öffnen Sie die Datei.",
        "quality": 100.0,
    }
    repaired, raw = tmserver(client, NEW, max_candidates=2)
    assert (repaired["source"], repaired["target"]) == ("The printer has 3 trays.", REPAIRED)
    assert raw["target"] == "Der Drucker hat 3 Fächer."
    assert 100 > repaired["quality"] > raw["quality"] >= 80
    assert tmserver(client, "OPEN THE FILE.")[0]["quality"] < 100


def test_tmserver_does_not_pass_a_disputed_translation_as_certain(client):
    client.memory.add("Open the file.", "Datei öffnen.")
    assert tmserver(client, "Open the file.")[0]["quality"] == 89


def test_tmserver_takes_any_text_in_the_path_or_the_query(client):
    text = "Input/output error: 100% sure?\nTry again"
    assert tmserver(client, text)[0]["quality"] == tmserver(client, "", source=text)[0]["quality"] == 100
    assert tmserver(client, "Zebra") == tmserver(client, "") == []
    assert len(tmserver(client, "Open the file.", min_similarity=90)) == 1


def test_tmserver_does_not_mend_a_match_to_fit_a_cut_text(serve):
    source, target = (" ".join(f"{word} {n}" for n in range(80)) for word in ("line", "Zeile"))
    [found] = tmserver(serve([(source, target)]), source[:500])
    assert found["target"] == target and found["quality"] < 100


def test_writes_when_allowed(serve):
    client = serve(adapter_writes=True)
    as_form = {"Content-Type": "application/x-www-form-urlencoded"}
    client.put("/tmserver/en/de/unit/Yes", content='{"source": "Yes", "target": "Ja"}', headers=as_form)
    units = [{"source": "No", "target": "Nein", "context": None}, {"source": "Maybe", "target": ""}]
    assert client.post("/tmserver/en/de/store/a.po", json=units).json() == "added 1 units"
    assert client.post("/libretranslate/suggest", data={"q": "Never", "s": "Nie"} | EN_DE).json() == {
        "success": True
    }
    assert client.put("/tmserver/en/fr/unit/Yes", json={"source": "Yes", "target": "Oui"}).status_code == 400
    assert libre(client, ["Yes", "No", "Maybe", "Never"]).json()["translatedText"] == [
        "Ja",
        "Nein",
        "",
        "Nie",
    ]


def test_apy_as_omegat_calls_it(client):
    def ask(q, pair):
        return (
            client.get(f"/apy/translate?q={q}&markUnknown=no&langpair={pair}&key=any")
            .raise_for_status()
            .json()
        )

    assert ask(NEW.replace(" ", "+"), "en_US|de") == {
        "responseStatus": 200,
        "responseData": {"translatedText": REPAIRED},
        "responseDetails": None,
    }
    assert ask("Zebra", "eng|deu")["responseData"] == {"translatedText": ""}
    assert ask("Zebra", "en|fr") == {
        "responseStatus": 400,
        "responseData": None,
        "responseDetails": "this server translates en to de, not en to fr",
    }
    assert ask("a" * 10_001, "en|de")["responseStatus"] == 422


def test_opuscat_set_up(client):
    pair = {"srcLangCode": "en", "trgLangCode": "de"}
    assert client.get("/MTRestService/GetLanguagePairModelTags", params=pair).json() == ["tmend"]
    assert client.get("/MTRestService/CheckModelStatus", params=pair).json().startswith("Ready")
    assert client.post("/MTRestService/PreOrderBatch", params=pair, json=[NEW]).is_success
    assert (
        client.post("/MTRestService/TranslatePost", params=pair | {"input": NEW}).json()["translation"]
        == REPAIRED
    )
    assert opuscat(client, "Zebra")["translation"] == ""


def test_opuscat_keeps_tag_words(client):
    found = opuscat(client, "Press  TAGPAIRSTART Stop TAGPAIREND  to end the job.")
    assert found["translation"] == "Drücken Sie TAGPAIRSTART Stopp TAGPAIREND, um den Auftrag zu beenden."


def test_opuscat_gives_what_restoring_tags_needs(client):
    found = opuscat(client, NEW)
    source, target = found["SegmentedSourceSentence"], found["SegmentedTranslation"]
    assert "".join(target).replace("▁", " ") == REPAIRED
    assert found["SegmentedAlignmentSourceToTarget"][str(source.index("▁7"))] == [target.index("▁7")]
    assert "3-3" in found["AlignmentString"].split()
