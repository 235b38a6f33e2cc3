import pytest

from tmend.base.errors import TmendError
from tmend.text import accelerators, languages, numbers, placeholders
from tmend.text.bands import band


@pytest.mark.parametrize(
    ("source", "target", "agree"),
    [
        ("%s of %d", "%2$d: %1$s", True),
        ("%s of %d", "%d: %s", False),
        ("%s of %d", "%2$d: %s", False),
        ("%s", "nichts", False),
        ("It costs $5.", "Es kostet 5 $.", True),
        ("50 % of it", "50 %-a és 50\xa0%-os", True),
        ("5% or 50%", "%5 veya %50", True),
        ("5 %s", "5 %d", False),
        ("%1 of 5", "%5", False),
        ("{a} {b}", "{b} {a}", True),
        ("<b>x</b> <i>y</i>", "<i>y</i> <b>x</b>", True),
        ("<b>x</b> <i>y</i>", "<b><i>y</b> x</i>", False),
        ("<b>x</b>", "</b>x<b>", False),
        ("--in <file>", "--in <Datei>", True),
        ("&quot;x&quot; 5%%", "„x“ 5 Prozent", True),
    ],
)
def test_placeholders_agree(source, target, agree):
    assert placeholders.agree(source, target) is agree


@pytest.mark.parametrize(
    ("segment", "word"),
    [("Pr&int", "Pr&int"), ("Save _As", "_As"), ("O_verlap:", "O_verlap"), ("~Save", "~Save")]
    + [(text, None) for text in ("R&D", "a && b", "&amp;", "bad max_size", "LC_ALL", "x?a=1&b=2", "~/bin")],
)
def test_accelerators(segment, word):
    found = accelerators.find(segment)
    assert (found and found.word) == word


@pytest.mark.parametrize(
    ("number", "example", "after", "expected"),
    [
        ("3,400.75", ("1,250.50", "1.250,50"), "", "3.400,75"),
        ("12,000", ("5", "5"), "", "12.000"),
        ("2.5", ("1.7", "1,7"), "", "2,5"),
        ("2.5", ("1.7", "1.7"), "", "2.5"),
        ("2.5.1", ("1.7", "1,7"), "", "2.5.1"),
        ("2.5", None, "", "2.5"),
        ("2.5", None, " %", "2,5"),
        ("７", ("３", "3"), "", "7"),
        ("12", ("3", "٣"), "", "١٢"),
    ],
)
def test_numbers_take_the_targets_notation(number, example, after, expected):
    assert numbers.localised(number, example, languages.Pair("en", "de"), after) == expected


def test_language_tags():
    assert [languages.normal(tag) for tag in ("EN", "en_us", "iw", "sr@latin")] == [
        "en",
        "en-US",
        "he",
        "sr-Latn",
    ]
    assert languages.same_language("en-GB", "en-US")
    assert languages.same_variety("pt", "pt-BR")
    assert not languages.same_variety("pt-PT", "pt-BR")
    assert not languages.same_language("zh-CN", "zh-TW")
    with pytest.raises(TmendError, match="not a language tag"):
        languages.normal("English")


def test_bands():
    scores = 1, 0.999, 0.9, 0.7, 0.5, 0.49, 0
    assert [band(score) for score in scores] == ["100", "90-99", "90-99", "70-79", "50-59", "< 50", "< 50"]
