"""Engines as the command line meets them."""

import json
from pathlib import Path

MEMORY = Path(__file__).parents[2] / "examples" / "memory.en-de.tsv"
CATALOG = """\
msgid ""
msgstr ""
"Language: de\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=2; plural=n != 1;\\n"

#. Shown on the display
msgctxt "status"
msgid "%d cup is ready"
msgid_plural "%d cups are ready"
msgstr[0] ""
msgstr[1] ""
"""
TARGETS = {"%d cup is ready": "%d Tasse ist fertig", "%d cups are ready": "%d Tassen sind fertig"}


def test_a_catalog_is_filled_by_a_chat_model_and_a_rerun_costs_nothing(tmend, server, tmp_path):
    def segments(body):
        return json.loads(body["messages"][-1]["content"])["segments"]

    def answer(body):
        translations = [{"id": each["id"], "target": TARGETS[each["source"]]} for each in segments(body)]
        message = {"content": json.dumps({"translations": translations})}
        return 200, {
            "choices": [{"message": message}],
            "usage": {"prompt_tokens": 700, "completion_tokens": 40},
        }

    server.answer = answer
    (tmp_path / "de.po").write_text(CATALOG)
    command = (
        "translate",
        tmp_path / "de.po",
        "-m",
        MEMORY,
        "--mt",
        f"{server.url}/v1#small",
        "--style",
        "Be brief.",
    )
    first, again = tmend(*command), tmend(*command)
    assert 'msgstr[1] "%d Tassen sind fertig"' in first.out == again.out
    assert "2 texts in 1 request, 700 tokens in and 40 out" in first.err
    assert "0 requests, 2 from the cache" in again.err
    [(_, _, body)] = server.asked
    assert "Be brief." in body["messages"][0]["content"]
    sent = [(each["context"], each["comment"], each["plural_example"]) for each in segments(body)]
    assert sent == [("status", "Shown on the display", 1), ("status", "Shown on the display", 2)]


def test_a_second_engine_stands_in_for_one_that_fails_and_the_failure_is_reported(tmend):
    result = tmend(
        "translate",
        "-",
        "-m",
        MEMORY,
        "--mt",
        "false",
        "--mt",
        "sed s/morning/Morgen/",
        stdin="Good morning\n",
    )
    assert (result.code, result.out) == (1, "Good Morgen\n")
    assert "false failed: exit status 1" in result.err


def test_style_without_a_chat_model_is_pointed_out(tmend):
    assert (
        "--style has no effect"
        in tmend("translate", "-", "-m", MEMORY, "--style", "Use du.", stdin="Hello\n").err
    )
