import pytest
from sacrebleu import corpus_chrf

from tmend.evaluation.blatant import is_blatant
from tmend.evaluation.savings import calibration, has_stale_number, savings
from tmend.evaluation.segments import Segment
from tmend.evaluation.words import words
from tmend.text.codes import Code
from tmend.text.proposals import Doubt, Proposal
from tmend.text.units import Match, Query


def segment(source, reference, *match):
    return Segment(Query(source), reference, Match(0.7, *match, 1) if match else None)


def test_savings_worked_by_hand():
    cases = [
        (segment("s", "a b c d", "m", "a x y z"), "a b c d"),  # 3 edits become 0
        (segment("s 5", "a 5", "m 4", "a 4"), "x 4"),  # 1 becomes 2, and the 4 is stale
        (segment("s", "a b c", "m", "a"), None),  # 2 stay 2
        (segment("s %d", "a %d", "m", "a"), "a %s"),  # 2 become 1, with a broken placeholder
        (segment("s", "a b c"), "x y z"),  # no match: counts only among the proposals
    ]
    result = savings([one for one, _ in cases], [Proposal("", target) for _, target in cases])
    references = [["a b c d", "a 5", "a b c", "a %d"]]
    assert result._asdict() == {
        "edits_saved": 100 * (1 - 5 / 8),
        "made_worse": 25,
        "ready": 25,
        "chrf_gain": pytest.approx(
            corpus_chrf(["a b c d", "x 4", "a", "a %s"], references).score
            - corpus_chrf(["a x y z", "a 4", "a", "a"], references).score
        ),
        "document_wer": 100 * 8 / 15,
        "blatant": 0,
        "silent": 0,
        "false_alarms": 0,
        "stale_numbers": 25,
        "no_proposal": 25,
        "broken_placeholders": 25,
    }


def test_nothing_to_count_gives_no_figure():
    result = savings([segment("s", "a")], [Proposal("s")])._asdict()
    assert result.pop("document_wer") == 100
    assert set(result.values()) == {None}


def test_each_han_kana_or_thai_character_is_a_token():
    assert words("Markdownファイルを削除。ไทย 파일 삭제") == [
        "Markdown",
        *"ファイルを削除。ไทย",
        "파일",
        "삭제",
    ]


@pytest.mark.parametrize(
    ("source", "reference", "proposal", "blatant"),
    [
        ("Delete empty files", "Leere Dateien löschen", "Dateien löschen", True),
        ("Delete empty files", "Leere Dateien löschen", "Empty Dateien löschen", True),
        ("Delete empty files", "Leere Dateien löschen", "Volle Dateien löschen", False),
        ("Delete empty files", "Leere Dateien löschen", None, False),
        ("Delete selected files", "Dateien löschen", "Dateien löschen", False),
        ("Delete Git files", "Git-Dateien löschen", "Git Dateien löschen", False),
        ("Delete those files", "Diese Dateien löschen", "Dateien löschen", False),
        ("Delete 100 files", "100 Dateien löschen", "Dateien löschen", False),
    ],
)
def test_blatant_errors(source, reference, proposal, blatant):
    asked = segment(source, reference, "Delete files", "Dateien löschen")
    assert is_blatant(asked, Proposal(source, proposal)) == blatant


def test_a_doubt_makes_an_error_known_and_a_ready_proposal_a_false_alarm():
    asked = segment("Delete empty files", "Leere Dateien löschen", "Delete files", "Dateien löschen")
    proposals = [
        Proposal("", target, doubts=doubts)
        for target in ("Dateien löschen", "Leere Dateien löschen")
        for doubts in ((), (Doubt("untranslated", "Check “empty”."),))
    ]
    result = savings([asked] * 4, proposals)
    assert (result.blatant, result.silent, result.ready, result.false_alarms) == (50, 25, 50, 50)


@pytest.mark.parametrize(
    ("source", "reference", "old", "proposal", "stale"),
    [
        ("Article 5", "Artikel 5", "Article 3", "Artikel 3", True),
        ("Article 5", "Artikel 5", "Article 3", "Artikel 5", False),
        ("Article 5", "Artikel 5", "Article 3", "Artikel 35", False),
        ("three days", "3 Tage", "3 days", "3 Tage", False),
        ("3,400.75", "3.400,75", "1,250.50", "1.250,50", True),
        (
            "Stop",
            "Halt",
            f"{Code('alone', '7', '<x id=7/>')}Go",
            f"{Code('alone', '7', '<x id=7/>')}Halt",
            False,
        ),
    ],
)
def test_stale_numbers(source, reference, old, proposal, stale):
    assert has_stale_number(segment(source, reference, old, ""), Proposal(source, proposal)) == stale


def test_a_stale_number_comes_from_the_match_that_was_used():
    used = Match(0.6, "Article 9", "Artikel 9", 2)
    assert has_stale_number(segment("Article 5", "Artikel 5", "Article 3", ""), Proposal("", "9", match=used))


def test_calibration_worked_by_hand():
    # Unedited shares: 1, 3/4 and 2/5.
    proposals = [
        Proposal("", "a b c d", confidence=1.0),
        Proposal("", "a b c", confidence=0.9),
        Proposal("", "a b x y z", confidence=0.25),
        Proposal(""),
    ]
    bins, error = calibration([segment("s", "a b c d")] * 4, proposals)
    assert bins == [(1, 25, 40), (2, 95, 87.5)]
    assert error == pytest.approx((15 + 2 * 7.5) / 3)
