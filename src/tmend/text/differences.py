"""Where two segments differ, for people to see."""

from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from tmend.text.tokens import tokenize


class Run(NamedTuple):
    text: str
    differs: bool


def differences(one: str, other: str, pretokenized: bool = False) -> tuple[list[Run], list[Run]]:
    """Each segment in runs that join to its text. Case and a code's details count as differences."""
    tokens = tokenize([one, other], pretokenized)
    spans = list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    ours, theirs = spans[: tokens.bounds[1]], spans[tokens.bounds[1] :]
    steps = Levenshtein.opcodes([one[a:b] for a, b in ours], [other[a:b] for a, b in theirs])
    changes = [step for step in steps if step.tag != "equal"]
    return (
        _runs(one, [ours[step.src_start : step.src_end] for step in changes]),
        _runs(other, [theirs[step.dest_start : step.dest_end] for step in changes]),
    )


def _runs(text: str, changes: list[list[tuple[int, int]]]) -> list[Run]:
    runs, done = [], 0
    for spans in filter(None, changes):
        runs += [Run(text[done : spans[0][0]], False), Run(text[spans[0][0] : spans[-1][1]], True)]
        done = spans[-1][1]
    filled = (run for run in (*runs, Run(text[done:], False)) if run.text)
    return [
        Run("".join(run.text for run in same), kind)
        for kind, same in groupby(filled, lambda run: run.differs)
    ]
