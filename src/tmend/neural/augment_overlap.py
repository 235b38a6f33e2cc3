"""Which words a match shares with a source: for choosing matches by coverage, and for marking them."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq


def shared(source: Sequence[int], match: Sequence[int]) -> dict[int, int]:
    """For each token of the source in their longest common subsequence, its position in the match."""
    blocks = LCSseq.editops(source, match).as_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(block.size)}


def most_covering(source: Sequence[int], matches: dict[int, list[int]], count: int) -> list[int]:
    """The rows of the best match and, in turn, of the one that covers most of what is still uncovered.

    `matches` holds each row's tokens, best first, and the better score breaks a tie.
    """
    covers = {row: set(shared(source, match)) for row, match in matches.items()}
    chosen: list[int] = []
    covered: set[int] = set()
    while covers and len(chosen) < count:
        chosen.append(max(covers, key=lambda row: len(covers[row] - covered) if chosen else 0))
        covered |= covers.pop(chosen[-1])
    return chosen
