"""Segments with nothing to translate, such as a part number or an address. They are copied."""

import re
from dataclasses import dataclass

from tmend.pipeline.batch import Batch
from tmend.pipeline.sources.protocol import Shortlists, Source
from tmend.pipeline.sources.repairs import REPAIR
from tmend.text import numbers, placeholders, verbatim
from tmend.text.languages import Pair
from tmend.text.proposals import Candidate, Piece

_CONFIDENCE = 0.9  # a date or a quantity may be written otherwise in the target language
_AMOUNT = re.compile(r"(?<![\w.,/-])\d+(?:[.,]\d+)+(?![\w/-])")


@dataclass
class Copies(Source):
    """Serves only what no match has served. Its candidates rank as repairs do."""

    pair: Pair
    name: str = REPAIR

    def offer(self, batch: Batch, earlier: Shortlists) -> list[list[Candidate]]:
        return [
            [] if candidates or _has_words(query.source) else [self._copy(query.source)]
            for query, candidates in zip(batch.queries, earlier, strict=True)
        ]

    def _copy(self, source: str) -> Candidate:
        def localised(found: re.Match[str]) -> str:
            return numbers.localised(found[0], None, self.pair, source[found.end() :])

        is_plain = not placeholders.find(source) and not verbatim.find(source)
        return Candidate(
            (Piece(_AMOUNT.sub(localised, source) if is_plain else source, "source"),),
            "repair",
            None,
            _CONFIDENCE,
        )


def _has_words(source: str) -> bool:
    found = list(placeholders.scan(source))
    return any(
        map(str.isalpha, placeholders.without(source, sorted([*found, *verbatim.scan(source, found)])))
    )
