"""Concordance, conflicts and replacing a term. The translations are model-written."""

import json
import sqlite3
import unicodedata
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmend import Memory, TmendError, Unit
from tmend.base.ragged import bounds_of
from tmend.memory.concordance import concordance
from tmend.memory.upkeep import Term
from tmend.search import substrings
from tmend.text.codes import Code

LINK = str(Code("alone", "1", '<ph x="1">Konto</ph>'))
UNITS = [
    ("Delete account", "Konto löschen"),
    ("Your account is locked.", "Ihr Konto ist gesperrt."),
    ("Account name", "Kontoname"),
    ("Bank details", "Konto"),
    ("Log in", "Einloggen"),
    ("Log in", "Anmelden"),
    ("Open", "Öffnen", "verb"),
    ("Open", "Offen", "state"),
    ("%d files", "%d Datei", "", 0),
    ("%d files", "%d Dateien", "", 1),
]


def records(result):
    return [json.loads(line) for line in result.out.splitlines()]


def letters(least, most):
    return st.text("ab", min_size=least, max_size=most).map(str.encode)


@given(st.lists(letters(0, 9), max_size=12), letters(1, 4))
def test_a_haystack_finds_what_python_finds(texts, pattern):
    data, lengths = (
        np.frombuffer(bytearray(b"".join(texts)), np.uint8),
        np.array([*map(len, texts)], np.int64),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(substrings, "_STRETCH", 5)
        patch.setattr(substrings, "_FOUND_AT_ONCE", 2)
        batches = list(substrings.Haystack.of(data, bounds_of(lengths)).containing(pattern))
    expected = [number for number, text in enumerate(texts) if pattern in text]
    assert [number for batch in batches for number in batch] == expected[::-1]


@pytest.mark.parametrize(
    ("text", "phrase", "marked"),
    [
        ("Die Straße, die STRASSE", "strasse", ["Straße", "STRASSE"]),
        (unicodedata.normalize("NFD", "Mes préférences"), "PRÉFÉ", [unicodedata.normalize("NFD", "préfé")]),
        (unicodedata.normalize("NFD", "파일 저장"), "저장", [unicodedata.normalize("NFD", "저장")]),
        ("Ein\u00adstellung \n zwei", "einstellung zwei", ["Ein\u00adstellung \n zwei"]),
        ("İstanbul ılık", "ISTANBUL ILIK", ["İstanbul ılık"]),
        ("फ़ाइल खोलें", "खोल", ["खोलें"]),
    ],
)
def test_the_concordance_marks_a_phrase_in_the_units_own_spelling(make_memory, text, phrase, marked):
    [found] = concordance([make_memory([("x", text), ("y", "other")])], phrase, "target", aligned=False)
    assert [found.target[start:end] for start, end in found.target_marks] == marked


def test_the_concordance_command(tmend, make_memory):
    path = make_memory(UNITS).path
    shown = tmend("concordance", "ACCOUNT", "-m", path, "--limit", 2)
    assert shown.out.splitlines()[:2] == ["      3  ⟦Account⟧ name", "         Kontoname"]
    assert "Units found: 2; there are more" in shown.err
    found = records(tmend("concordance", "konto", "-m", path, "--side", "target", "--json"))
    assert [unit["id"] for unit in found] == [4, 3, 2, 1]
    assert tmend("concordance", "absent", "-m", path)[:2] == (0, "")
    assert "1 to 1,000 characters" in tmend("concordance", " ", "-m", path).err


def test_deleted_text_leaves_the_concordances_cache(tmend, make_memory, tmp_path):
    path = make_memory([("secret plan", "x"), ("other", "y")]).path
    assert tmend("concordance", "plan", "-m", path).out
    tmend("delete", 1, "-m", path)
    Memory(path).close()
    assert not any(b"secret" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_a_server_has_its_concordance_rebuilt_elsewhere(make_memory):
    with Memory(make_memory(UNITS).path, background=True) as memory:
        assert not concordance([memory], "zeile", "target", aligned=False)
        memory.add_units("many", (Unit(f"line {n}", f"Zeile {n}") for n in range(1500)))
        assert len(concordance([memory], "zeile 149", "target", aligned=False)) == 11
        (layers := memory._layered["concordance-target"])._base._rebuilding.join()
        assert [len(hidden) for hidden in layers.current().hidden] == [1510, 0, 0]


def test_conflicts_are_within_one_context_and_form(tmend, make_memory):
    path = make_memory(UNITS).path
    assert tmend("conflicts", "-m", path).out == "Log in\n      6  Anmelden\n      5  Einloggen\n\n"
    found = records(tmend("conflicts", "-m", path, "--any-context", "--json"))
    assert [(one["source"], [unit["id"] for unit in one["units"]]) for one in found] == [
        ("Log in", [6, 5]),
        ("Open", [8, 7]),
    ]


@pytest.mark.parametrize(
    ("old", "new", "text", "expected"),
    [
        ("Konto", "Profil", "Konto, KONTO, Kontoname, Konto-ID", "Profil, PROFIL, Kontoname, Profil-ID"),
        ("einloggen", "anmelden", "Einloggen oder einloggen", "Anmelden oder anmelden"),
        ("Konto", "Profil", f"{LINK} {{Konto}} %(Konto)s https://a.example/Konto `Konto`", None),
        ("Konto", "Profil", f"{LINK}Konto &Konto <b>Konto</b>", f"{LINK}Profil &Profil <b>Profil</b>"),
        ("compte", "compte client", "Compte, compte client", "Compte client, compte client"),
        ("compte client", "compte", "compte\u00a0client, compte", "compte, compte"),
        ("email", "Email", "email, Email, EMAIL", "Email, Email, EMAIL"),
        ("l'été", "l’hiver", "l’e\u0301te\u0301", "l’hiver"),
        ("cafe", "bar", "cafe\u0301", None),
        ("ユーザ", "ユーザー", "ユーザ名とユーザー", "ユーザー名とユーザー"),
        ("PC", "电脑", "打开PC设置", "打开电脑设置"),
        ("a.b", r"\1", "a.b axb", r"\1 axb"),
        ("bitte ", "", "Warten Sie bitte hier", "Warten Sie hier"),
    ],
)
def test_a_term_is_replaced_as_a_word_in_its_own_case(old, new, text, expected):
    before, after = ("".join(piece for piece, _ in runs) for runs in Term(old, new).replaced(text))
    assert (before, after) == (text, expected or text)


def test_a_replacement_is_shown_then_made_then_taken_back(tmend, make_memory):
    memory = make_memory(UNITS)
    command, before = ("replace", "Konto", "Profil", "-m", memory.path), list(memory.store.units())
    shown = tmend(*command, "--in-source", "account")
    assert shown.out.splitlines()[:3] == [
        "      1  Delete account",
        "         - ⟦Konto⟧ löschen",
        "         + ⟦Profil⟧ löschen",
    ]
    assert "Units to change: 2. Left alone, with the term in another form or place: 1." in shown.err
    assert list(memory.store.units()) == before
    made = tmend(*command, "--inside-words", "--apply", "--json")
    assert [one["new_target"] for one in records(made)][2:] == ["Profilname", "Profil"]
    assert "`tmend undo 2` takes this back" in made.err
    assert tmend("translate", "-", "-m", memory.path, stdin="Delete account").out.strip() == "Profil löschen"
    assert "undo 2 first" in tmend("undo", 1, "-m", memory.path).err
    assert "Units restored: 4" in tmend("undo", 2, "-m", memory.path).err
    assert list(memory.store.units()) == before
    assert memory.match(["Delete the account"])[0][0].target == "Konto löschen"


def test_a_replacement_outlives_an_old_file_and_promotes_no_runner_up(tmend, make_memory):
    memory = make_memory(UNITS)
    tmend("replace", "Einloggen", "Login", "-m", memory.path, "--apply")
    tmend("replace", "Konto", "Profil", "-m", memory.path, "--apply")
    assert [found.unit.target for found in memory.store.exact("Log in")] == ["Anmelden", "Login"]
    memory.add_units("again", [Unit(*UNITS[0])])
    assert memory.store.exact("Delete account")[0].unit.target == "Profil löschen"


def test_an_older_tmend_cannot_half_undo_a_replacement(tmend, make_memory):
    path = make_memory(UNITS).path
    tmend("replace", "Konto", "Profil", "-m", path, "--apply")
    with closing(sqlite3.connect(path)) as db, pytest.raises(sqlite3.IntegrityError, match="newer tmend"):
        db.execute("DELETE FROM imports WHERE id = 2")


@pytest.mark.parametrize(("old", "new"), [(" ", "x"), ("a", "a"), ("a", "\udcff")])
def test_a_term_must_be_one(old, new):
    with pytest.raises(TmendError):
        Term(old, new)
