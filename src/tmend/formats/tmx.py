"""TMX 1.1 to 1.4b, streamed in; TMX 1.4b out."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache, lru_cache, partial
from html import escape
from itertools import islice
from operator import itemgetter

import orjson

from tmend.base.errors import TmendError
from tmend.formats import dates, parsing
from tmend.formats.inline import twins
from tmend.formats.inputs import Input, plural_form
from tmend.formats.parsing import ILLEGAL, XML, Element, name
from tmend.formats.sides import EMPTY, FOREIGN, Sides, language
from tmend.formats.spool import Spool
from tmend.text import codes
from tmend.text.codes import Code
from tmend.text.languages import Pair, same_language
from tmend.text.units import Unit

_LANG = f"{XML}lang"
_SAMPLE_UNITS = 1000
_KEPT_LABELS = 1000
_SCAN_BYTES = 1 << 20
_DECLARED = re.compile(rb"""srclang\s*=\s*["']([!#-&(-~]{1,40})["']""")
_VARIANT = re.compile(rb"""tuv(?<=[<:]tuv)[^<>]{0,1000}?[\s:]lang\s*=\s*["']([!#-&(-~]{1,40})["']""")
_OWN = _CONTEXT, _FORM, _ORIGIN, _WRAPPED, _VERBATIM = (
    "x-context",
    "x-tmend-form",
    "x-tmend-origin",
    "x-tmend-wrapped-codes",
    "x-tmend-verbatim",
)
_KEPT_ATTRIBUTES = {
    "tuid",
    "usagecount",
    "lastusagedate",
    "creationid",
    "creationtool",
    "creationtoolversion",
}
_TMX_CODE = re.compile(r"</hi>|<(?:bpt|ept|ph|it|ut|hi)[ />]")
_HOLD_TEXT = {"seg", "hi", "sub"}
_ATTRIBUTES = {
    "bpt": {"i", "x", "type"},
    "ept": {"i"},
    "it": {"pos", "x", "type"},
    "ph": {"x", "assoc", "type"},
    "hi": {"x", "type"},
    "ut": {"x"},
    "sub": {"datatype", "type"},
}
"""The elements that TMX 1.4 has inside a segment, and the attributes that each may have."""

_Labels = tuple[str | None, ...]
_Picks = list[tuple[int, list[tuple[int, int]]]]
"""For the number of each wanted pair, the places of a unit's source and targets among its languages."""


def read(file: Input, sides: Sides) -> Iterator[Unit | str]:
    if not (sides.source and sides.target):
        _settle(file.quiet(), sides)
    if replay := file.memo.get((sides.source, sides.target)):
        return replay()
    pick = lru_cache(_KEPT_LABELS)(lambda labels: [(0, sides.pick(file, labels))])
    return map(itemgetter(1), _units(file, pick))


def _units(file: Input, pick: Callable[[_Labels], _Picks]) -> Iterator[tuple[int, Unit | str]]:
    """This loop sets the speed of a large import, so it asks lxml for as little as it can."""
    origin = file.origin
    for tu in parsing.stream(file, "tmx", "body"):
        variants, labels, notes = [], [], []
        for child in tu[:]:
            if len(child):
                values = child.values()
                variants.append(child)
                labels.append(values[0] if len(values) == 1 else _label(child))
            else:
                notes.append(child)
        for pair, picked in pick(tuple(labels)):
            if not picked:
                yield pair, FOREIGN if len(labels) > 1 else EMPTY
            for one, other in picked:
                source, target, around = variants[one], variants[other], notes
                details = tu.items() + target.items() if len(target.values()) > 1 else tu.items()
                if len(source) + len(target) == 2:
                    source, target = source[0], target[0]
                else:
                    inside = *source, *target
                    around = notes + [element for element in inside if name(element) != "seg"]
                    source, target = source.find("{*}seg"), target.find("{*}seg")
                if source is None or target is None or source.tag[-3:] != "seg" or target.tag[-3:] != "seg":
                    yield pair, EMPTY
                elif details or around:
                    yield pair, _unit(file, origin, source, target, dict(details), around)
                else:
                    yield pair, Unit(*twins(file, source, target), "", None, origin)


@contextmanager
def read_ahead(file: Input, pairs: Sequence[Pair]) -> Iterator[None]:
    """Parse a multilingual file once. Inside the block, `read` gives these pairs from a temporary file."""
    pickers = [_picker(file, pair) for pair in pairs]
    pick = lru_cache(_KEPT_LABELS)(lambda labels: [(n, picker(labels)) for n, picker in enumerate(pickers)])
    with closing(Spool()) as spool:
        for number, unit in _units(file, pick):
            spool.add(number, unit)
        file.memo.update({pair: partial(spool.units, number) for number, pair in enumerate(pairs)})
        try:
            yield
        finally:
            for pair in pairs:
                del file.memo[pair]


def _picker(file: Input, pair: Pair) -> Callable[[_Labels], list[tuple[int, int]]]:
    """`Sides.pick`, which weighs every two languages, on only those that concern the pair."""
    pick = cache(partial(Sides(*pair).pick, file))

    @cache
    def concerns(label: str | None) -> bool:
        tag = language(label)
        return tag is not None and any(same_language(tag, side) for side in pair)

    def picked(labels: _Labels) -> list[tuple[int, int]]:
        places = [place for place, label in enumerate(labels) if concerns(label)]
        return [(places[one], places[other]) for one, other in pick(tuple(labels[n] for n in places))]

    return picked


def labels_in(file: Input) -> tuple[str | None, Counter[str]]:
    """The source language that a file declares, and how often it has each label. This parses nothing."""
    declared, labels, rest = None, Counter[bytes](), b""
    with file.open() as stream:
        while block := stream.read(_SCAN_BYTES):
            # Without its NULs, the markup of UTF-16 is that of UTF-8.
            whole, _, rest = (rest + block.replace(b"\0", b"")).rpartition(b">")
            rest = rest[-_SCAN_BYTES:]
            declared = declared or (None if labels else _DECLARED.search(whole))
            labels.update(_VARIANT.findall(whole))
    return declared and declared[1].decode(), Counter({key.decode(): n for key, n in labels.items()})


def _label(tuv: Element) -> str | None:
    return tuv.get(_LANG) or tuv.get("lang")


def _settle(file: Input, sides: Sides) -> None:
    declared = None
    labels: list[str | None] = []
    for tu in islice(parsing.stream(file, "tmx", "body"), _SAMPLE_UNITS):
        declared = (
            declared or tu.xpath("string(../../*[local-name() = 'header']/@srclang)") or tu.get("srclang")
        )
        labels += map(_label, tu.iterchildren("{*}tuv"))
    sides.settle(file, dict.fromkeys(labels), declared)


def _unit(
    file: Input, origin: str, source: Element, target: Element, details: dict[str, str], notes: list[Element]
) -> Unit:
    created = dates.seconds(details.pop("creationdate", None))
    changed = dates.seconds(details.pop("changedate", None))
    author = details.pop("changeid", "") or details.get("creationid", "")
    properties, own = [], {}
    for key, value in details.items():
        if key in _KEPT_ATTRIBUTES and (value != author or key != "creationid"):
            properties.append((f"@{key}", value))
    for note in notes:
        if (key := note.get("type", "note")) in _OWN:
            own[key] = note.text or ""
        elif note.tag[-3:] != "tuv":
            properties.append((key, note.text or ""))
    one, other = twins(file, source, target, _WRAPPED in own)
    context, form = own.get(_CONTEXT, ""), plural_form(own[_FORM]) if _FORM in own else None
    if _VERBATIM in own:
        one, other, context = _verbatim(own[_VERBATIM], [one, other, context])
    origin, changed = own.get(_ORIGIN, origin), created if changed is None else changed
    return Unit(one, other, context, form, origin, created, changed, author, tuple(properties))


def _verbatim(listed: str, texts: list[str]) -> list[str]:
    """The texts with the characters that XML forbids put back, unless they were edited since the export."""
    with suppress(ValueError, TypeError):
        originals = list(orjson.loads(listed))
        if [ILLEGAL.sub(" ", text) for text in originals] == texts:
            return originals
    return texts


def write(units: Iterable[Unit], pair: Pair, changes: Counter[str]) -> Iterator[str]:
    from importlib.metadata import version

    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'<header creationtool="tmend" creationtoolversion="{version("tmend")}" segtype="sentence"'
        f' o-tmf="tmend" adminlang="en" srclang="{pair.source}" datatype="unknown"/>\n<body>\n'
    )
    for unit in units:
        text = _tu(unit, pair)
        changes.update(
            f"U+{ord(found):04X}, which XML forbids, became a space" for found in set(ILLEGAL.findall(text))
        )
        yield ILLEGAL.sub(" ", text)
    yield "</body>\n</tmx>\n"


def _tu(unit: Unit, pair: Pair) -> str:
    attributes = {
        "creationdate": dates.written(unit.created, "%Y%m%dT%H%M%SZ"),
        "changedate": dates.written(unit.changed, "%Y%m%dT%H%M%SZ"),
        "changeid": unit.author,
    }
    properties = [(_ORIGIN, unit.origin)]
    properties += [(_CONTEXT, unit.context)] if unit.context else []
    properties += [(_FORM, str(unit.form))] if unit.form is not None else []
    properties += [(_VERBATIM, json.dumps(unit[:3]))] if any(map(ILLEGAL.search, unit[:3])) else []
    for key, value in unit.properties:
        if key[:1] == "@" and key[1:] in _KEPT_ATTRIBUTES:
            attributes[key[1:]] = value
        else:
            properties.append((key, value))
    segments = _native(unit)
    if not segments:
        segments = [_wrapped(unit.source), _wrapped(unit.target)]
        properties.append((_WRAPPED, "yes"))
    lines = [
        "<tu" + "".join(f" {key}={_quoted(value)}" for key, value in attributes.items() if value) + ">",
        *(
            f"  <note>{_escape(value)}</note>"
            if key == "note"
            else f"  <prop type={_quoted(key)}>{_escape(value)}</prop>"
            for key, value in properties
        ),
        *(
            f'  <tuv xml:lang="{tag}"><seg>{text}</seg></tuv>'
            for tag, text in zip(pair, segments, strict=True)
        ),
    ]
    return "\n".join(lines) + "\n</tu>\n"


def _escape(text: str) -> str:
    return escape(text, quote=False).replace("\r", "&#13;")


def _quoted(text: str) -> str:
    return '"{}"'.format(_escape(text).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;"))


def _native(unit: Unit) -> list[str] | None:
    """Both sides with their codes as they are, if those are valid TMX and would be read back the same."""
    sides = [codes.parts(unit.source), codes.parts(unit.target)]
    found = [part for side in sides for part in side if isinstance(part, Code)]
    segments = [
        "".join(part.markup if isinstance(part, Code) else _escape(part) for part in side) for side in sides
    ]
    if not found:
        return segments
    if all(_TMX_CODE.match(code.markup) for code in found):
        file = Input.of("unit", "<tu><seg>{}</seg><seg>{}</seg></tu>".format(*segments).encode())
        with suppress(TmendError):
            tu = parsing.parse(file, file.read())
            if all(map(_is_valid, tu.xpath("seg//*"))) and twins(file, tu[0], tu[1]) == unit[:2]:
                return segments
    return None


def _is_valid(element: Element) -> bool:
    """Whether the DTD allows an element of a segment as it is. Tools write much that it does not."""
    tag, attributes = element.tag, element.attrib
    return (
        tag in _ATTRIBUTES
        and _ATTRIBUTES[tag].issuperset(attributes)
        and (tag == "sub") != (element.getparent().tag in _HOLD_TEXT)
        and ("i" in attributes or tag not in ("bpt", "ept"))
        and (attributes.get("pos") in ("begin", "end") or tag != "it")
    )


def _wrapped(segment: str) -> str:
    """Another format's codes, each as the content of the TMX element of its kind."""
    parts = codes.parts(segment)
    places = {(part.kind, part.id): place for place, part in enumerate(parts) if isinstance(part, Code)}

    def element(code: Code) -> str:
        id, content = _quoted(code.id), _escape(code.markup)
        if code.kind == "alone":
            return f"<ph x={id}>{content}</ph>"
        if places.get(("open", code.id), len(parts)) > places.get(("close", code.id), -1):
            return f'<it pos="{"begin" if code.kind == "open" else "end"}" x={id}>{content}</it>'
        return (
            f"<bpt i={id} x={id}>{content}</bpt>" if code.kind == "open" else f"<ept i={id}>{content}</ept>"
        )

    return "".join(element(part) if isinstance(part, Code) else _escape(part) for part in parts)
