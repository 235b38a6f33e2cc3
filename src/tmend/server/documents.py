"""The documents that are open in workbenches.

The browser keeps each file and all work on it. The server only saves itself from parsing a file for every
request, so it may forget one at any time, and the page then sends it again.
"""

import re
import secrets
import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from fastapi import HTTPException

from tmend.base.errors import TmendError
from tmend.formats.documents import Document, open_uploads
from tmend.formats.inputs import Input
from tmend.formats.labels import document_languages, label_in_path
from tmend.server.limits import DOCUMENT_BYTES
from tmend.server.service import Services
from tmend.text.languages import Pair, same_language

_MOST_DOCUMENTS = 8
_MEMORIES = (".tmx", ".tbx", ".mo", ".gmo", ".tmend")
_COMMAND_LINE_ADVICE = re.compile(r"; [^;]*(?<![\w-])--[a-z][^;]*$")


class Upload(NamedTuple):
    name: str
    data: bytes


class _Kept(NamedTuple):
    document: Document
    size: int


class OpenDocuments:
    """The documents that were used last, in memory only, each under an id that nobody can guess."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, _Kept] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, document: Document, size: int) -> str:
        id = secrets.token_urlsafe()
        with self._lock:
            self._kept[id] = _Kept(document, size)
            while (
                len(self._kept) > _MOST_DOCUMENTS
                or sum(one.size for one in self._kept.values()) > DOCUMENT_BYTES
            ):
                self._kept.popitem(last=False)
        return id

    def get(self, id: str) -> Document:
        with self._lock:
            if id not in self._kept:
                raise HTTPException(410, "the server no longer has this document; send it again")
            self._kept.move_to_end(id)
            return self._kept[id].document


def read_uploads(
    uploads: Sequence[Upload], services: Services, source: str | None, target: str | None, again: bool
) -> tuple[Pair, str, Document]:
    """The document's pair, the name for its download, and the document.

    The languages that the file names win over those chosen in the page. A file that is sent `again` keeps
    its pair, served or not, so that work on it can always be downloaded. Errors are worded for someone who
    has no command line.
    """
    for name, data in uploads:
        if Input.of(name, data).suffix in _MEMORIES:
            raise HTTPException(
                422,
                f"{name} is a memory or glossary, not a document to translate."
                " The person who runs this server can add it to the memory",
            )
    try:
        pair = (
            Pair(source, target) if again and source and target else _pair(uploads, services, source, target)
        )
        document = open_uploads([Input.of(*upload) for upload in uploads], pair)
        name = getattr(document, "name", uploads[0].name)  # an app's two files know which is the target
        return pair, name if len(uploads) > 1 else _name_in(pair, name), document
    except TmendError as error:
        raise HTTPException(422, _COMMAND_LINE_ADVICE.sub("", str(error))) from error


def _pair(uploads: Sequence[Upload], services: Services, source: str | None, target: str | None) -> Pair:
    labels = [each for name, data in uploads for each in document_languages(name, data)]
    found = (services.collection.find(*each) for each in labels if each[1])
    return next(filter(None, found), None) or services.pair(source, target)


def _name_in(pair: Pair, name: str) -> str:
    """`manual.xlf` becomes `manual.de.xlf`, `app.pot` `app.de.po`, and `en.json` `de.json`. `de.po` stays."""
    path = PurePath(name or "document")
    if Input.of(name, b"").compression:
        path = path.with_suffix("")
    suffix = ".po" if path.suffix == ".pot" else path.suffix
    if not (label := label_in_path(path.name)):
        return f"{path.stem}.{pair.target}{suffix}"
    stem = path.stem if same_language(label, pair.target) else path.stem.removesuffix(label) + pair.target
    return stem + suffix
