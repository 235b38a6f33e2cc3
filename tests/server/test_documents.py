"""The workbench's requests, without a browser."""

from base64 import b64decode

import pytest

from tmend.server.alternatives import worth_taking
from tmend.text.proposals import Candidate, Doubt, Piece, Proposal

PO = b'#, c-format\nmsgid "%d files"\nmsgstr ""\n\nmsgid "Yes"\nmsgstr ""\n'


def upload(client, name, data):
    return client.post("/workbench/document/segments", files={"file": (name, data)})


def translated(client, opened, *targets):
    rows = [
        {"number": segment["number"], "source": segment["query"]["source"], "target": target}
        for segment, target in zip(opened["segments"], targets, strict=True)
    ]
    return client.post("/workbench/document/translated", params={"document": opened["id"]}, json=rows)


def test_an_edit_that_cannot_be_written_blocks_no_other(client):
    answer = translated(client, upload(client, "a.po", PO).json(), "Dateien", "Ja").json()
    assert list(answer["refused"]) == ["0"]
    assert b'#, fuzzy\nmsgid "Yes"\nmsgstr "Ja"' in b64decode(answer["data"])


def test_blank_lines_have_no_row_and_keep_their_place(client):
    answer = translated(client, upload(client, "a.txt", b"One\n\nTwo\n").json(), "Eins", "Zwei").json()
    assert b64decode(answer["data"]) == b"Eins\n\nZwei\n"


def test_a_row_of_another_document_is_refused(client):
    opened = upload(client, "a.po", PO).json()
    opened["segments"][1]["query"]["source"] = "No"
    assert translated(client, opened, "%d", "Nein").status_code == 409


@pytest.mark.parametrize(
    ("name", "download"), [("a.po", "a.de.po"), ("de.po", "de.po"), ("a.pot", "a.de.po")]
)
def test_the_name_of_the_download(client, name, download):
    assert upload(client, name, PO).json()["name"] == download


def test_a_broken_file_is_refused_with_no_word_of_the_command_line(client):
    for name in (
        "a.xlf",
        "a.po",
        "a.zip",
        "a.xlsx",
        "a.txt.gz",
        "a.tmx",
        "a.json",
        "a.png",
        "a.docx",
        "a.html",
        "-",
    ):
        refused = upload(client, name, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01")
        assert refused.status_code == 422 and "--" not in refused.json()["error"], name


@pytest.mark.parametrize(
    ("target", "details", "shown"),
    [
        ("Rincez la buse à lait", {}, True),
        ("Rincez la buse à lait", {"confidence": 0.2}, False),
        ("Rincez la buse à lait", {"doubts": (Doubt("stale", "Check it."),)}, False),
        ("Rincez le à lait mousseur", {}, False),
        ("Rincez le mousseur à lait chaud", {}, False),
        ("Rincez le mousseur", {}, False),
        ("Rincer la mousseurs à lait", {}, False),
        ("Rincez le filtre", {}, False),
        ("Rincer le mousseur à lait", {"origin": "mt", "confidence": 0.2}, True),
    ],
)
def test_only_hypotheses_worth_taking_are_shown(target, details, shown):
    other = Candidate((Piece(target, "kept"),), **{"origin": "repair", "confidence": 0.75} | details)
    proposal = Proposal(
        "Rinse the frother", "Rincez le mousseur à lait", "repair", 0.8, alternatives=(other,)
    )
    assert worth_taking(proposal, ["Rincez le filtre"]) == ([other] if shown else [])
