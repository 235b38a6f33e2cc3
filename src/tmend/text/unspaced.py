"""Words in Chinese, Japanese, Thai, Lao, Khmer and Burmese, which have no spaces, by ICU's dictionaries."""

import re
from itertools import pairwise

import numpy as np

_KATAKANA = re.compile("[\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f]{2}")
_HIRAGANA = re.compile("[\u3041-\u309f]{2}")
_PARTICLES = frozenset("をはがにのとでへもや") | {
    "から",
    "まで",
    "より",
    "には",
    "では",
    "とは",
    "への",
    "での",
}


def word_starts(text: str, unspaced: np.ndarray) -> np.ndarray:
    """For each character, whether a word may begin there. `unspaced` marks the characters of such scripts."""
    starts = np.ones(len(unspaced), np.bool_)
    if unspaced.any():
        for start, end in (
            np.flatnonzero(np.diff(unspaced, prepend=False, append=False)).reshape(-1, 2).tolist()
        ):
            starts[start + 1 : end] = False
            starts[[start + at for at in _breaks(text[start:end])]] = True
    return starts


def _breaks(run: str) -> list[int]:
    """ICU cuts unknown loanwords and verb endings into syllables, so runs of kana are kept whole."""
    from icu4py.breakers import WordBreaker

    found = [0]
    for (before, at), _ in pairwise(WordBreaker(run, "und").segments()):
        after_particle = before == found[-1] and run[before:at] in _PARTICLES
        in_ending = _HIRAGANA.match(run, at - 1) and not after_particle and run[at] != "を"
        if not in_ending and not _KATAKANA.match(run, at - 1):
            found.append(at)
    return found
