"""The tokens that the measures count. They are fixed, so no figure moves with tmend's own tokeniser."""

import re

from rapidfuzz.distance import Levenshtein

from tmend.text.codes import display

_THAI = "\u0e00-\u0e7f"
_KANA = "\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"
_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED = _THAI + _KANA + _HAN
_TOKEN = re.compile(rf"[^\W{_UNSPACED}]+|\S")

SIGNATURE = r"tok:\w+|[^\w\s]|han,kana,thai:char|case:mixed"


def words(text: str) -> list[str]:
    """Runs of letters and digits, and single marks. Each Han, kana or Thai character is a token."""
    return _TOKEN.findall(display(text))


def edits(output: str, reference: str) -> int:
    return Levenshtein.distance(words(output), words(reference))


def unedited_share(output: str, reference: str) -> float:
    """1 - edits / the longer length: what a proposal's confidence predicts."""
    return Levenshtein.normalized_similarity(words(output), words(reference))
