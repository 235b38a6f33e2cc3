import pytest

from tmend.neural.inputs import Recipe, build_input


@pytest.mark.parametrize(
    ("format", "matches", "expected"),
    [
        (0, ["a"], "the cat"),
        (1, ["a", "b"], "the cat @@@ a"),
        (2, ["a", "b", "c"], "the cat @@@ a @@@ b"),
        (3, ["a", "b", "c"], "the cat @@@ a @@@ b @@@ c"),
        (3, ["a"], "the cat @@@ a @@@ @@@"),
        (3, [], "the cat"),
    ],
)
def test_formats(format, matches, expected):
    assert build_input(Recipe(format), "the cat", matches) == expected


def test_the_draft_comes_before_the_matches():
    assert build_input(Recipe(1, draft=True), "s", ["m"], "d") == "s @@@ d @@@ m"
    assert build_input(Recipe(1, draft=True), "s", ["m"]) == "s @@@ @@@ m"
    assert build_input(Recipe(1), "s", ["m"], "d") == "s @@@ m"


def test_a_literal_break_is_no_break():
    assert build_input(Recipe(), "a @@@ b @@@@@", ["@@@ c"]).count("@@@") == 1


def test_a_long_input_loses_matches_and_never_source():
    def build(limit):
        return build_input(
            Recipe(2), "a long source", ["first", "second"], fits=lambda text: len(text) <= limit
        )

    assert build(30) == "a long source @@@ first @@@"
    assert build(5) == "a long source"


def test_marks():
    built = build_input(Recipe(marks=True), "the cat", ["le chien"], related=[{0}])
    assert built == "the￨S cat￨S @@@￨S le￨R chien￨U"
