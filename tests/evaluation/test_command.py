import json

import pytest
import sacrebleu

GERMAN_AND_FRENCH = """<tmx version="1.4"><header srclang="de"/><body><tu>
<tuv xml:lang="de"><seg>Datei</seg></tuv><tuv xml:lang="fr"><seg>fichier</seg></tuv></tu></body></tmx>"""


def test_json_scores_what_translate_writes(evaluate, tmend, memory, write, rows):
    sources, references = zip(*rows, strict=True)
    outputs = tmend("translate", write("in.txt", sources), "--memory", memory.path).out.splitlines()
    given = write("out.txt", outputs), write("reference.txt", references)
    figures = json.loads(
        evaluate("--json", "--system", f"file={given[0]}", "--system", f"human={given[1]}").out
    )
    systems = figures["systems"]
    assert list(systems) == ["match", "tmend", "random", "oracle", "file", "human"]
    assert [name for name in systems if systems[name]["sees_reference"]] == ["oracle"]
    assert systems["tmend"]["bleu"] == pytest.approx(sacrebleu.corpus_bleu(outputs, [references]).score)
    for key in "bleu", "chrf", "ter", "wer", "meteor", "edits_saved":
        assert systems["file"][key] == systems["tmend"][key]
        assert systems["human"][key] == pytest.approx(0 if key.endswith("er") else 100)
    assert (
        systems["oracle"]["edits_saved"]
        >= systems["tmend"]["edits_saved"]
        > systems["match"]["edits_saved"]
        == 0
    )
    assert {band: size["segments"] for band, size in figures["bands"].items()} == {
        "exact": 1,
        "90-99": 1,
        "80-89": 1,
        "< 50": 1,
    }
    assert figures["signatures"]["bleu"].startswith("nrefs:1|case:mixed|eff:no|tok:13a")
    assert "curve" not in figures


def test_an_engine_is_scored_alone_too(evaluate, write, rows):
    copied = write("copied.txt", [source for source, _ in rows])
    systems = json.loads(evaluate("--json", "--mt", "cat", "--system", f"copied={copied}").out)["systems"]
    assert systems["mt"]["chrf"] == systems["copied"]["chrf"] < systems["match+mt"]["chrf"]
    assert systems["match"]["edits_saved"] == systems["match"]["bands"]["< 50"]["chrf"] == 0
    assert systems["match+mt"]["bands"]["< 50"]["chrf"] == systems["mt"]["bands"]["< 50"]["chrf"] > 0


def test_each_of_several_engines_is_scored_alone(evaluate):
    systems = json.loads(evaluate("--json", "--mt", "cat", "--mt", "tr a-z A-Z").out)["systems"]
    assert systems["mt"]["chrf"] > systems["mt2"]["chrf"]


def test_a_penalty_lowers_tmends_matches_and_not_the_raw_ones(evaluate, memory):
    systems = json.loads(evaluate("--json", "--penalty", f"{memory.path}=0.45").out)["systems"]
    assert systems["tmend"]["no_proposal"] > systems["match"]["no_proposal"] == 0


def test_the_curve_grows_to_the_whole_memory(evaluate, memory):
    figures = json.loads(evaluate("--json", "--curve").out)
    sizes = [point["units"] for point in figures["curve"]]
    assert sizes == sorted(sizes) and sizes[0] < sizes[-1] == len(memory)
    assert figures["curve"][-1]["systems"]["repair"]["bleu"] == figures["systems"]["tmend"]["bleu"]


def test_the_table_labels_the_oracle_and_shows_names_as_text(evaluate, write, rows):
    shown = evaluate("--system", f"[red]x={write('out.txt', [target for _, target in rows])}").out
    assert "oracle (sees the reference)" in shown
    assert ["[red]x", "100.0", "0.0", "100.0"] in [line.split()[:4] for line in shown.splitlines()]


@pytest.mark.parametrize("line_for_the_skipped_row", [[], ["Ohne Referenz"]])
def test_a_skipped_row_shifts_no_output(evaluate, write, rows, line_for_the_skipped_row):
    test = write("gaps.tsv", [("en", "de"), rows[0], ("No reference", ""), *rows[1:]])
    outputs = write("out.txt", [rows[0][1], *line_for_the_skipped_row, *(target for _, target in rows[1:])])
    result = evaluate("--json", "--system", f"tmend={outputs}", test=test)
    systems = json.loads(result.out)["systems"]
    assert systems["tmend"]["wer"] == 0 < systems["tmend'"]["wer"]
    assert "skipped 1" in result.err


def test_ratings_go_out_as_items_and_come_back_as_means(evaluate, write, tmp_path, rows):
    given = [("tmend", 5), ("match", 2), ("tmend", 4)]
    ratings = write("ratings.jsonl", [json.dumps({"system": name, "rating": value}) for name, value in given])
    figures = json.loads(evaluate("--json", "--ratings", ratings, "--outputs", tmp_path / "items").out)
    assert figures["ratings"] == {"tmend": {"mean": 4.5, "ratings": 2}, "match": {"mean": 2, "ratings": 1}}
    items = [json.loads(line) for line in (tmp_path / "items").read_text(encoding="utf-8").splitlines()]
    assert [item["source"] for item in items] == [source for source, _ in rows[:3]]
    assert items[0]["outputs"]["match"] == "Die Datei konnte 3 Mal nicht gespeichert werden"
    assert "4.50" in evaluate("--ratings", ratings).out


def test_ratings_of_another_test_set_are_not_counted(evaluate, write, rows):
    ours = json.dumps({"source": rows[0][0], "system": "tmend", "target": "Anders", "rating": 5})
    other = json.dumps({"source": "Elsewhere", "system": "tmend", "target": "Woanders", "rating": 1})
    assert "rates another test set" in evaluate("--ratings", write("other.jsonl", [other])).err
    mixed = evaluate("--json", "--ratings", write("mixed.jsonl", ["\ufeff" + ours, other]))
    figures = json.loads(mixed.out)
    assert figures["ratings"] == {"tmend": {"mean": 5, "ratings": 1}}
    assert figures["ratings_of_other_wording"] == 1 and "left out 1" in mixed.err


def test_a_table_with_no_header_is_judged_by_its_words(evaluate, write, rows):
    french = [
        "Impossible de sauver le fichier",
        "Ouvrir la liste dans une fenêtre",
        "Supprimer cette page et ses copies",
        "Rien",
    ]
    swapped = evaluate(test=write("swapped.tsv", [row[::-1] for row in rows]))
    assert swapped.code == 1 and "seem to be de and then en" in swapped.err
    foreign = [(source, target) for (source, _), target in zip(rows, french, strict=True)]
    assert "references do not seem to be de" in evaluate(test=write("foreign.tsv", foreign)).err
    assert evaluate(test=write("named.tsv", [("en", "de"), *foreign])).code == 0


def test_the_whole_text_counts_segments_with_no_match(evaluate):
    systems = json.loads(evaluate("--json").out)["systems"]
    whole = systems["match"]["whole_text"]
    assert (whole["ready"], whole["drafts"], whole["empty"]) == (1, 2, 1)
    assert (whole["edits_before"], whole["edits_saved"], whole["interval"]) == (5, 0, [0, 0])
    assert 0 < systems["tmend"]["whole_text"]["edits_saved"] < systems["tmend"]["edits_saved"]


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("empty.tsv", [], "empty.tsv: the test set is empty"),
        ("sources.tsv", ["Open the file\t"], "the test set is empty"),
        ("other.tmx", [GERMAN_AND_FRENCH], "has no unit for en to de; its languages are de, fr"),
        (
            "law.en-fr.tsv",
            ["file\tfichier"],
            "is named as en to fr, but the memory's language pair is en to de",
        ),
        ("long.tsv", ["a\tb", "a\t" + "b " * 2001], "segment 2 is over the limit"),
    ],
)
def test_a_bad_test_set_is_refused(evaluate, write, name, lines, message):
    result = evaluate(test=write(name, lines))
    assert (result.code, result.out) == (1, "")
    assert message in result.err


@pytest.mark.parametrize(
    ("options", "lines", "message"),
    [
        ("--system x={}", ["one", "two"], "has 2 lines, but the test set has 4 segments"),
        ("--system {}", [], "NAME=FILE"),
        ("--baseline moses", [], "choose from match, tmend"),
        ("--to fr", [], "is a memory for en to de"),
        ("--hold-out 2", [], "either a TEST file or --hold-out"),
        ("--ratings {}", ['{"system": "x", "rating": 6}'], "line 1: needs a system and a rating from 1 to 5"),
        ("--ratings {}", ["", "{"], "line 2: not JSON"),
        ("-o {0} --outputs {0}", [], "is one of the inputs"),
        ("--ratings {0} --outputs {0}", ["kept"], "is one of the inputs"),
    ],
)
def test_bad_options_are_refused(evaluate, write, options, lines, message):
    result = evaluate(*options.format(write("given.txt", lines)).split())
    assert (result.code, result.out) == (1, "")
    assert message in result.err


def test_a_model_is_not_scored_on_a_hold_out(tmend, memory, tmp_path):
    result = tmend("evaluate", "--hold-out", 2, "--memory", memory.path, "--model", tmp_path)
    assert result.code == 1
    assert "need a TEST file" in result.err
