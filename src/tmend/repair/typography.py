"""Giving words from different units the accelerators, marks and quotes of one translator."""

import re

from tmend.lexicon.pool import MEMORY, SOURCE, STALE
from tmend.repair.words import Word
from tmend.text import accelerators, languages, placeholders
from tmend.text.characters import QUOTES
from tmend.text.tokens import PUNCTUATION, WORD
from tmend.text.units import Match

_APOSTROPHE = re.compile(r"(?<=[^\W\d_])['’](?=\w)")
QUOTE = re.compile(rf"(?<![^\W_])[{QUOTES}]|[{QUOTES}](?![^\W_])")
_CJK_MARKS = {".": "。", "?": "？", "!": "！"}
_ARABIC_MARKS = {"?": "؟", ",": "،", ";": "؛"}
_MARKS = {
    "ja": _CJK_MARKS | {",": "、"},
    "zh": _CJK_MARKS | {",": "，", ":": "：", ";": "；"},
    "ar": _ARABIC_MARKS,
    "fa": _ARABIC_MARKS,
    "ur": _ARABIC_MARKS,
    "el": {"?": ";"},
    "hi": {".": "।"},
}


def drop_accelerators(words: list[Word], source: str) -> None:
    """Take off the marks that words had at home, but leave the match's if the source has one of its kind."""
    wanted = accelerators.find(source)
    for word in words:
        if word.kind != WORD or word.text.isalnum():
            continue
        theirs = accelerators.find(word.home.source) or _stray_accelerator(word)
        if theirs and word.text.count(theirs.mark) == 1:
            stays = (
                wanted and wanted.mark == theirs.mark and (word.maker <= STALE or word.text == wanted.word)
            )
            is_name = word.text != theirs.word and word.text in word.home.source
            if not (stays or is_name or f"({word.text})" in word.home.text):
                word.text = word.text.replace(theirs.mark, "")


def _stray_accelerator(word: Word) -> accelerators.Accelerator | None:
    """One that a translator put in though their source had none. An underscore may as well be of a name."""
    found = accelerators.find(word.home.text) if word.maker == MEMORY else None
    return found._replace(word="") if found and found.mark != "_" else None


def set_marks(words: list[Word], language: str) -> None:
    """Punctuation that was copied from the query takes the form that it has in the target's script."""
    forms = _MARKS.get(languages.parse(language).language, {})
    for before, word, after in zip(words, words[1:], [*words[2:], None], strict=False) if forms else ():
        is_ellipsis = after is not None and after.text == word.text
        if word.maker == SOURCE and word.text in forms and not before.text[-1].isascii() and not is_ellipsis:
            word.text = forms[word.text]


def quotes_among(words: list[Word]) -> list[Word]:
    return [
        word
        for word in words
        if word.kind == PUNCTUATION and word.text in QUOTES and not _is_apostrophe(word)
    ]


def _is_apostrophe(word: Word) -> bool:
    return bool(_APOSTROPHE.match(word.home.text, word.home.starts[word.at]))


def set_quotes(words: list[Word], source: str, match: Match) -> None:
    """One style throughout: the match's, or the source's if the match's translator copied theirs."""
    for word in words:
        if word.kind == PUNCTUATION and _is_apostrophe(word):
            word.text = _apostrophe(source, match) or word.text
    quotes = quotes_among(words)
    if not quotes or len(quotes) % 2:
        return
    model = next((word for word in quotes if word.maker <= STALE), quotes[0]).home
    style, ours = QUOTE.findall(model.text)[:2], QUOTE.findall(source)[:2]
    copied = style == QUOTE.findall(model.source)[:2] and len(ours) == 2 and ours != style
    for number, word in enumerate(quotes if len(style) == 2 else ()):
        if copied or word.home is not model:
            word.text = (ours if copied else style)[number % 2]


def with_apostrophes(target: str, source: str, match: Match) -> str:
    wanted = _apostrophe(source, match)
    return _APOSTROPHE.sub(wanted, target) if wanted and not placeholders.find(target) else target


def usual_apostrophe(words: list[Word], source: str, match: Match) -> str:
    """The match's, or else that of another unit that has given words."""
    is_typeset = any("’" in word.home.text for word in words)
    return _apostrophe(source, match) or ("’" if is_typeset else "'")


def _apostrophe(source: str, match: Match) -> str | None:
    """The match's apostrophe, unless the source shows that its document is typeset otherwise."""
    ours, theirs = _is_typeset(source), _is_typeset(match.source)
    found = _APOSTROPHE.search(match.target)
    if ours is not None and (not found or (ours != theirs and theirs in (None, found[0] == "’"))):
        return "’" if ours else "'"
    return found[0] if found else None


def _is_typeset(segment: str) -> bool | None:
    return True if "’" in segment or "‘" in segment else False if "'" in segment else None
