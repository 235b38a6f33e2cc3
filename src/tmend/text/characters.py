"""What the tokeniser needs to know of each character, in tables filled as characters are met."""

import unicodedata

import numpy as np

UNKNOWN, SPACE, SYMBOL, UNSPACED, MARK, DIGIT, LETTER, CAPITAL = range(8)

APOSTROPHES = "'’ʼ´"
QUOTES = APOSTROPHES + '"`‘‚‛“”„‟«»‹›「」『』'
_DASHES = "‐‑‒–—―−"
_UNSPACED_SCRIPTS = (
    "CJK",
    "HIRAGANA",
    "KATAKANA",
    "HALFWIDTH KATA",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
    "TIBETAN",
)

INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff"  # a soft hyphen, and marks of breaks and direction
POINT_BITS = 21

classes = np.zeros(0x110000, np.uint8)
folded = np.zeros(0x110000, np.uint64)
"""Each character's case folding, decomposed: up to three code points of POINT_BITS each."""
loosened = np.zeros(0x110000, np.uint64)
"""The same with typography folded too: one kind of quote, one kind of dash, ASCII digits."""


def learn(points: np.ndarray) -> None:
    """Fill the tables for any of these code points that are new."""
    beyond_ascii = points[points > 127]
    for point in set(beyond_ascii[classes[beyond_ascii] == UNKNOWN].tolist()):
        _enter(chr(point))


def _enter(character: str) -> None:
    point, kind = ord(character), _class_of(character)
    folded[point] = _packed(character.casefold())
    loose = str(int(character)) if kind == DIGIT else "-" if character in _DASHES else character.casefold()
    loose = "i" if character in "İı" else loose  # Turkish pairs I with ı, and İ with i
    loosened[point] = _packed('"' if character in QUOTES else loose)
    classes[point] = kind  # last, so that another thread never reads half an entry


def _packed(text: str) -> int:
    points = unicodedata.normalize("NFD", text.strip(INVISIBLE))[: 64 // POINT_BITS]
    return sum(ord(point) << (POINT_BITS * place) for place, point in enumerate(points))


def _class_of(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace():
        return SPACE
    if category == "Nd":
        return DIGIT
    if category[0] == "M" or category == "Cf":
        return MARK
    if not character.isalnum() or character in QUOTES:
        return SYMBOL
    if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return UNSPACED
    return CAPITAL if character.isupper() else LETTER


for _point in range(128):
    _enter(chr(_point))
