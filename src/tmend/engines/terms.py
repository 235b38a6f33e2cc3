"""Finding a glossary's terms in sources, and telling whether a translation uses them."""

from collections.abc import Sequence
from itertools import pairwise

from tmend.engines.protocol import Engine, Term
from tmend.text.tokens import tokenize

_LONGEST_TERM = 8  # tokens
_ENDING = 2  # letters of a word that may change as it is inflected
_LEAST_STEM = 4


def terms_in(glossary: Engine, sources: Sequence[str], pretokenized: bool = False) -> list[list[Term]]:
    """Each source's terms. Of two that overlap, the longer wins."""
    tokens = tokenize(sources, pretokenized)
    starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
    spans = [
        (n, starts[at], ends[at + length - 1])
        for n, (first, last) in enumerate(pairwise(tokens.bounds.tolist()))
        for length in range(_LONGEST_TERM, 0, -1)
        for at in range(first, last - length + 1)
    ]
    targets = glossary.translate([sources[n][start:end] for n, start, end in spans])
    found: list[dict[tuple[int, int], Term]] = [{} for _ in sources]
    for (n, start, end), target in zip(spans, targets, strict=True):
        if target and all(end <= other_start or other_end <= start for other_start, other_end in found[n]):
            found[n][start, end] = Term(sources[n][start:end], target)
    return [list(dict.fromkeys(terms[span] for span in sorted(terms))) for terms in found]


def unused(terms: Sequence[Term], target: str) -> list[Term]:
    """The terms that a translation lacks. A word may have another ending, or be part of a compound."""
    text = target.casefold()
    return [
        term
        for term in terms
        if not all(
            word[: max(len(word) - _ENDING, _LEAST_STEM)] in text for word in term.target.casefold().split()
        )
    ]
