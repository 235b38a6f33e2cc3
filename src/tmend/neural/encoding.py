"""A request as the pieces that a model reads. Training and translation both come through here."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tmend.engines.local import Pieces
from tmend.engines.subwords import END, Subwords
from tmend.neural.card import Card
from tmend.neural.inputs import BREAK, build_input
from tmend.text.masking import Mask
from tmend.text.units import Match

# A model cannot count spaces, so it sees two for any gap, and its output gets the widths of the source's.
_GAP = re.compile("  +")


class Request(NamedTuple):
    source: str
    matches: Sequence[Match] = ()
    """Best first."""
    draft: str | None = None
    """The best repair, or else an engine's translation or the phrases'."""


class Encoded(NamedTuple):
    mask: Mask
    pieces: Pieces
    subwords: Subwords

    @property
    def source(self) -> Pieces:
        return self.pieces[: self.pieces.index(BREAK)] if BREAK in self.pieces else self.pieces

    def encode(self, target: str) -> Pieces:
        """What the model would write for this translation."""
        return self.subwords.encode(_GAP.sub("  ", self.mask.hide(target)), target=True)

    def decode(self, pieces: Pieces) -> str | None:
        """The translation that the model wrote, or None if it is not whole."""
        text, gaps = self.subwords.decode(pieces), _GAP.findall(self.mask.text)
        # A gap that the source lacks is the added piece for a space, written in place of another.
        if not text or BREAK in text or len(_GAP.findall(text)) > len(gaps):
            return None
        return self.mask.restore(_GAP.sub(lambda _: gaps.pop(0), text))


def encode(request: Request, card: Card, subwords: Subwords) -> Encoded:
    def masked(source: str) -> Mask:
        return Mask(source, "|".join(filter(None, (subwords.unsafe(source, card.rare), f"{BREAK}@*"))))

    def pieces(text: str) -> Pieces:
        source, *slots = (_GAP.sub("  ", part) for part in re.split(f" {BREAK}(?: (?!{BREAK}))?", text))
        found = [*subwords.prefix, *subwords.encode(source)]
        for slot in slots:  # these are in the target language, for which Marian has other subwords
            found += [BREAK, *subwords.encode(slot, target=True)]
        return [*found, END]

    mask, recipe = masked(request.source), card.recipe
    matches = [match for match in request.matches if match.score >= recipe.threshold][: recipe.format]
    targets = [masked(match.source).hide(match.target) for match in matches]
    draft = request.draft and mask.hide(request.draft)
    if draft and recipe.pieced and not (targets or recipe.draft):
        targets = [draft]
    text = build_input(
        recipe, mask.text, targets, draft, fits=lambda text: len(pieces(text)) <= card.max_input
    )
    return Encoded(mask, pieces(text), subwords)
