import pytest

UNIT = {"source": "Yes", "target": "Ja"}
LIBRE = {"q": "Open the file.", "source": "en", "target": "de"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "[broken"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_write(client, headers):
    before = len(client.memory)
    assert client.get("/tmserver/en/de/unit/Open the file.", headers=headers).status_code == 403
    assert client.post("/api/units", json=UNIT, headers=headers).status_code == 403
    assert len(client.memory) == before


def test_own_pages_and_links_to_them_pass(client):
    own = str(client.base_url).rstrip("/")
    for headers in (
        {"Origin": own},
        {"Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost:1"},
        {"Host": "[::1]:1"},
    ):
        assert client.get("/api/health", headers=headers).is_success
    page = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.is_success and "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


def test_a_token_closes_every_route(serve):
    client = serve(token="sesame")
    paths = [
        "/",
        "/api/health",
        "/openapi.json",
        "/ratings",
        "/tmserver/languages/",
        "/MtRestService/TranslateJson",
    ]
    for path in paths:
        assert client.get(path).status_code == 401
        assert client.get(f"/t/sésame{path}", headers={"Authorization": "Bearer sesam"}).status_code == 401
    assert client.get("/apy/listPairs", params={"key": "wrong"}).json()["responseStatus"] == 401
    assert client.post("/libretranslate/translate", json=LIBRE | {"api_key": "wrong"}).status_code == 403
    assert client.post("/libretranslate/suggest", json=LIBRE | {"s": "Auf"}).status_code == 403


def test_each_way_to_give_the_token(serve):
    client = serve(token="sesame")
    assert client.get(
        "/api/health", headers={"Authorization": "Bearer sesame", "Host": "tm.example"}
    ).is_success
    assert client.get("/t/sesame/MTRestService/ListSupportedLanguagePairs").json() == ["en-de"]
    assert client.get("/t/sesame/static/page.css").is_success
    assert client.get("/apy/listPairs", params={"key": "sesame"}).json()["responseStatus"] == 200
    assert client.post("/libretranslate/translate", json=LIBRE | {"api_key": "sesame"}).is_success
    assert client.get("/libretranslate/languages").is_success


def test_adapters_do_not_write_unless_allowed(client):
    before = len(client.memory)
    for response in (
        client.put("/tmserver/en/de/unit/Yes", json=UNIT),
        client.post("/tmserver/en/de/store/a.po", json=[UNIT]),
        client.post("/libretranslate/suggest", json=LIBRE | {"s": "Auf"}),
    ):
        assert response.status_code == 403 and "--adapter-writes" in response.json()["error"]
    assert len(client.memory) == before
