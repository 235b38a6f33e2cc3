"""The encoding of a file that does not declare one.

charset-normalizer chooses. It is offered only the encodings in which the file's languages are saved,
since a few accents do not tell French from Czech, nor Turkish from Icelandic.
"""

import codecs
import re
from collections.abc import Sequence

from tmend.text.languages import parse

UTF_8 = "utf-8"
BYTE_ORDER_MARK = "\ufeff"

_WESTERN = "cp1252"
_LANGUAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq sr tk",
    "cp1251": "be bg kk ky mk mn ru sr tg tt uk",
    "cp1253": "el",
    "cp1254": "az tr uz",
    "cp1255": "he yi",
    "cp1256": "ar fa ps ur",
    "cp1257": "et lt lv",
    "cp1258": "vi",
    "cp874": "th",
    "cp932": "ja",
    "euc_jp": "ja",
    "cp949": "ko",
    "gb18030": "zh",
    "cp950": "zh",
}
_WIDE = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_FIRST_ACCENTS = re.compile(rb"[\x80-\xff][^\r\n]*")


def is_wide(sample: bytes) -> bool:
    """Whether bytes look like UTF-16 or UTF-32, which spell a Latin letter with NULs."""
    return sample.startswith(tuple(_WIDE)) or 10 * sample.count(0) > len(sample)


def encoding_of(sample: bytes, languages: Sequence[str], named: str | None) -> str | None:
    """The encoding of whole lines of a file, or None if they are not text. `named` is the user's word.

    A file that starts as UTF-8 is taken as UTF-8, so that a stray byte in it is an error with a line.
    """
    if marked := next((name for mark, name in _WIDE.items() if sample.startswith(mark)), None):
        return marked
    accents = _FIRST_ACCENTS.search(sample)
    start = sample if named or not accents else accents[0]
    if not is_wide(sample) and start.decode(errors="ignore").encode() == start:
        return named if named and not accents and "a".encode(named) == b"a" else UTF_8
    if named:
        return named
    from charset_normalizer import from_bytes

    # Software strings are full of signs that pass for noise, so only what may be binary must look like prose.
    offered, noise = (list(_WIDE.values()), 0.2) if is_wide(sample) else (_usual_for(languages), 100.0)
    best = from_bytes(sample, cp_isolation=offered, threshold=noise, preemptive_behaviour=False).best()
    return codecs.lookup(best.encoding).name if best else None


def _usual_for(languages: Sequence[str]) -> list[str]:
    names = {parse(tag).language for tag in languages}
    usual = [encoding for encoding, users in _LANGUAGES.items() if names.intersection(users.split())]
    return usual or ([_WESTERN] if len(languages) > 1 else [_WESTERN, *_LANGUAGES])
