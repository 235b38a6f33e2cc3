"""A LibreTranslate server."""

import re
from collections.abc import Callable, Sequence

from tmend.base.errors import TmendError
from tmend.engines.endpoint import Endpoint
from tmend.engines.gateway import Backend, Rejected, Reply
from tmend.text.languages import Pair, parse, same_language


class LibreTranslate(Backend):
    """It makes its answer to a lower-case text all lower case, nouns and names included.

    So such a text is sent with a capital, and `as_within` gives the answer the case that it would have
    within a sentence.
    """

    batch = 32

    def __init__(self, address: str, pair: Pair, timeout: float, as_within: Callable[[str], str]) -> None:
        self._endpoint = Endpoint(address, "/translate", "LIBRETRANSLATE_API_KEY", timeout)
        self.name = self._endpoint.name
        self._fields = {"source": _code(pair.source), "target": _code(pair.target), "format": "text"}
        self._as_within = as_within
        self.identity = ascii((str(self._endpoint.url), self._fields))
        if self._endpoint.key:
            self._fields["api_key"] = self._endpoint.key

    def ask(self, requests: Sequence[str]) -> Reply:
        sent = [_capitalised(request) if request.islower() else request for request in requests]
        match self._endpoint.post({"q": sent, **self._fields}):
            case {"translatedText": [*texts]} if all(isinstance(text, str) for text in texts):
                if len(texts) != len(requests):
                    raise Rejected(f"it sent {len(texts)} translations for {len(requests)} texts")
                lowered = (request.islower() and request[0].isalpha() for request in requests)
                return Reply(
                    [self._as_within(text) if low else text for text, low in zip(texts, lowered, strict=True)]
                )
        raise TmendError("its reply has no list of texts under translatedText")


def _capitalised(text: str) -> str:
    return re.sub(r"[^\W\d_]", lambda letter: letter[0].title(), text, count=1)


def _code(tag: str) -> str:
    """LibreTranslate names a language with no region or script, but for these two."""
    if parse(tag).language == "pt" and parse(tag).region == "BR":
        return "pt-BR"
    return "zh-Hant" if same_language(tag, "zh-Hant") else parse(tag).language
