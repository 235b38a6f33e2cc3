"""The ranker for a memory: the one that comes with tmend, which a large memory adjusts to itself."""

from functools import cache, partial
from pathlib import Path

import numpy as np

from tmend.base import arrays, progress
from tmend.base.errors import TmendError
from tmend.memory.cache import Patience
from tmend.memory.library import Library
from tmend.memory.memory import Memory
from tmend.selection.costs import Stakes
from tmend.selection.exercises import left_out
from tmend.selection.ranker import Ranker
from tmend.selection.training import Effort, train

WEIGHTS = Path(__file__).with_name("ranker.weights")
"""Made by benchmarks/train_ranker.py."""

_LEAST_UNITS = 20_000  # a smaller memory's own units teach no more than the general ranker knows
_PATIENCE = Patience(0.25, 200)
# More exercises teach a little more, and take time in proportion.
_MOST_UNITS = 6_000
_MOST_TOKENS = 80_000
_STAKES = Stakes(omitted_letter=0.12, being_worse=2, fault=0.3)
"""A large memory knows most words, so its repairs are seldom worse or unfaithful, and may be bolder."""
_EFFORT = Effort(operator=0, hypothesis=2, final=2, confidence=4, rate=0.001, stakes=_STAKES)


@cache
def general_ranker() -> Ranker:
    if loaded := arrays.load(WEIGHTS, Ranker):
        return loaded[0]
    raise TmendError(f"{WEIGHTS}: is missing or damaged; install tmend again")


def ranker_of(memory: Memory) -> Ranker:
    if len(memory.lexicon().view.hidden[0]) < _LEAST_UNITS:
        return general_ranker()
    return memory.cached("ranker", Ranker, partial(_adjusted, memory), _PATIENCE, ranker_of)


def _adjusted(memory: Memory) -> Ranker:
    library = Library.of([memory])
    base = library.shelves[0].lexicon.view.layers[0]
    length = len(base.pairs.source.tokens) / len(base.rows.ids)
    sample = np.random.default_rng(0).permutation(base.rows.ids)[
        : min(_MOST_UNITS, int(_MOST_TOKENS / (length + 1)))
    ]
    exercises = list(left_out(library, sample.tolist()))
    with progress.task("Learning to choose repairs", len(exercises)) as advance:
        return train(general_ranker(), exercises, _EFFORT, advance)
