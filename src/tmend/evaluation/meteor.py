"""METEOR with exact and stem matching, and the parameters of Banerjee and Lavie (2005)."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

import snowballstemmer
from babel import Locale

from tmend.evaluation.words import words

_ALPHA, _BETA, _GAMMA = 0.9, 3, 0.5


class Meteor:
    def __init__(self, language: str) -> None:
        name = Locale("en").languages.get(language, "none").split()[0].lower()
        known = name in snowballstemmer.algorithms()
        self._stem: Callable[[str], str] = cache(snowballstemmer.stemmer(name).stemWord) if known else str
        self.signature = (
            f"match:{f'exact+stem({name})' if known else 'exact'}|case:lc|alpha:{_ALPHA}|beta:{_BETA}"
            f"|gamma:{_GAMMA}|unlike METEOR 1.5: no synonyms, paraphrases, word weights or tuned parameters"
        )

    def counts(self, output: str, reference: str) -> list[int]:
        """Matched words, the chunks that they form, and the two lengths."""
        ours, theirs = words(output.lower()), words(reference.lower())
        links = self._align(ours, theirs)
        chunks = sum(links.get(i - 1) != j - 1 for i, j in links.items())
        whole = chunks == 1 and len(links) == len(ours) == len(theirs)
        return [len(links), 0 if whole else chunks, len(ours), len(theirs)]

    @staticmethod
    def score(counts: Sequence[float]) -> float:
        matches, chunks, output_length, reference_length = counts
        if not matches:
            return 0.0
        # P R / (alpha P + (1 - alpha) R), with the fractions cleared.
        mean = matches / (_ALPHA * reference_length + (1 - _ALPHA) * output_length)
        return 100 * mean * (1 - _GAMMA * (chunks / matches) ** _BETA)

    def _align(self, ours: list[str], theirs: list[str]) -> dict[int, int]:
        """Link equal words, then equal stems. Long runs go first, which keeps the chunks few."""
        places = defaultdict(list)
        for j, word in enumerate(theirs):
            places[self._stem(word)].append(j)
        run: dict[tuple[int, int], int] = {}
        for i, word in enumerate(ours):
            for j in places[self._stem(word)]:
                run[i, j] = run.get((i - 1, j - 1), 0) + 1
        for i, j in reversed(run):
            run[i, j] = run.get((i + 1, j + 1), run[i, j])
        links: dict[int, int] = {}
        taken = set()
        for *_, i, j in sorted((ours[i] != theirs[j], -run[i, j], abs(i - j), i, j) for i, j in run):
            if i not in links and j not in taken:
                links[i] = j
                taken.add(j)
        return links
