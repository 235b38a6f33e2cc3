"""Which module of this package handles a file. A module is loaded only when a file needs it."""

import re
from importlib import import_module
from types import ModuleType

from tmend.formats.apps.layouts import format_of
from tmend.formats.encodings import is_wide
from tmend.formats.inputs import NOT_TEXT, Input

# Each has `read(file, sides)` for memories, and `Document(file, pair)` if it can be translated.
MODULES = {
    ".tmx": "tmx",
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"), "xliff"),
    **dict.fromkeys((".po", ".pot", ".mo", ".gmo"), "po"),
    **dict.fromkeys((".tsv", ".tab", ".csv", ".xlsx"), "tables"),
}
_BY_CONTENT = {
    "tmx": re.compile(rb"\s*(?=<).*?<tmx[\s>]", re.DOTALL),
    "xliff": re.compile(rb"\s*(?=<).*?<xliff[\s>]", re.DOTALL),
    "po": re.compile(rb'(?:\s*+#[^\n]*+)*+\s*msg(?:id|ctxt) ".*?\nmsgstr', re.DOTALL),
    "wordfast": re.compile(rb"%[^\t\n]*\t%[^\t\n]*\t%"),
}

_CONVERT = "convert it to XLIFF with Okapi's `tikal -x` or a CAT tool, and translate that"
_ADVICE = {
    ".xls .xlsm .xlsb .ods .numbers": "save it as xlsx or CSV",
    ".tmend .sdltm .tmw .mtm": "export it as TMX from the tool that made it",
    ".tbx": "it is a glossary, so give it as --glossary",
    ".md .markdown .mdx .rst .adoc .asciidoc .tex .pod .texi": "convert it with po4a, and translate the PO",
    ".yaml .yml": "convert it to PO with the Translate Toolkit's `yaml2po`, and translate that",
    ".stringsdict .storyboard .xib .plist": "migrate it to a string catalog in Xcode, or export it as XLIFF",
    ".ftl .toml .ini .php .rc .js .jsx .mjs .ts .tsx .vue .py .json5 .jsonl .ipynb": (
        "extract its strings to PO or XLIFF with the Translate Toolkit or your framework, and translate that"
    ),
    ".doc .docx .dotx .odt .odp .ppt .pptx .rtf .pdf .epub .idml .mif .html .htm .xhtml .svg .dita .ditamap"
    " .resx .resw .xaml .dtd .srt .vtt .ass .ttx .txml .sdlppx": _CONVERT,
}
_UNREAD = {suffix: advice for suffixes, advice in _ADVICE.items() for suffix in suffixes.split()}
_STRUCTURED = re.compile(
    rb"\s*(?:<\?(?:xml|php)\s|<!doctype\s|<html[\s>]|%PDF-|\{\\rtf|PK\x03\x04|WEBVTT\b"
    rb"|\[?\s*\{\s*\"[^\"\n]*\"\s*:|---\r?\n[\w-]+:\s|1\r?\n\d\d:\d\d:\d\d[,.]\d+ -->)",
    re.IGNORECASE,
)
"""The start of XML, HTML, PDF, RTF, a zip archive, JSON, YAML or subtitles."""
_CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x19]")
_HEAD_BYTES = 4000


def module_for(file: Input) -> ModuleType | None:
    """By extension, or by how the file starts if that is not a known one. None stands for plain text.

    A structured file that tmend cannot read is refused, since taking its lines for segments would wreck it.
    """
    if module := format_of(file):
        return module
    if file.suffix in _UNREAD:
        raise file.error(f"tmend does not read this format; {_UNREAD[file.suffix]}")
    name = MODULES.get(file.suffix) or _by_content(file)
    return import_module(f"tmend.formats.{name}") if name else None


def _by_content(file: Input) -> str | None:
    with file.quiet().open() as stream:
        raw = stream.read(_HEAD_BYTES)
    head = raw.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if name := next((name for name, start in _BY_CONTENT.items() if start.match(head)), None):
        return name
    if file.suffix == ".xml" or _STRUCTURED.match(head):
        raise file.error(
            f"is a structured file, not lines of text, and tmend does not read it so; {_CONVERT}"
        )
    if not is_wide(raw) and 50 * len(_CONTROLS.findall(head)) > len(head):
        raise file.error(NOT_TEXT)
    return None
