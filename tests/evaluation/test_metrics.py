import random
import string

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics.lib_ter import translation_edit_rate

from tmend.evaluation.meteor import Meteor
from tmend.evaluation.metrics import Scorer
from tmend.evaluation.ter import ter_edits
from tmend.text.proposals import Proposal


def counts(scorer, outputs, references):
    return scorer.counts([Proposal("", output) for output in outputs], references)


def scores(outputs, references, language="en"):
    scorer = Scorer(language)
    return scorer.scores(counts(scorer, outputs, references))


def assert_as_sacrebleu(ours, outputs, references):
    assert ours["bleu"] == pytest.approx(sacrebleu.corpus_bleu(outputs, [references]).score)
    assert ours["chrf"] == pytest.approx(sacrebleu.corpus_chrf(outputs, [references]).score)
    assert ours["ter"] == pytest.approx(sacrebleu.corpus_ter(outputs, [references]).score)


sentences = st.lists(st.sampled_from(["the", "The", "cat", "sat,", "3.5", "l’eau", "&amp;"]), max_size=8)


@given(st.lists(st.tuples(sentences.map(" ".join), sentences.map(" ".join)), min_size=1, max_size=5))
def test_bleu_chrf_and_ter_are_sacrebleus(pairs):
    outputs, references = map(list, zip(*pairs, strict=True))
    assert_as_sacrebleu(scores(outputs, references), outputs, references)


def test_real_text_scores_as_sacrebleu(shared):
    lines = (shared / "corpora/software.en-de.dev.tsv").read_text(encoding="utf-8").split("\n")[:150]
    outputs, references = map(list, zip(*(line.split("\t") for line in lines), strict=True))
    assert_as_sacrebleu(scores(outputs, references, "de"), outputs, references)


def test_ter_counts_as_sacrebleu_where_moves_tie_and_limits_bite():
    chance = random.Random(3)
    sizes = [(chance.randrange(12), chance.randrange(12), "abcd") for _ in range(300)]
    sizes += [(1, 140, "abcdefgh"), (130, 2, "abcdefgh"), (30, 70, string.ascii_letters), (40, 40, "abc")]
    for ours, theirs, words in sizes:
        output, reference = chance.choices(words, k=ours), chance.choices(words, k=theirs)
        assert ter_edits(output, reference) == translation_edit_rate(output, reference)[0]


def test_wer_is_corpus_level_and_minds_case_and_punctuation():
    # The/the, a missing "down" and a missing full stop, of 5 tokens; then 0 of 3.
    assert scores(["the cat sat", "don't"], ["The cat sat down.", "don ' t"])["wer"] == 100 * 3 / 8


def test_chinese_is_not_scored_as_one_word():
    result = scores(["请保存文件后退出"], ["请保存图片后退出"], "zh-Hans")
    assert result["ter"] == 25
    assert 0 < result["bleu"] < 100


@pytest.mark.parametrize(
    ("language", "output", "reference", "expected"),
    [
        ("en", "The cat sat", "the cat sat", 100),
        ("en", "a dog", "the cat", 0),
        ("en", "", "the cat", 0),
        # 6 matches in the chunks "on the mat", "sat" and "the cat": 1 - 0.5 (3/6)^3.
        ("en", "on the mat sat the cat", "the cat sat on the mat", 93.75),
        # P = 6/7 and R = 1 make the mean 60/61; there are 2 chunks.
        ("en", "the cat was sat on the mat", "the cat sat on the mat", 100 * 60 / 61 * (1 - 0.5 / 27)),
        # Stems match 2 words in 1 chunk; P = 1 and R = 2/3 make the mean 20/29.
        ("en", "cats running", "the cat runs", 100 * 20 / 29 * (1 - 0.5 / 8)),
        ("de-AT", "kleine Häuser", "kleines Haus", 100),
        # With no stemmer, 1 of 2 words matches, in 1 chunk.
        ("sw", "the cats", "the cat", 25),
        # Equal words are linked before equal stems, though that makes 2 chunks.
        ("en", "cat cats", "cats cat", 50),
    ],
)
def test_meteor_worked_by_hand(language, output, reference, expected):
    assert scores([output], [reference], language)["meteor"] == pytest.approx(expected)


def test_meteor_says_what_it_is():
    assert "exact+stem(norwegian)" in Meteor("nb").signature
    assert "match:exact|" in Meteor("sw").signature
    assert "METEOR 1.5" in Meteor("de").signature


def test_bootstrap_finds_a_planted_difference_and_no_other():
    chance, scorer = random.Random(1), Scorer("en")
    references = [" ".join(f"w{chance.randrange(500)}" for _ in range(10)) for _ in range(100)]

    def system(error_rate):
        spoiled = [
            [word if chance.random() > error_rate else "x" for word in line.split()] for line in references
        ]
        return counts(scorer, map(" ".join, spoiled), references)

    baseline = system(0.3)
    assert set(scorer.p_values(baseline, baseline).values()) == {1}
    assert min(scorer.p_values(system(0.3), baseline).values()) > 0.05
    assert max(scorer.p_values(system(0.2), baseline).values()) < 0.01
    assert max(scorer.p_values(system(0.4), baseline).values()) < 0.01
