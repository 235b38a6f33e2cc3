"""Korean particles, which are written onto a noun and change with its last sound."""

import re

_AFTER_CONSONANT = {"를": "을", "가": "이", "는": "은", "와": "과", "로": "으로"}
_AFTER_VOWEL = {closed: open for open, closed in _AFTER_CONSONANT.items()}
_PARTICLE = "(?:에서|에게|에|으로|로|와|과|부터|까지)(?:는|의|도|만|부터)?|[을를이가은는의도만]"
_LIGHT_VERB = "(?:[하합할한했해함되됩됨된될됐]|입니|시[키킵킬]).*"
_ENDING = re.compile(rf"(?:[가-힣]{{2,}}?|[a-z0-9]+)({_PARTICLE}|{_LIGHT_VERB})|[가-힣]([을를])")
_FIRST_SYLLABLE, _FINALS, _RIEUL = 0xAC00, 28, 8


def ending_at(word: str) -> int | None:
    """Where a particle or a light verb begins: 2 in `파일을` and in `삭제합니다`."""
    found = _ENDING.fullmatch(word)
    return found.start(found.lastindex or 0) if found else None


def is_ending(word: str) -> bool:
    return bool(re.fullmatch(f"{_PARTICLE}|{_LIGHT_VERB}", word))


def plain(particle: str) -> str:
    """One spelling for both forms of a particle."""
    return _AFTER_CONSONANT.get(particle, particle)


def agreeing(particle: str, noun: str) -> str:
    """The form that follows a noun. After another script its sound is unknown, and the particle stays."""
    if not "가" <= noun[-1] <= "힣" or plain(particle) not in _AFTER_VOWEL:
        return particle
    final = (ord(noun[-1]) - _FIRST_SYLLABLE) % _FINALS
    as_vowel = final == 0 or (final == _RIEUL and plain(particle) == "으로")
    return _AFTER_VOWEL[plain(particle)] if as_vowel else plain(particle)
