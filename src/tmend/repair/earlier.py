"""Earlier translations that come with their queries, and are in no memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tmend.lexicon.counts import Bitext
from tmend.memory.library import Library
from tmend.memory.store import Wording
from tmend.text.units import Query

GIVEN = -1
"""In place of a memory's number. The id of such a match is its place among a batch's Earlier."""


class Earlier(NamedTuple):
    queries: np.ndarray  # the number of each one's query
    wordings: list[Wording]
    pairs: Bitext


def earlier_of(queries: Sequence[Query], library: Library) -> Earlier | None:
    given = {
        n: Wording(*query.earlier, 0, "", query.form) for n, query in enumerate(queries) if query.earlier
    }
    if not given:
        return None
    wordings = list(given.values())
    sources = library.readers.source([each.source for each in wordings]).text
    targets = library.readers.target([each.target for each in wordings]).text
    return Earlier(np.array(list(given)), wordings, library.aligned(sources, targets))
