"""One server for several language pairs. The sample translations are model-written."""

import pytest

YES = {"en": "Yes", "de": "Ja", "fr": "Oui", "zh-TW": "是", "sr-Latn": "Da"}


@pytest.fixture
def tmx(tmp_path):
    variants = "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in YES.items())
    path = tmp_path / "all.tmx"
    path.write_text(
        f'<tmx version="1.4"><header srclang="en"/><body><tu>{variants}</tu></body></tmx>', "utf-8"
    )
    return path


def test_each_protocol_gets_the_pair_that_it_names(serve, tmx):
    client = serve(paths=[tmx])
    assert client.get("/tmserver/en/fr/unit/Yes").json()[0]["target"] == "Oui"
    assert client.get("/tmserver/en/it/unit/Yes").json() == []
    libre = client.post("/libretranslate/translate", json={"q": "Yes", "source": "auto", "target": "de"})
    assert libre.json() == {"translatedText": "Ja"}
    assert client.post("/api/translate?to=fr", json={"segments": ["Yes"]}).json()[0]["target"] == "Oui"
    unnamed = client.post("/api/translate", json={"segments": ["Yes"]})
    assert unnamed.status_code == 400 and "?from=en&to=de" in unnamed.json()["error"]
    assert client.get("/api/health").json()["pairs"] == [["en", tag] for tag in list(YES)[1:]]


def test_a_bare_language_finds_its_only_script_but_is_not_advertised_as_it(serve, tmx):
    client = serve(paths=[tmx])
    trados = {"srcLangCode": "en", "trgLangCode": "zh", "input": "Yes"}
    assert client.get("/MtRestService/TranslateJson", params=trados).json()["translation"] == "是"
    assert client.get("/MtRestService/ListSupportedLanguagePairs").json() == [
        "en-de",
        "en-fr",
        "en-zh",
        "en-sr",
    ]
    assert client.get("/apy/translate?q=Yes&langpair=en|sr").json()["responseData"] == {
        "translatedText": "Da"
    }
    # Weblate takes a listed `zh` for Simplified Chinese, and `sr` for Cyrillic.
    listed = client.get("/tmserver/languages/").json()["targetLanguages"]
    assert listed == ["de", "fr", "zh_tw", "zh_hant", "sr_latn"]


def test_a_confirmation_goes_to_its_own_pair_in_a_folder(serve, make_memory, tmp_path):
    french = make_memory([("Yes", "Oui")], target="fr")
    client = serve(paths=[tmp_path])
    client.post("/api/units?from=en&to=fr", json={"source": "No", "target": "Non"}).raise_for_status()
    assert french.store.exact("No") and not client.memory.store.exact("No")
