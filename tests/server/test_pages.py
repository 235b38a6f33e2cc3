"""The rating page, the API's reference and the page that asks for the token, in a real Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tmend.server.ratings import Survey

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


@pytest.fixture
def rating(serve, page, tmp_path):
    """Open the rating page on some items, and return a function that reads what was saved."""
    outputs, ratings = tmp_path / "outputs.jsonl", tmp_path / "ratings.jsonl"

    def start(*items):
        outputs.write_text("\n".join(map(json.dumps, items)))
        page.goto(f"{serve(survey=Survey(outputs, ratings)).base_url}/rate")
        expect(page.locator("fieldset").first).to_be_visible()
        return lambda: [
            (one["target"], one["rating"], one["comment"])
            for one in map(json.loads, ratings.read_text().splitlines())
        ]

    return start


def test_rating_from_the_keyboard_and_changing_a_rating(rating, page):
    saved = rating({"source": MARKUP, "outputs": {"alpha": MARKUP, "beta": "Zwei"}})
    expect(page.locator("#source")).to_have_text(MARKUP)
    first, second = page.locator("fieldset .text").all_text_contents()
    page.keyboard.type("25wrong in 2 places")
    assert saved() == []
    page.keyboard.press("Enter")
    expect(page.locator("#finished")).to_be_visible()
    assert sorted(saved()) == sorted([(first, 2, ""), (second, 5, "wrong in 2 places")])
    page.click("#back")
    changed = page.locator("fieldset", has_text=second)
    expect(changed.get_by_label("5")).to_be_checked()
    changed.get_by_label("3").check()
    page.click("#save")
    expect(page.locator("#finished")).to_be_visible()
    assert sorted(saved()) == sorted([(first, 2, ""), (second, 3, "wrong in 2 places")])


def test_the_next_segment_opens_at_its_top_and_in_its_direction(rating, page):
    page.set_viewport_size({"width": 375, "height": 400})
    outputs = {name: f"PDF קובץ {name}" for name in "abcd"}
    rating(*({"source": source, "outputs": outputs, "languages": ["en", "he"]} for source in ("One", "Two")))
    page.keyboard.type("1234\n")
    expect(page.locator("#progress")).to_contain_text("1 of 2")
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 375]
    expect(page.locator("fieldset .text").first).to_have_css("direction", "rtl")


def test_every_example_of_the_reference_can_be_sent(client, page):
    page.goto(f"{client.base_url}/docs")
    page.on("dialog", lambda dialog: dialog.accept())
    for name, status, answer in (
        ("POST /api/translate", "200", "Speichern Sie die Datei vor dem Beenden."),
        ("POST /api/units", "200", "placeholders_agree"),
        ("PUT /api/units", "404", "has no unit 1 with this source"),
        ("GET /api/concordance", "200", "source_marks"),
    ):
        operation = page.locator(".operation", has=page.locator("h3", has_text=name))
        operation.get_by_role("button", name="Send").click()
        expect(operation.locator(".status")).to_contain_text(status)
        expect(operation.locator(".answer")).to_contain_text(answer)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy as curl").first.click()
    assert page.evaluate("navigator.clipboard.readText()").startswith(
        f"curl -X POST '{client.base_url}/api/match'"
    )


def test_a_browser_is_asked_for_the_token(serve, page):
    address = serve(token="sesame").base_url
    assert page.goto(f"{address}/t/wrong/docs").status == 401
    expect(page.locator("h1")).to_have_text("That token is not right")
    page.goto(str(address))
    for token, lands in ("wrong", "/?key=wrong"), ("sesame", "/t/sesame/#start"):
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page).to_have_url(f"{address}{lands}")
    page.goto(f"{address}/t/sesame")
    expect(page.locator("#memory")).to_contain_text("English → German")
