"""Repairs that must be faithful, minimal, whole and honest: on a tiny memory, and among real units.

The sample translations are model-written.
"""

import lzma
import random
import re
from functools import cache

import pytest

from tmend import Glossary, Pipeline, Query, open_engine, open_memory
from tmend.text import placeholders

REAL = {
    "de": "weblate.en-de",
    "ru": "weblate.en-ru",
    "ja": "weblate.en-ja",
    "fr": "weblate.en-fr",
    "ko": "weblate.en-ko",
}


@cache
def real_units(shared, name):
    text = lzma.decompress((shared / "corpora" / "releases" / f"{name}.memory.tsv.xz").read_bytes()).decode()
    return [tuple(line.split("\t")) for line in text.split("\n") if line]


@pytest.fixture(params=["tiny", "among real units"])
def propose(request, make_memory):
    def run(units, source, target="de", language="en"):
        crowd = []
        if request.param != "tiny":
            if language != "en" or target not in REAL:
                pytest.skip("no real memory for this pair")
            crowd = [
                unit
                for unit in real_units(request.getfixturevalue("shared"), REAL[target])
                if unit[0] != source
            ]
        return Pipeline([make_memory([*crowd, *units], language, target)]).translate([source])[0]

    return run


def kinds(proposal):
    return {doubt.kind for doubt in proposal.doubts}


def test_a_negation_is_never_dropped_unsaid(propose):
    proposal = propose(
        [("The file can be opened.", "Die Datei kann geöffnet werden.")], "The file cannot be opened."
    )
    assert "nicht" in proposal.target or ("cannot" in proposal.target and proposal.doubts)


def test_a_negation_is_never_kept_unsaid(propose):
    proposal = propose([("The valve is not open.", "Das Ventil ist nicht offen.")], "The valve is open.")
    assert "nicht" not in proposal.target or "negation" in kinds(proposal)


def test_the_old_word_is_not_kept_for_the_new(propose):
    units = [("Enable the pump", "Pumpe aktivieren"), ("Disable", "Deaktivieren")]
    assert propose(units, "Disable the pump").target == "Pumpe deaktivieren"


def test_an_unknown_word_stands_in_place_with_a_doubt(propose):
    proposal = propose([("IP address", "IP-Adresse")], "Gateway IP address")
    assert re.fullmatch("Gateway[ -]IP-Adresse", proposal.target)
    assert [(doubt.kind, doubt.words) for doubt in proposal.doubts] == [("untranslated", ("Gateway",))]
    assert proposal.confidence < Pipeline.sure


def test_a_new_word_is_not_left_out(propose):
    assert "Client" in propose([("IP address", "IP-Adresse")], "Client IP address").target


@pytest.mark.parametrize(
    ("query", "word"),
    [("Open the big door", "big"), ("Open the door now", "now"), ("Always open the door", "Always")],
)
def test_a_memory_of_one_unit_leaves_no_new_word_out(make_memory, query, word):
    [proposal] = Pipeline([make_memory([("Open the door", "Öffnen Sie die Tür")])]).translate([query])
    assert word in proposal.target.split()


def test_two_units_are_enough_to_tell_a_noun_from_an_article_and_a_negation(make_memory):
    units = [
        ("The file can be opened.", "Die Datei kann geöffnet werden."),
        ("The folder cannot be saved.", "Der Ordner kann nicht gespeichert werden."),
    ]
    [proposal] = Pipeline([make_memory(units)]).translate(["The file can be saved."])
    assert proposal.target == "Die Datei kann gespeichert werden."


@pytest.mark.parametrize(
    ("source", "target", "query", "expected", "language"),
    [
        ("Loading...", "Wird geladen...", "Loading…", "Wird geladen…", "de"),
        ("%d books", "%d книги", "%d books.", "%d книги.", "ru"),
        ("Open the lid", "蓋を開ける", "Open the lid.", "蓋を開ける。", "ja"),
        (
            "Open the lid.",
            "Öffnen Sie den Deckel.",
            "Open the <b>lid</b>.",
            "Öffnen Sie den <b>Deckel</b>.",
            "de",
        ),
        (
            "Open the <b>lid</b>.",
            "Öffnen Sie den <b>Deckel</b>.",
            "Open the lid.",
            "Öffnen Sie den Deckel.",
            "de",
        ),
        (
            "Check the dipstick every day",
            "Peilstab täglich prüfen",
            "Check the dip-stick every day",
            "Peilstab täglich prüfen",
            "de",
        ),
        ("Store at -18 °C", "Bei -18 °C lagern", "Store at 8 °C", "Bei 8 °C lagern", "de"),
        ("Store at 8 °C", "Bei 8 °C lagern", "Store at -18 °C", "Bei -18 °C lagern", "de"),
        ("Store at 8 °C", "Bei 8 °C lagern", "Store at 46 °F", "Bei 46 °F lagern", "de"),
        (
            "It costs $5 a box.",
            "Es kostet 5 $ pro Kiste.",
            "It costs €7 a box.",
            "Es kostet 7 € pro Kiste.",
            "de",
        ),
        ("Add ½ cup of rice", "½ Tasse Reis zugeben", "Add ¾ cup of rice", "¾ Tasse Reis zugeben", "de"),
        ("Load: 5 kg at most", "Last: höchstens 5 kg", "Load: 5 t at most", "Last: höchstens 5 t", "de"),
        ("1,850 W", "1.850 W", "1.125 W", "1,125 W", "de"),
        ("Due on 25.10.2012", "Határidő: 2012.10.25.", "Due on 3.1.2014", "Határidő: 2014.1.3.", "hu"),
        ("Due on 1.7.2015", "Fällig am 01.07.2015", "Due on 23.4.2016", "Fällig am 23.04.2016", "de"),
        (
            "Get version 2024.1.2",
            "Version 2024.1.2 holen",
            "Get version 2025.03.1",
            "Version 2025.03.1 holen",
            "de",
        ),
        ("Get version 3", "Version 3 holen", "Get version 0.9", "Version 0.9 holen", "de"),
        ("See ed2.1 here", "Siehe ed2.1 hier", "See ed1.0 here", "Siehe ed1.0 hier", "de"),
        (
            "See https://a.example/docs/install",
            "Siehe https://a.example/docs/install",
            "See https://a.example/docs/help",
            "Siehe https://a.example/docs/help",
            "de",
        ),
        (
            "See /docs/install now",
            "Siehe jetzt /docs/install",
            "See /docs/help now",
            "Siehe jetzt /docs/help",
            "de",
        ),
        (
            "Run `git push` first",
            "Zuerst `git push` ausführen",
            "Run `git commit` first",
            "Zuerst `git commit` ausführen",
            "de",
        ),
        ("Greet :user warmly", ":user herzlich grüßen", "Greet :role warmly", ":role herzlich grüßen", "de"),
        ("Pick $t(menu.file)", "$t(menu.file) wählen", "Pick $t(menu.edit)", "$t(menu.edit) wählen", "de"),
        ("Count %#@n@", "%#@n@ zählen", "Count %#@files@", "%#@files@ zählen", "de"),
        (
            "See https://a.example/en now",
            "Siehe jetzt https://a.example/de",
            "See https://a.example/en now!",
            "Siehe jetzt https://a.example/de!",
            "de",
        ),
        ("Print", "印刷", "&Print", "印刷(&P)", "ja"),
        ("Print...", "印刷...", "&Print...", "印刷(&P)...", "ja"),
        ("_Open", "開く(_O)", "&Open", "開く(&O)", "ja"),
        ("Open the list", "Listeyi aç", "OPEN THE LIST", "LİSTEYİ AÇ", "tr"),
        ("%d lids", "\u200f%d מכסים", "%s lids", "\u200f%s מכסים", "he"),
        ("Préférences", "Einstellungen", "Pre\u0301fe\u0301rences.", "Einstellungen.", "de"),
        ("Preferences", "Einstellungen", "Prefer\u00adences:", "Einstellungen:", "de"),
        ("Nothing alike", "Nichts Ähnliches", "402113-07070", "402113-07070", "de"),
    ],
)
def test_what_is_no_word_leaves_every_word_alone(propose, source, target, query, expected, language):
    assert propose([(source, target)], query, language).target == expected


@pytest.mark.parametrize(
    ("units", "query", "language", "words"),
    [
        (
            [("Merge into repository", "リポジトリにマージ")],
            "Rebase into repository",
            "ja",
            ["リポジトリ", "マージ", "リベース"],
        ),
        ([("Open the file", "เปิดไฟล์"), ("Open", "เปิด")], "Open the image", "th", ["เปิด", "ไฟล์"]),
    ],
)
def test_no_word_is_cut_in_a_script_without_spaces(propose, units, query, language, words):
    rest = propose(units, query, language).target
    for word in words:
        rest = rest.replace(word, "")
    assert not re.search("[\u30a1-\u30ff\u0e00-\u0e7f]", rest)


@pytest.mark.parametrize(
    ("source", "target", "query", "language"),
    [
        ("The “{}” file was removed.", "Файл «{}» был удалён.", "The “{}” archive was removed.", "ru"),
        ("Glossary target language", "Glossar-Zielsprache", "Target language", "de"),
    ],
)
def test_a_patch_leaves_no_debris(propose, source, target, query, language):
    made = propose([(source, target)], query, language).target
    assert made.count("«") == made.count("»") and not re.search(r"^-|-$| -\w|» ?\{|\w»\w", made)


def test_sentences_are_joined_with_the_target_languages_spacing(make_memory):
    units = [("打开盖子。", "Open the lid."), ("取下它。", "Remove it.")]
    to_english, to_chinese = (
        make_memory(units, "zh", "en"),
        make_memory([unit[::-1] for unit in units], "en", "zh"),
    )
    assert Pipeline([to_english]).translate(["打开盖子。取下它。"])[0].target == "Open the lid. Remove it."
    assert Pipeline([to_chinese]).translate(["Open the lid. Remove it."])[0].target == "打开盖子。取下它。"


def test_a_term_changes_nothing_but_itself(shared, tmp_path):
    memory = open_memory(shared / "corpora" / "dgt.en-de.tsv.xz")
    (tmp_path / "terms.tsv").write_text("Regulation\tVerordnung\n")
    glossary, source = Glossary(tmp_path / "terms.tsv", memory.pair), "Council Regulation (EEC) No 3922/91"
    plain, with_term = (
        Pipeline([memory], engine=open_engine("phrases", memory), glossary=each).translate([source])[0].target
        for each in (None, glossary)
    )
    assert plain == with_term and "des Rates" in plain


def test_a_translation_that_is_too_long_is_doubted(kitchen):
    [proposal] = Pipeline([kitchen]).translate([Query("Replace the lid every 6 weeks.", max_length=20)])
    assert kinds(proposal) == {"length"}


def test_an_earlier_translation_is_one_more_match(kitchen):
    query = Query(
        "Polish the kettle twice a year.",
        earlier=("Polish the toaster twice a year.", "Polieren Sie den Toaster zweimal im Jahr."),
    )
    assert (
        Pipeline([kitchen]).translate([query])[0].target == "Polieren Sie den Wasserkocher zweimal im Jahr."
    )


def test_each_query_of_a_batch_has_its_own_earlier_translation(kitchen):
    queries = [
        Query("Polish 3 kettles.", earlier=("Polish 2 kettles.", "Polieren Sie 2 Wasserkocher.")),
        Query("Wax 5 surfboards."),
        Query("Sharpen 7 skates.", earlier=("Sharpen 6 skates.", "Schleifen Sie 6 Kufen.")),
    ]
    assert [each.target for each in Pipeline([kitchen]).translate(queries)] == [
        "Polieren Sie 3 Wasserkocher.",
        None,
        "Schleifen Sie 7 Kufen.",
    ]


def test_memories_pool_their_words_and_a_penalty_lowers_scores(make_memory, kitchen):
    own = make_memory([("Polish the toaster.", "Polieren Sie den Toaster.")])
    assert (
        Pipeline([own, kitchen]).translate(["Polish the kettle."])[0].target
        == "Polieren Sie den Wasserkocher."
    )
    penalised = Pipeline([own, kitchen], penalties=[0.1, 0])
    [exact] = penalised.translate(["Polish the toaster."])
    assert (exact.score, exact.review, kinds(exact)) == (0.9, True, {"penalty"})
    assert penalised.match(["Polish the toaster."], 1)[0][0].score == 0.9


def test_an_emptied_memory_proposes_nothing(tmend, tmp_path):
    (tmp_path / "a.tsv").write_text("Open the lid.\tÖffnen Sie den Deckel.\n")
    memory = tmp_path / "a.tmend"
    tmend("import", tmp_path / "a.tsv", "--memory", memory, "--from", "en", "--to", "de")
    tmend("translate", "-", "--memory", memory, stdin="Open the door.\n")
    assert tmend("undo", "1", "--memory", memory).code == 0
    assert tmend("translate", "-", "--memory", memory, stdin="Open the door.\n")[:2] == (0, "\n")


def words_of(text):
    text = re.sub(r"</?b>", "", text).casefold()
    return re.findall(r"[^\W_]", text) if re.search("[\u3040-\u9fff]", text) else re.findall(r"[^\W_]+", text)


def with_tags(source, chance):
    word = chance.choice(list(re.finditer(r"(?<!\S)[A-Za-z]{3,}(?=[.,:]?(?:\s|$))", source)) or [None])
    return word and f"{source[: word.start()]}<b>{word[0]}</b>{source[word.end() :]}"


@pytest.mark.parametrize("language", REAL)
def test_on_real_units_a_stop_a_capital_or_a_tag_changes_no_word(shared, make_memory, language):
    units, chance = real_units(shared, REAL[language]), random.Random(0)
    wordings = {}
    for source, target in units:
        wordings.setdefault(tuple(words_of(source)), []).append(words_of(target))
    cases = []
    for source, _ in chance.sample(
        [unit for unit in units if "<" not in unit[0] + unit[1] and placeholders.agree(*unit)], 150
    ):
        recased = source.upper() if re.fullmatch(r"[A-Za-z ,]+\.?", source) else None
        stopped = source + "." if source[-1].isalpha() else None
        cases += [
            (query, wordings[tuple(words_of(source))])
            for query in (stopped, recased, with_tags(source, chance))
            if query
        ]
    proposals = Pipeline([make_memory(units, target=language)]).translate([query for query, _ in cases])
    changed = [
        (query, proposal.target)
        for (query, allowed), proposal in zip(cases, proposals, strict=True)
        if words_of(proposal.target or "") not in allowed or re.search(r"<b>\s*</b>", proposal.target)
    ]
    assert not changed


def test_a_repair_of_low_confidence_always_has_a_doubt(shared):
    memory = open_memory(shared / "corpora" / "releases" / "weblate.en-de.memory.tsv.xz", "en", "de")
    sources = [source for source, _ in real_units(shared, "pretix.en-de")[:300]]
    low = [each for each in Pipeline([memory]).translate(sources) if each.target and each.confidence < 0.5]
    assert len(low) > 5 and all(each.doubts for each in low)
