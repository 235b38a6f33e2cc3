"""Taking a segment apart into its sentences."""

import re
from collections.abc import Sequence

from tmend.text import languages, placeholders

_SEVERAL = re.compile(r"[.!?؟।]\S*\s+\S|[。！？]\w|\n\s*\S")


def split(segment: str, language: str) -> list[str]:
    """The sentences, with the white space between them, as [space, sentence, space, ..., space]."""
    if not _SEVERAL.search(segment):
        return []
    import sentencex

    # Codes are blanked, so that none is cut in two; those at a boundary go with the sentence before.
    text, cuts = placeholders.blanked(segment, codes_only=True), [0]
    opening = {found.end: found.start for found in placeholders.find(segment) if found.kind == "open"}
    for sentence in sentencex.segment(languages.parse(language).language, text):
        start = text.find(sentence.strip(), cuts[-1] + 1) if sentence.strip() else -1
        if start > 0 and text[cuts[-1] : start].strip():
            while start in opening:
                start = opening[start]
            cuts.append(start)
    parts = [""]
    for start, end in zip(cuts, [*cuts[1:], len(segment)], strict=True):
        before, sentence, after = segment[start:end].partition(segment[start:end].strip())
        parts[-1] += before
        parts += sentence, after
    return parts if len(cuts) > 1 else []


def rejoined(parts: Sequence[str], sentences: Sequence[str]) -> str:
    """The parts that `split` gave, with other sentences in place of theirs."""
    return parts[0] + "".join(
        sentence + space for sentence, space in zip(sentences, parts[2::2], strict=True)
    )
