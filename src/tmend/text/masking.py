"""Hide codes and placeholders from a translator that would mangle them, and put them back."""

import re
from collections import defaultdict

from tmend.text import codes, placeholders
from tmend.text.placeholders import Placeholder

# A number in square brackets: any vocabulary can spell it, and translators copy it as a footnote mark.
_MASK = re.compile(r"\[ ?([0-9]{1,4}) ?\]")
_EMPTY_BRACES = re.compile(r"\{\s*(?:[:!][^{}]*)?\}")
ALPHABET = "[]0123456789"


class Mask:
    """A source with `[1]`, `[2]`... in place of its placeholders, as `text`.

    `also` is a regular expression for whatever else must pass untouched, such as line breaks.
    Text that already looks like a mask is hidden too. A `sparing` mask leaves the source as it is, unless
    it has inline codes, or several arguments that only their order tells apart.
    """

    def __init__(self, source: str, also: str = "", sparing: bool = False) -> None:
        self.source = source
        self._also = re.compile(f"{_MASK.pattern}|{also}") if also else _MASK
        self._hidden = self._find(source)
        self._bare = sparing and not codes.CODE.search(source) and len(_by_order(self._hidden)) < 2
        self.text = self.hide(source)

    @property
    def marks(self) -> list[str]:
        return [] if self._bare else [f"[{number}]" for number in range(1, len(self._hidden) + 1)]

    def hide(self, target: str) -> str:
        """Mask a translation of the source, so that a placeholder has the same number in both."""
        if self._bare:
            return codes.plain(target)
        found = self._hidden if target == self.source else self._find(target)
        if not found:
            return target
        numbers = defaultdict(list)
        for number, name in enumerate(placeholders.identities(self._hidden), 1):
            numbers[name].append(number)
        pieces, end, last = [], 0, len(self._hidden)
        for placeholder, name in zip(found, placeholders.identities(found), strict=True):
            number = numbers[name].pop(0) if numbers[name] else (last := last + 1)
            pieces.append(f"{target[end : placeholder.start]}[{number}]")
            end = placeholder.end
        return "".join(pieces) + target[end:]

    def restore(self, translation: str) -> str | None:
        """Put the placeholders back. None unless each comes back once, and as well nested as it was."""
        if self._bare:
            return translation if placeholders.agree(self.source, translation) else None
        numbers = [int(number) for number in _MASK.findall(translation)]
        if sorted(numbers) != list(range(1, len(self._hidden) + 1)):
            return None
        texts, named = [found.text for found in self._hidden], placeholders.identities(self._hidden)
        braces = [number for number in numbers if _EMPTY_BRACES.fullmatch(texts[number - 1])]
        if braces != sorted(braces):  # `{1}` is no argument to every program that takes `{}`
            return None
        arguments = [number for number in numbers if texts[number - 1] != named[number - 1]]
        # Arguments that changed places must name their positions: `%s %d` becomes `%2$d %1$s`.
        texts = texts if arguments == sorted(arguments) else named
        target = _MASK.sub(lambda mask: texts[int(mask[1]) - 1], translation)
        return target if placeholders.agree(self.source, target) else None

    def _find(self, text: str) -> list[Placeholder]:
        hidden, start = [], 0
        for found in (*placeholders.find(text), Placeholder(len(text), len(text), "", "alone")):
            others = self._also.finditer(text, start, found.start)
            hidden += [*(Placeholder(*other.span(), other[0], "alone") for other in others), found]
            start = found.end
        return hidden[:-1]


def _by_order(found: list[Placeholder]) -> list[Placeholder]:
    """The arguments that have neither a name nor a position, such as `%s` and `{}`."""
    named = zip(found, placeholders.identities(found), strict=True)
    return [each for each, name in named if each.text != name or _EMPTY_BRACES.fullmatch(name)]
