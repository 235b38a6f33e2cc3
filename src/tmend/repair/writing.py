"""From words to text, in pieces that know who made them."""

from itertools import groupby
from operator import attrgetter

from tmend.lexicon.pool import GLOSSARY, KEPT, MEMORY, MT, SOURCE, STALE
from tmend.repair import slots, tags, typography
from tmend.repair.eliding import elide
from tmend.repair.joining import join_words
from tmend.repair.passages import Passage
from tmend.repair.recasing import set_case
from tmend.repair.spacing import set_gaps
from tmend.repair.words import Word
from tmend.text import accelerators
from tmend.text.differences import differences
from tmend.text.languages import Pair
from tmend.text.proposals import Maker, Piece
from tmend.text.tokens import VARIABLE
from tmend.text.units import Match

_MAKERS: dict[int, Maker] = {
    KEPT: "kept",
    STALE: "kept",
    SOURCE: "source",
    MEMORY: "memory",
    MT: "mt",
    GLOSSARY: "glossary",
}
_DIRECTION_MARKS = "\u200e\u200f"


def write(
    words: list[Word], query: Passage, tokens: list[int], match: Match, pair: Pair
) -> tuple[Piece, ...]:
    """The text of a hypothesis, with the query's slots and the match's typography. It may be empty."""
    words, pairs = join_words(words), []
    if max(query.kinds) >= VARIABLE or any(word.kind >= VARIABLE for word in words):
        pairs = tags.misplaced(words, query)
        words = slots.complete(words, query, tokens, match.source, {at for ends in pairs for at in ends})
    if not words:
        return ()
    slots.spell_slots(words, query, pair)
    typography.set_marks(words, pair.target)
    set_gaps(words, query, match.target)
    words = elide(words, query, pair.target, typography.usual_apostrophe(words, query.text, match))
    for start, end in pairs:
        tags.place_pair(words, query, tokens, start, end)
    slots.order_slots(words, query)
    typography.drop_accelerators(words, query.text)
    set_case(words, query, match, pair.target)
    typography.set_quotes(words, query.text, match)
    return _with_accelerator(_pieces(words, query, match), query.text)


def _pieces(words: list[Word], query: Passage, match: Match) -> list[Piece]:
    """The query's own white space goes round them, and the match's marks of direction."""
    first, last = (mark if mark in _DIRECTION_MARKS else "" for mark in (match.target[:1], match.target[-1:]))
    runs = [Piece(query.text[: query.starts[0]] + ("" if words[0].text.startswith(first) else first), "kept")]
    for word in words:
        same = (
            word.maker == SOURCE and word.home.text == match.target and word.text == word.home.token(word.at)
        )
        by = "kept" if same else _MAKERS[word.maker]
        runs += Piece(word.gap or "", by if by == runs[-1].by else "kept"), Piece(word.text, by)
    is_there = any(word.text.endswith(last) for word in words[-2:])
    runs.append(Piece(("" if is_there else last) + query.text[query.ends[-1] :], "kept"))
    groups = groupby(filter(attrgetter("text"), runs), attrgetter("by"))
    return [Piece("".join(run.text for run in some), by) for by, some in groups]


def against(target: str, source: str, match: Match | None, by: Maker) -> tuple[Piece, ...]:
    """An outside translation in the memory's typography, with what it shares with the match as kept."""
    if match is None:
        return _with_accelerator([Piece(target, by)], source)
    runs, _ = differences(typography.with_apostrophes(target, source, match), match.target)
    return _with_accelerator([Piece(text, by if differs else "kept") for text, differs in runs], source)


def _with_accelerator(pieces: list[Piece], source: str) -> tuple[Piece, ...]:
    edit = accelerators.edit_for("".join(piece.text for piece in pieces), source)
    if edit is None:
        return tuple(pieces)
    edited: list[Piece] = []
    start, end, new = edit
    for text, by in pieces:
        holds_start = start < len(text) or len(edited) + 1 == len(pieces)
        edited.append(Piece(text[: max(start, 0)] + new * holds_start + text[max(end, 0) :], by))
        start, end, new = start - len(text), end - len(text), "" if holds_start else new
    return tuple(piece for piece in edited if piece.text)
