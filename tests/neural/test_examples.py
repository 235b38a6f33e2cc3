import pytest

from tmend.base.errors import TmendError
from tmend.neural.examples import Corpus, add_post_edits, from_memory
from tmend.neural.inputs import Recipe
from tmend.neural.margin import NEVER, safest_margin
from tmend.neural.settings import Settings


def corpus_of(memory, budget=1e9, make=None, **settings):
    return from_memory(memory, Settings(memory.pair, **settings), budget, make)


def test_no_unit_is_its_own_match_or_both_learned_and_validated_on(make_memory, toy, tmp_path):
    memory = make_memory([*toy, *((source, f"{target}!") for source, target in toy)])
    corpus = corpus_of(memory)
    [(_, examples)] = corpus.stages
    assert all(match.source != request.source for request, _ in examples for match in request.matches)
    assert not {each.request.source for each in examples} & {
        each.request.source for each in corpus.validation
    }
    unlearned = {memory.unit(id).source for id in corpus.unlearned}
    assert len(unlearned) == len(toy) // 10 and not unlearned & {each.request.source for each in examples}
    corpus.save(tmp_path / "saved")
    assert Corpus.load(tmp_path / "saved").validation == corpus.validation


def test_only_what_the_time_can_use_is_prepared(make_memory, toy):
    [(_, examples)] = corpus_of(make_memory(toy), budget=2000).stages
    assert 1800 < sum(len(request.source + target) for request, target in examples) < 2200


def test_unified_dedicated_and_n_best(make_memory, toy):
    memory = make_memory(toy)
    unified = corpus_of(memory).stages[0][1]
    dedicated = corpus_of(memory, recipe=Recipe(dedicated=True)).stages[0][1]
    assert dedicated == [example for example in unified if example.request.matches]
    assert len(unified) - len(dedicated) == len(toy) - len(toy) // 10
    first, second = corpus_of(memory, recipe=Recipe(dedicated=True), n_best=2).stages[0][1][:2]
    assert first.target == second.target and first.request.matches != second.request.matches


def test_in_pieced_mode_most_units_with_no_match_get_the_phrases_draft(make_memory, toy):
    recipe, asked = Recipe(threshold=0.7, pieced=True), set()

    def drafts(ids, choice):
        asked.add(choice)
        return ["pieced"] * len(ids)

    [(_, examples)] = corpus_of(make_memory(toy), make=drafts, recipe=recipe).stages
    unmatched = [request.draft for request, _ in examples if not request.matches]
    assert len(examples) == len(toy) - len(toy) // 10 and asked == {"mt"}
    assert 0.8 < unmatched.count("pieced") / len(unmatched) < 1
    assert {request.draft for request, _ in examples if request.matches} == {None}


def test_a_post_editor_learns_from_an_engine_then_from_repairs_then_from_people(make_memory, toy, tmp_path):
    def drafts(ids, choice):
        return [None if choice != "mt" and id % 2 else choice for id in ids]

    corpus = corpus_of(make_memory(toy), 5000, drafts, recipe=Recipe(0, draft=True), drafts="oracle")
    assert {example.request.draft for example in corpus.validation} == {"ranker", "mt", None}
    (tmp_path / "edits.tsv").write_text("".join(f"{source}\tmine\t{target}\n" for source, target in toy))
    add_post_edits(corpus, tmp_path / "edits.tsv")
    assert [(round(until, 2), {each.request.draft for each in rows}) for until, rows in corpus.stages] == [
        (0.07, {"mt"}),
        (0.7, {"oracle", "mt", None}),
        (1.0, {"mine"}),
    ]


@pytest.mark.parametrize(
    ("text", "complaint"), [("a\tb\tc\na\tb\n", "row 2 has 2"), ("a\tb\tc\n", "at least 20")]
)
def test_bad_post_edits(text, complaint, tmp_path):
    (tmp_path / "edits.tsv").write_text(text)
    with pytest.raises(TmendError, match=complaint):
        add_post_edits(Corpus(), tmp_path / "edits.tsv")


def test_the_margin_admits_only_changes_that_surely_help():
    assert safest_margin([9, 8, 7, 6, 5, 4, 2, 1], [1, 1, 1, 1, 1, 1, -3, 1]) == 2
    assert safest_margin([9, 8, 7], [2, -1, 1]) == NEVER
    assert safest_margin([], []) == NEVER
