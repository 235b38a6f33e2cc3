"""Words from different units must read as one translator's. The sample translations are model-written."""

import pytest

from tmend import Pipeline
from tmend.text import sandhi


@pytest.fixture
def repaired(make_memory):
    def target(language, units, query, source_language="en"):
        return Pipeline([make_memory(units, source_language, language)]).translate([query])[0].target

    return target


@pytest.mark.parametrize(
    ("language", "word", "following", "form"),
    [
        ("fr", "de", "API", "d'"),
        ("fr-CA", "la", "équipe", "l'"),
        ("fr", "du", "écran", "de l'"),
        ("fr", "d'", "projet", "de"),
        ("fr", "le", "hibou", "le"),
        ("fr", "d'", "hôtel", "d'"),
        ("hu", "a", "üzenet", "az"),
        ("hu", "az", "fájl", "a"),
        ("hu", "az", "SSH", "az"),
        ("es", "y", "imágenes", "e"),
        ("es", "y", "hielo", "y"),
        ("en", "a", "error", "an"),
        ("en", "a", "user", "a"),
        ("en", "an", "hour", "an"),
        ("de", "a", "Apfel", "a"),
    ],
)
def test_a_short_word_takes_its_form_from_the_next(language, word, following, form):
    assert sandhi.form_before(word, following, language) == form


@pytest.mark.parametrize(
    ("language", "two", "one"),
    [
        ("fr", "à les", "aux"),
        ("es", "de el", "del"),
        ("pt-BR", "em a", "na"),
        ("it", "di gli", "degli"),
        ("es", "de la", None),
    ],
)
def test_a_preposition_and_an_article_contract(language, two, one):
    assert sandhi.contraction(*two.split(), language) == one


@pytest.mark.parametrize(
    ("language", "units", "query", "expected"),
    [
        (
            "fr",
            [("Open the file", "Ouvrir le fichier"), ("file", "fichier"), ("screen", "écran")],
            "Open the screen",
            "Ouvrir l'écran",
        ),
        (
            "fr",
            [("List of tools", "Liste d’outils"), ("tools", "outils"), ("projects", "projets")],
            "List of projects",
            "Liste de projets",
        ),
        (
            "hu",
            [("Open the file", "Nyissa meg a fájlt"), ("file", "fájlt"), ("window", "ablakot")],
            "Open the window",
            "Nyissa meg az ablakot",
        ),
        (
            "es",
            [("Go to Madrid", "Ir a Madrid"), ("the port", "el puerto")],
            "Go to the port",
            "Ir al puerto",
        ),
    ],
)
def test_words_are_elided_and_contracted_at_a_seam(repaired, language, units, query, expected):
    assert repaired(language, units, query) == expected


def test_what_a_translator_wrote_together_is_not_contracted(repaired):
    assert (
        repaired("fr", [("Try to open it 2 times", "Essayez de le lancer 2 fois")], "Try to open it 3 times")
        == "Essayez de le lancer 3 fois"
    )


def test_a_line_break_of_the_match_goes_with_that_of_its_source(repaired):
    units = [("Wait 2 days\n    and try again.", "Warten Sie 2 Tage\n    und versuchen Sie es erneut.")]
    assert (
        repaired("de", units, "Wait 3 days and try again.")
        == "Warten Sie 3 Tage und versuchen Sie es erneut."
    )


def test_abbreviations_are_no_shouting(repaired):
    units = [("Get API, CDN", "Obtener API y CDN"), ("Get", "Obtener"), ("A, B", "A y B")]
    assert repaired("es", units, "API, CDN") == "API y CDN"


def test_a_source_in_capitals_gets_a_target_in_capitals(repaired):
    assert repaired("de", [("Open URL", "URL öffnen")], "OPEN URL") == "URL ÖFFNEN"


def test_a_letter_that_is_a_name_is_no_article(repaired):
    units = [("Az A terv kész", "Plan A works"), ("kész", "works"), ("lejár", "expires")]
    assert repaired("en", units, "Az A terv lejár", "hu") == "Plan A expires"


def test_a_capital_goes_with_the_title_case_that_it_came_from(repaired):
    units = [
        ("Network Address", "Dirección de Red"),
        ("Join the network", "Unirse a la red"),
        ("No network", "Sin red"),
    ]
    assert repaired("es", units, "Network address") == "Dirección de red"
