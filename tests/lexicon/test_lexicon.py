"""Reading, alignment and phrase extraction, on pairs that are small enough to work out by hand."""

from itertools import pairwise

import numpy as np
import pytest

from tmend.base.kernels import kernel
from tmend.lexicon.compounds import count_words
from tmend.lexicon.offers import no_offers
from tmend.lexicon.patterns import pattern_ratios
from tmend.lexicon.phrases import COPIED, find_options
from tmend.lexicon.reading import Reader
from tmend.lexicon.suffixes import LONGEST_PHRASE
from tmend.lexicon.text import MINOR, NEGATION, SIGN, STEM_AT, role_of
from tmend.memory.library import Library
from tmend.text import korean

HOUSES = [
    ("the house", "das Haus"),
    ("the book", "das Buch"),
    ("a book", "ein Buch"),
    ("a house", "ein Haus"),
    ("read the book", "das Buch lesen"),
    ("read", "lesen"),
]


def parts(reader, text):
    reading = reader([text])
    return "|".join(text[start:end] for start, end in zip(reading.starts, reading.ends, strict=True))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("ja", "リポジトリにマージしてください", "リポジトリ|に|マージ|してください"),
        ("zh", "请保存文件", "请|保存|文件"),
        ("th", "เปิดไฟล์", "เปิด|ไฟล์"),
        ("ko", "파일을 삭제합니다", "파일|을|삭제|합니다"),
        ("en", "from -18 to 5-7 °C", "from|-18|to|5|-|7|°|C"),
        (
            "en",
            "see https://a.example/x, `git push` or a@b.example.",
            "see|https://a.example/x|,|`git push`|or|a@b.example|.",
        ),
        ("en", "and/or --force notes.txt", "and|/|or|--force|notes.txt"),
    ],
)
def test_words(language, text, expected):
    assert parts(Reader(language, False), text) == expected


def test_a_compound_is_split_where_its_parts_stand_alone():
    words = count_words([["Glossar Glossar Eintrag Eintrag Übersetzung Datei Datei Zeichenkette"]])
    reader = Reader("de", False, words)
    assert (
        parts(reader, "Glossareintrag Übersetzungsdatei Zeichenkette")
        == "Glossar||eintrag|Übersetzungs||datei|Zeichenkette"
    )


def test_forms_share_a_stem_and_slight_words_and_negations_have_roles():
    team, teams, tea = Reader("en", False)(["team teams tea"]).text.tokens >> STEM_AT
    assert team == teams != tea
    roles = role_of(Reader("en", False)(["the isn't 5 t"]).text.tokens)
    assert (roles[0], roles[3], roles[5]) == (MINOR, NEGATION, SIGN)


@pytest.mark.parametrize(("noun", "expected"), [("파일", "을"), ("프로젝트", "를"), ("Git", "를")])
def test_a_korean_particle_follows_its_nouns_last_sound(noun, expected):
    assert korean.agreeing("를", noun) == expected


def test_words_are_linked_by_what_pairs_share_and_not_by_their_order(make_memory):
    assert make_memory(HOUSES).align(["read a book"], ["ein Buch lesen"]) == [[(0, 2), (1, 0), (2, 1)]]


def test_numbers_signs_and_names_are_linked_to_themselves(make_memory):
    [links] = make_memory(HOUSES).align(["Ada pays $ 5 and 7"], ["7 und 5 $ zahlt Ada"])
    assert {(0, 5), (2, 3), (3, 2), (5, 0)} <= set(links)


def options_of(memory, query):
    """For each phrase of the query, its translations with their chances."""
    library, words = Library.of([memory]), query.split()
    queries = library.readers.source([query]).text
    (bounds, options), pool = find_options(
        library.layers, library.counts, no_offers(queries), queries, np.ones(1, np.bool_)
    )

    def spelled(option):
        rows = pool[option["start"] : option["end"]]
        own = (
            words[row["copies"]]
            if row["copies"] >= 0
            else memory.unit(int(row["unit"])).target.split()[row["at"]]
            for row in rows
        )
        return " ".join(own) + " (copied)" * int(option["kind"] == COPIED)

    return {
        " ".join(words[span // LONGEST_PHRASE :][: span % LONGEST_PHRASE + 1]): {
            spelled(each): round(each["chance"], 2) for each in options[start:end]
        }
        for span, (start, end) in enumerate(pairwise(bounds))
        if start < end
    }


def test_phrases_are_read_off_the_links(make_memory):
    # A chance is the occurrences with that translation, over all the phrase's occurrences and a half.
    assert options_of(make_memory(HOUSES), "read the book twice") == {
        "read": {"lesen": round(2 / 2.5, 2)},
        "read the book": {"das Buch lesen": round(1 / 1.5, 2)},
        "the": {"das": round(3 / 3.5, 2)},
        "the book": {"das Buch": round(2 / 2.5, 2)},
        "book": {"Buch": round(3 / 3.5, 2)},
        "twice": {"twice (copied)": 0.5},
    }


def test_a_phrase_serves_for_other_numbers_and_a_word_for_its_other_forms(make_memory):
    found = options_of(make_memory([*HOUSES, ("page 7", "Seite 7")]), "page 9 books")
    assert list(found["page 9"]) == ["Seite 9"]
    assert list(found["books"]) == ["Buch"]


def test_a_phrase_that_comes_again_has_the_same_options_in_its_own_place(make_memory):
    memory = make_memory(HOUSES)
    library = Library.of([memory])
    queries = library.readers.source(["the book", "read the book"]).text
    (bounds, options), pool = find_options(
        library.layers, library.counts, no_offers(queries), queries, np.ones(2, np.bool_)
    )
    first, again = (options[bounds[at * LONGEST_PHRASE + 1]] for at in (0, 3))
    assert first["chance"] == again["chance"] == 2 / 2.5
    assert [pool["covers_from"][each["start"] : each["end"]].tolist() for each in (first, again)] == [
        [0, 1],
        [1, 2],
    ]


def test_an_unseen_word_is_capitalised_as_others_with_its_ending(make_memory):
    units = [("a", "eine Sicherung anlegen"), ("b", "die Leitung prüfen"), ("c", "sehr vorsichtig")]
    library = Library.of([make_memory(units)])
    tokens = library.readers.target(["leitung dichtung Ausführen Richtig"]).text.tokens
    assert library.capitalised(tokens).tolist() == [True, True, False, False]


@kernel
def ratios(counts, tokens):
    return pattern_ratios(counts, tokens[0], tokens[1], tokens[2])


def test_a_pattern_serves_for_unseen_words_with_the_same_endings(make_memory):
    units = [("a", "wird geöffnet werden"), ("b", "soll gerettet werden"), ("c", "das neue Haus")]
    library = Library.of([make_memory(units)])
    usual, odd = (
        ratios(library.counts, library.readers.target([text]).text.tokens)
        for text in ("kann gestartet bleiben", "kann gestartet Maus")
    )
    assert min(usual) > 1 > max(odd)
