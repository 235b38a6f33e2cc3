"""The tokeniser: words, numbers, punctuation marks and codes, with their offsets, a batch at a time."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from tmend.base.hashing import chain
from tmend.base.kernels import kernel, tight
from tmend.base.ragged import bounds_of
from tmend.text import characters, placeholders, verbatim
from tmend.text.characters import CAPITAL, DIGIT, LETTER, MARK, POINT_BITS, SPACE, UNSPACED
from tmend.text.unspaced import word_starts

WORD, PUNCTUATION, NUMBER, VARIABLE, OPEN, CLOSE, ALONE = range(7)
"""Kinds of token. Those from NUMBER on are slots: a translation copies them from its source."""
CAPITALISED, ALL_CAPITALS, SPACED = 1, 2, 4
"""Bits of a token's shape. SPACED means that white space comes before it."""

_KINDS = {"entity": PUNCTUATION, "variable": VARIABLE, "open": OPEN, "close": CLOSE, "alone": ALONE}
_AMPERSAND, _UNDERSCORE, _TILDE, _POINT, _COMMA, _QUOTE = map(ord, '&_~.,"')
_MINUS, _PLUS, _BRACKET = map(ord, "-+(")
_NO_BREAK_SPACES = (0xA0, 0x2009, 0x202F)


class Tokens(NamedTuple):
    """Segment i has the tokens bounds[i]:bounds[i + 1]. Tokens that match have the same key."""

    keys: np.ndarray  # uint64
    kinds: np.ndarray  # uint8
    shapes: np.ndarray  # uint8
    starts: np.ndarray  # int32, in the segment's own text
    ends: np.ndarray
    bounds: np.ndarray  # int64


class _Characters(NamedTuple):
    points: np.ndarray  # all segments, each followed by a NUL
    classes: np.ndarray
    folded: np.ndarray
    word_starts: np.ndarray  # False where a character of a script without spaces continues a word


def tokenize(segments: Sequence[str], pretokenized: bool = False, loose: bool = False) -> Tokens:
    """Keys ignore case, accents' encoding, invisible and accelerator marks, and all of a code but its kind.

    `pretokenized` splits on white space and nothing else. `loose` keys ignore typography too: kinds of
    quote and dash, and the notation of a number. A placeholder's loose key is that of its twin in a
    translation, and of no other. In scripts without spaces a loose token is a word, and not a character.
    An address or a stretch of code is one loose token, and a number has its minus sign.
    """
    joined = "\0".join((*segments, "\0"))
    points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    characters.learn(points)
    folded = characters.loosened if loose else characters.folded
    by_words = loose and not pretokenized and not joined.isascii()
    starts = word_starts(joined, _unspaced(points)) if by_words else np.ones(len(points), np.bool_)
    text = _Characters(points, characters.classes, folded, starts)
    offsets = bounds_of(np.fromiter(map(len, segments), np.int64, len(segments)) + 1)
    found = [] if pretokenized and not loose else list(placeholders.scan(joined))
    if loose and not pretokenized:
        found = sorted([*found, *verbatim.scan(joined, found)])
    names = _identities(found, offsets) if loose else map(_name, found)
    fixed = [
        (start, end, _KINDS[kind], xxh3_64_intdigest(name.encode("utf-8", "surrogatepass")) >> 1)
        for (start, end, _, kind), name in zip(found, names, strict=True)
    ]
    room = [np.empty(len(points), dtype) for dtype in (np.uint64, np.uint8, np.uint8, np.int32, np.int32)]
    tokens = Tokens._make((*room, np.zeros(len(offsets), np.int64)))
    _split(text, offsets, np.array([*fixed, (len(points), 0, 0, 0)], np.int64), pretokenized, loose, tokens)
    return Tokens._make((*(array[: tokens.bounds[-1]].copy() for array in room), tokens.bounds))


def _unspaced(points: np.ndarray) -> np.ndarray:
    """Which characters are of a script without spaces, or are marks on such."""
    classes = characters.classes[points]
    if not (classes == UNSPACED).any():
        return np.zeros(len(points), np.bool_)
    return classes[np.maximum.accumulate(np.arange(len(points)) * (classes != MARK))] == UNSPACED


def _name(found: placeholders.Placeholder) -> str:
    return f"\0{found.kind}" if _KINDS[found.kind] >= OPEN else found.text


def _identities(found: list[placeholders.Placeholder], offsets: np.ndarray) -> Iterator[str]:
    owners = np.searchsorted(offsets, [placeholder.start for placeholder in found], "right").tolist()
    for _, group in groupby(zip(owners, found, strict=True), lambda both: both[0]):
        yield from placeholders.twin_names([placeholder for _, placeholder in group])


@kernel
def _split(
    text: _Characters, offsets: np.ndarray, fixed: np.ndarray, by_spaces: bool, loose: bool, out: Tokens
) -> None:
    """`fixed` has a row (start, end, kind, key) for each placeholder, and one past the end."""
    count = ahead = 0
    for segment in range(len(offsets) - 1):
        at, stop = offsets[segment], offsets[segment + 1] - 1
        while at < stop:
            if text.classes[text.points[at]] == SPACE:
                at += 1
                continue
            while fixed[ahead, 0] < at:
                ahead += 1
            placed = fixed[ahead, 0] == at
            if by_spaces:
                end = at + 1
                while end < stop and text.classes[text.points[end]] != SPACE:
                    end += 1
                placed = placed and fixed[ahead, 1] == end
            elif placed:
                end = fixed[ahead, 1]
            else:
                end = _token_end(text, at, min(stop, fixed[ahead, 0]))
                if loose and _is_sign(text, at) and end < fixed[ahead, 0]:
                    further = _token_end(text, end, min(stop, fixed[ahead, 0]))
                    end = further if _kind(text, end, further) == NUMBER else end
            signed = loose and end > at + 1 and _is_sign(text, at)
            kind = fixed[ahead, 2] if placed else _kind(text, at + signed, end)
            if placed:
                key = np.uint64(fixed[ahead, 3])
            elif loose:
                key = _loose_key(text, at, end, kind)
            else:
                key = _hash(text, at, end, kind == WORD and not by_spaces, False)
            out.keys[count], out.kinds[count] = key, kind
            out.shapes[count] = _shape(text, at, end, kind) if loose else 0
            out.starts[count], out.ends[count] = at - offsets[segment], end - offsets[segment]
            count += 1
            at = end
        out.bounds[segment + 1] = count


@tight
def _is_accelerator(text: _Characters, at: int) -> bool:
    point, following = text.points[at], text.classes[text.points[at + 1]]
    return (point == _UNDERSCORE and following >= DIGIT) or (
        (point == _AMPERSAND or point == _TILDE) and following >= LETTER  # noqa: SIM109
    )


@tight
def _is_sign(text: _Characters, at: int) -> bool:
    """Whether there is a plus or a minus before a digit, at the start of a word."""
    before, folded = text.points[at - 1] if at else 0, text.folded[text.points[at]]
    starts = before == 0 or before == _BRACKET or text.classes[before] == SPACE
    return starts and (folded == _MINUS) | (folded == _PLUS) and text.classes[text.points[at + 1]] == DIGIT


@tight
def _token_end(text: _Characters, start: int, stop: int) -> int:
    end = start
    while end < stop and text.classes[text.points[end]] == DIGIT:
        end += 1
        if end < stop and _joins_digits(text, end):
            end += 1
    number = end
    while end < stop and (
        text.classes[text.points[end]] >= MARK
        or text.points[end] == _UNDERSCORE
        or _is_accelerator(text, end)
    ):
        end += 1
    if end > number > start and _kind(text, start, number) == NUMBER and not _all_digits(text, start, number):
        return number  # "1.5" of "1.5GB"
    if end == start:  # a symbol, or a character of a script without spaces, with the marks on it
        end += 1
        while end < stop and (text.classes[text.points[end]] == MARK or not text.word_starts[end]):
            end += 1
    return end


@tight
def _all_digits(text: _Characters, start: int, end: int) -> bool:
    while start < end and text.classes[text.points[start]] == DIGIT:
        start += 1
    return start == end


@tight
def _joins_digits(text: _Characters, at: int) -> bool:
    """A point or comma before a digit, or a no-break or thin space before exactly three."""
    point = text.points[at]
    if point in (_POINT, _COMMA):
        return text.classes[text.points[at + 1]] == DIGIT
    grouping = point in _NO_BREAK_SPACES
    return grouping and _all_digits(text, at + 1, at + 4) and text.classes[text.points[at + 4]] < DIGIT


@tight
def _kind(text: _Characters, start: int, end: int) -> int:
    digits = False
    for at in range(start, end):
        kind = text.classes[text.points[at]]
        if kind >= LETTER or kind == UNSPACED:
            return WORD
        digits |= kind == DIGIT
    edges = text.classes[text.points[start]] == DIGIT and text.classes[text.points[end - 1]] == DIGIT
    return NUMBER if edges else WORD if digits else PUNCTUATION


@tight
def _loose_key(text: _Characters, start: int, end: int, kind: int) -> np.uint64:
    key = _hash(text, start, end, kind == WORD, kind == NUMBER)
    inside = start > 0 and min(text.classes[text.points[start - 1]], text.classes[text.points[end]]) >= LETTER
    is_apostrophe = inside and text.folded[text.points[start]] == _QUOTE
    return chain(key, key) if is_apostrophe else key


@tight
def _hash(text: _Characters, start: int, end: int, skip_marks: bool, digits_only: bool) -> np.uint64:
    key = np.uint64(0)
    for at in range(start, end):
        kind = text.classes[text.points[at]]
        if kind < DIGIT and (digits_only or (skip_marks and _is_accelerator(text, at))):
            continue
        folded = text.folded[text.points[at]]
        while folded:
            key = chain(key, folded & np.uint64((1 << POINT_BITS) - 1))
            folded >>= np.uint64(POINT_BITS)
    return key | np.uint64(key == 0)


@tight
def _shape(text: _Characters, start: int, end: int, kind: int) -> int:
    shape = SPACED if start and text.classes[text.points[start - 1]] == SPACE else 0
    if kind != WORD:
        return shape
    capitals = letters = 0
    for at in range(start, end):
        capital = text.classes[text.points[at]] == CAPITAL
        shape |= CAPITALISED if capital and not letters else 0
        capitals += capital
        letters += text.classes[text.points[at]] >= LETTER
    return shape | (ALL_CAPITALS if capitals == letters > 1 else 0)
