"""What no proposal may do, however well it ranks, and what one had better not."""

import re
from collections import Counter
from collections.abc import Sequence

from tmend.repair.typography import QUOTE
from tmend.text import codes, numbers, placeholders
from tmend.text.characters import QUOTES
from tmend.text.units import Match

_LONGER = 3  # times the length that the source and the matches lead one to expect
_REPEATS = 3
_EMPTY_QUOTES = re.compile(f"[{QUOTES}]{{2}}")


def fault(source: str, target: str, matches: Sequence[Match]) -> str | None:
    """Why a target must not be proposed, if there is a reason."""
    text = codes.plain(target)
    if not text.strip():
        return "empty"
    if not placeholders.agree(source, target):
        return "codes or placeholders"
    foreign = numbers.runs(target) - numbers.runs(source)
    if foreign and any(foreign & numbers.runs(match.source) for match in matches):
        return "stale number"
    known = [codes.plain(source), *(codes.plain(match.target) for match in matches)]
    too_long = len(text.encode()) > _LONGER * max(len(each.encode()) for each in known) + 40
    if too_long or (_repeats(text) > _REPEATS and _repeats(text) > 1 + max(map(_repeats, known))):
        return "runs on"
    return None


def is_flawed(source: str, target: str, match: Match | None = None) -> bool:
    """Whether a target loses a number, keeps an old sign, or has an open bracket or a broken quotation.

    That may be right, but seldom is.
    """
    lost = any(not figure.isdecimal() or len(figure) > 1 for figure in lost_figures(source, target, match))
    known = [source, match.target] if match else [source]
    quotes = _open_quotes(target) and not any(map(_open_quotes, known))
    quotes |= bool(_EMPTY_QUOTES.search(target)) and not any(map(_EMPTY_QUOTES.search, known))
    brackets = _open_brackets(target) not in (0, *map(_open_brackets, known))
    return lost or quotes or brackets or bool(stale_signs(source, target, match))


def lost_figures(source: str, target: str, match: Match | None) -> list[str]:
    """The source's numbers and signs that the target lacks, but for those that its match did without."""
    lost = _figures(source) - _figures(target)
    if lost and match:
        lost -= _figures(match.source) - _figures(match.target)
    return sorted(lost)


def stale_signs(source: str, target: str, match: Match | None) -> list[str]:
    """The currency and other signs of the match's source that are in the target, and not in the source."""
    signs = numbers.signs(target) if match else set()
    return sorted(signs & numbers.signs(match.source) - numbers.signs(source)) if match and signs else []


def _figures(segment: str) -> set[str]:
    return numbers.runs(segment) | numbers.signs(segment)


def _open_quotes(segment: str) -> bool:
    """A placeholder counts as a word, so that the apostrophe of `d'%s` is no quotation mark."""
    if not QUOTE.search(segment):
        return False
    return len(QUOTE.findall(placeholders.without(segment, placeholders.find(segment), "x"))) % 2 == 1


def _open_brackets(segment: str) -> int:
    return sum(map(segment.count, "(（[")) - sum(map(segment.count, ")）]"))


def _repeats(text: str) -> int:
    """How often the commonest run of four words comes."""
    words = text.split()
    return max(Counter(zip(words, words[1:], words[2:], words[3:], strict=False)).values(), default=0)
