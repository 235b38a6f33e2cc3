"""A document's segments and words by match band, as translators quote their work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tmend.base.ragged import bounds_of
from tmend.text.bands import BANDS, band
from tmend.text.proposals import Proposal
from tmend.text.tokens import NUMBER, WORD, tokenize


@dataclass(frozen=True)
class Summary:
    """A segment that came earlier in the document, and has no exact match, is a repetition."""

    segments: Counter[str]
    words: Counter[str]
    origins: Counter[str]

    def __str__(self) -> str:
        rows = [(name, self.segments[name], self.words[name]) for name in ("repetitions", *BANDS)]
        rows.append(("total", self.segments.total(), self.words.total()))
        lines = [f"{'Band':<12}{'Segments':>9}{'Words':>11}"]
        lines += [f"{name:<12}{segments:>9,}{words:>11,}" for name, segments, words in rows if segments]
        made = ", ".join(f"{count:,} {origin}" for origin, count in self.origins.most_common())
        return "\n".join((*lines, f"Written: {made or 'nothing'}."))


def summarise(proposals: Sequence[Proposal], written: Sequence[Proposal]) -> Summary:
    """The bands of all the segments that were asked about, and the origins of what was written."""
    summary, seen = Summary(Counter(), Counter(), Counter(proposal.origin for proposal in written)), set()
    for proposal, count in zip(proposals, count_words([each.source for each in proposals]), strict=True):
        if proposal.source.strip():
            exact = proposal.origin == "exact" and proposal.score == 1
            name = "repetitions" if proposal.source in seen and not exact else band(proposal.score, exact)
            seen.add(proposal.source)
            summary.segments[name] += 1
            summary.words[name] += count
    return summary


def count_words(segments: Sequence[str]) -> list[int]:
    """Words and numbers count, but not placeholders. In Chinese, Japanese and Thai each character does."""
    tokens = tokenize(segments)
    return np.diff(bounds_of(np.isin(tokens.kinds, (WORD, NUMBER)))[tokens.bounds]).tolist()
