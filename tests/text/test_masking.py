import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tmend.text.codes import Code
from tmend.text.masking import Mask

OPEN, CLOSE = str(Code("open", "7", '<g id="7">')), str(Code("close", "7", "</g>"))


@pytest.mark.parametrize(
    ("source", "masked", "translation", "restored"),
    [
        ("Plain text", "Plain text", "Text", "Text"),
        (f"{OPEN}Stop{CLOSE} now", "[1]Stop[2] now", "Jetzt [1]Halt[ 2 ]", f"Jetzt {OPEN}Halt{CLOSE}"),
        ("{ $done } of { $all }", "[1] of [2]", "[2]: [1]", "{ $all }: { $done }"),
        ("%s of %d", "[1] of [2]", "[1] von [2]", "%s von %d"),
        ("%s of %d", "[1] of [2]", "[2]: [1]", "%2$d: %1$s"),
        ("%s or %s", "[1] or [2]", "[2] oder [1]", "%2$s oder %1$s"),
        ("{} of {}", "[1] of [2]", "[1] von [2]", "{} von {}"),
        ("{} of {}", "[1] of [2]", "[2]: [1]", None),
        ("{:d} of {:.1f}", "[1] of [2]", "[2]: [1]", None),
        ("See [2] for %s", "See [1] for [2]", "Zu [2] siehe [1]", "Zu %s siehe [2]"),
        ("%s of %d", "[1] of [2]", "[1] von", None),
        ("%s of %d", "[1] of [2]", "[1] [1] von [2]", None),
        ("Plain text", "Plain text", "Text [1]", None),
        ("Plain text", "Plain text", "Text %s", None),
        (f"{OPEN}Stop{CLOSE}", "[1]Stop[2]", "[2]Halt[1]", None),
    ],
)
def test_masks_go_out_and_come_back(source, masked, translation, restored):
    mask = Mask(source)
    assert mask.text == masked
    assert mask.restore(translation) == restored


def test_a_target_is_masked_as_its_source_is():
    assert Mask("%s of %d").hide("%2$d: %1$s {new}") == "[2]: [1] [3]"


@pytest.mark.parametrize(
    ("source", "masked"),
    [
        ("See [2] for <b>%(name)s</b> and %d", "See [2] for <b>%(name)s</b> and %d"),
        ("%s of %s", "[1] of [2]"),
        (f"{OPEN}Stop{CLOSE} {{now}}", "[1]Stop[2] [3]"),
    ],
)
def test_a_sparing_mask_hides_only_what_cannot_be_shown_or_told_apart(source, masked):
    mask = Mask(source, sparing=True)
    assert mask.text == masked
    assert mask.restore(masked) == source
    assert mask.restore("Nichts") is None


def test_more_can_be_hidden():
    mask = Mask("One\n%s two", also=r"\n")
    assert mask.text == "One[1][2] two"
    assert mask.restore("Eins[1][2] zwei") == "Eins\n%s zwei"


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from(["%s", "%2$d", "[1]", "[", "]", "2", " ", "a", "{x}", "<b>", "</b>", OPEN])))
def test_a_copied_source_comes_back_unchanged(pieces):
    mask = Mask("".join(pieces))
    assert mask.restore(mask.text) == mask.source
