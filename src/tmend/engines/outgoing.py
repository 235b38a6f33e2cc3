"""A source on its way to an engine, and the translation on its way back."""

import re
from collections.abc import Callable

from tmend.text import accelerators, placeholders
from tmend.text.masking import Mask

_SNAKE_CASE = re.compile(r"[a-z]{2,}_[a-z]{2,}")  # more often a name than a word with a mark


class Outgoing:
    """`text` is the source as words: masked, with no accelerator mark and no white space around it."""

    def __init__(self, source: str, masking: Callable[[str], Mask] = Mask) -> None:
        self.source = source
        found = accelerators.find(source)
        self._accelerator = found if found and not _SNAKE_CASE.fullmatch(found.word) else None
        self.mask = masking(self._unmarked(source).strip())
        self.text = self.mask.text

    @property
    def has_letters(self) -> bool:
        return any(map(str.isalpha, placeholders.blanked(self.source)))

    def hide(self, target: str) -> str:
        """A translation of the source, as the engine would write it."""
        return self.mask.hide(self._unmarked(target).strip())

    def restore(self, answer: str) -> str | None:
        """The answer with all that was taken from the source. None if it is empty or lost a placeholder."""
        target = self.mask.restore(answer.strip()) if answer.strip() else None
        if not target:
            return None
        if self._accelerator and (edit := accelerators.edit_for(target, self.source)):
            start, end, mark = edit
            target = target[:start] + mark + target[end:]
        return self.padded(target)

    def padded(self, text: str) -> str:
        """The text with the white space that is around the source."""
        return self.source.replace(self.source.strip(), text, 1)

    def _unmarked(self, text: str) -> str:
        found = self._accelerator and accelerators.find(text)
        if not found:
            return text
        if text[found.at - 1 : found.at + 3] == f"({found.word})":  # as in 開く(&O)
            return text[: found.at - 1] + text[found.at + 3 :]
        return text[: found.at] + text[found.at + 1 :]
