import pytest

from tmend.memory.concordance import concordance
from tmend.text.codes import Code

BOLD = Code("open", "1", '<g id="1">'), Code("close", "1", "</g>")
UNITS = [
    ("The user’s guide", "Руководство пользователя"),
    (f"Click {BOLD[0]}Save{BOLD[1]} now", "Нажмите Сохранить"),
    ("Article\u00a05 is 100% done", "保存文件"),
    ("Save as", "Сохранить как"),
]


@pytest.mark.parametrize(
    ("phrase", "side", "expected"),
    [
        ("save", "source", ["Save as", "Click Save now"]),
        ("click  save", "source", ["Click Save now"]),
        ("user's", "source", ["The user’s guide"]),
        ("article 5", "source", ["Article\u00a05 is 100% done"]),
        ("%", "source", ["Article\u00a05 is 100% done"]),
        ("s_ve", "source", []),
        ("id=", "source", []),
        ("рУКОВОДСТВО", "target", ["The user’s guide"]),
        ("文件", "target", ["Article\u00a05 is 100% done"]),
    ],
)
def test_what_is_found(make_memory, phrase, side, expected):
    assert [
        found.source for found in concordance([make_memory(UNITS, target="ru")], phrase, side)
    ] == expected


def test_the_limit_counts_over_all_memories(make_memory):
    memory = make_memory(UNITS, target="ru")
    assert len(concordance([memory, memory], "save", limit=3)) == 3


def test_the_translation_is_marked(make_memory):
    nouns = {"file": "Datei", "page": "Seite", "list": "Liste", "row": "Zeile"}
    verbs = {"Open": "öffnen", "Print": "drucken", "Delete": "löschen", "Copy": "kopieren"}
    units = [(f"{verb} {noun}", f"{nouns[noun]} {verbs[verb]}") for verb in verbs for noun in nouns]
    units.append((f"{BOLD[0]}Print{BOLD[1]} row", f"Zeile {BOLD[0]}drucken{BOLD[1]}"))
    [found] = concordance([make_memory(units)], "print", limit=1)
    assert [found.source[start:end] for start, end in found.source_marks] == ["Print"]
    assert [found.target[start:end] for start, end in found.target_marks] == ["drucken"]
