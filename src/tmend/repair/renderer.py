"""Writing hypotheses out as text."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from tmend.lexicon.pool import IN_JOINERS, IN_OFFER, IN_QUERY, IN_UNIT
from tmend.repair.hypotheses import NO_MATCH, Hypotheses
from tmend.repair.passages import JOINERS, Passage, passages
from tmend.repair.patches import Patches
from tmend.repair.words import Word
from tmend.repair.writing import write
from tmend.text.proposals import Candidate
from tmend.text.units import Match

_NOTHING = Match(0, "", "", 0)


class Renderer:
    """Renders some of a batch's hypotheses, when they are asked for. Most never are."""

    def __init__(self, patches: Patches, pool: np.ndarray, hypotheses: Hypotheses) -> None:
        self._found, self._offers = patches.found, patches.asked.passages
        self._pool = pool.take(hypotheses.rows)
        self._hypotheses = Hypotheses(
            np.arange(len(self._pool)), hypotheses.bounds, hypotheses.queries, hypotheses.matches
        )
        self._units: dict[tuple[int, int], Passage] = {}

    def candidates(self, which: Sequence[int]) -> list[Candidate | None]:
        """None for a hypothesis that is empty, or has words of a unit that has just been deleted."""
        some = self._hypotheses.select(np.array(which, np.int64))
        pool = self._pool.take(some.rows)
        self._fetch(pool[pool["home"] == IN_UNIT])
        capitalised = self._found.library.capitalised(pool["token"].copy()).tolist()
        rows = list(
            zip(
                pool[
                    ["token", "maker", "copies", "home", "memory", "unit", "at", "covers_from", "covers"]
                ].tolist(),
                capitalised,
                strict=True,
            )
        )
        made = []
        for query, match, (start, end) in zip(
            some.queries.tolist(), some.matches.tolist(), pairwise(some.bounds.tolist()), strict=True
        ):
            words = []
            for (token, maker, copy, home, memory, unit, at, *covers), capital in rows[start:end]:
                if passage := self._home(home, memory, unit, query):
                    words.append(
                        Word(passage.token(at), token, maker, copy, passage, at, capital, _covered(*covers))
                    )
            made.append(self._candidate(words, query, match) if 0 < len(words) == end - start else None)
        return made

    def _fetch(self, rows: np.ndarray) -> None:
        new = np.array([*set(rows[["memory", "unit"]].tolist()) - self._units.keys()], np.int64).reshape(
            -1, 2
        )
        units = self._found.wordings(*new.T)
        for memory in {memory for memory, _ in units}:
            own = {key: unit for key, unit in units.items() if key[0] == memory}
            sources, targets = [unit.source for unit in own.values()], [unit.target for unit in own.values()]
            self._units.update(
                zip(own, passages(targets, self._found.target_reader(memory)(targets), sources), strict=True)
            )

    def _home(self, home: int, memory: int, unit: int, query: int) -> Passage | None:
        if home == IN_QUERY:
            return self._found.passages[query]
        if home == IN_JOINERS:
            return JOINERS
        return self._offers[unit] if home == IN_OFFER else self._units.get((memory, unit))

    def _candidate(self, words: list[Word], query: int, number: int) -> Candidate | None:
        found = self._found
        match = next(iter(found.best_first[query]), None) if number == NO_MATCH else found.texts[number]
        passage, tokens = found.passages[query], found.queries.row(query).tolist()
        pieces = write(words, passage, tokens, match or _NOTHING, found.library.first.pair)
        if not pieces:
            return None
        unchanged = match and "".join(piece.text for piece in pieces) == match.target
        return Candidate(pieces, "match" if unchanged else "repair" if match else "mt", match)


@lru_cache(4096)
def _covered(first: int, bits: int) -> tuple[int, ...]:
    return tuple(first + bit for bit in range(bits.bit_length()) if bits >> bit & 1)
