import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmend.text.codes import Code
from tmend.text.differences import differences
from tmend.text.tokens import tokenize


def words(text, **options):
    tokens = tokenize([text], **options)
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't stop, now.", "Don|'|t|stop|,|now|."),
        ("EUR 1,250.50 or 1\xa0000, v2 1.5GB.", "EUR|1,250.50|or|1\xa0000|,|v2|1.5|GB|."),
        ("%s of %2$-5ld, %(name)s %1%2 100% sure", "%s|of|%2$-5ld|,|%(name)s|%1|%2|100|%|sure"),
        ("50%ige 50%-os", "50|%|ige|50|%|-|os"),
        ("{0} { $done } {{x}} ${y} {a|b}", "{0}|{ $done }|{{x}}|${y}|{|a|||b|}"),
        ('<b>x</b><x id="1"/> <file> &amp;', '<b>|x|</b>|<x id="1"/>|<|file|>|&amp;'),
        ("Pr&int _Open R & D", "Pr&int|_Open|R|&|D"),
        ("第３章を保存", "第|３|章|を|保|存"),
        ("हिन्दी भाषा", "हिन्दी|भाषा"),
    ],
)
def test_tokens(text, expected):
    assert "|".join(words(text)) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("STRASSE", "Straße"),
        ("Pr&int ~All", "print a_ll"),
        (f"{Code('open', '1', '<g id=1>')}x", '<span class="a">X'),
    ],
)
def test_keys_ignore_case_accelerators_and_the_details_of_codes(one, other):
    assert tokenize([one]).keys.tolist() == tokenize([other]).keys.tolist()


def test_pretokenized_splits_on_white_space_alone():
    assert words("a,b  %s.\tc_d", pretokenized=True) == ["a,b", "%s.", "c_d"]
    assert len(set(tokenize(["c_d cd"], pretokenized=True).keys)) == 2


texts = st.text(st.sampled_from("ab Z19.,%{}<>/&_$s'\0\n\xa0é語\u0301\ufdd0"), max_size=30) | st.text(
    max_size=20
)


@given(st.lists(texts, max_size=4), st.booleans(), st.booleans())
def test_a_batch_is_its_segments_and_loses_nothing(segments, pretokenized, loose):
    keys = tokenize(segments, pretokenized, loose).keys.tolist()
    assert keys == [key for text in segments for key in tokenize([text], pretokenized, loose).keys.tolist()]
    for text in segments:
        found = words(text, pretokenized=pretokenized, loose=loose)
        assert found == words(text, pretokenized=pretokenized)
        assert "".join("".join(found).split()) == "".join(text.split())


@given(texts, texts)
def test_differences_join_to_their_segments(one, other):
    assert ["".join(run.text for run in side) for side in differences(one, other)] == [one, other]
