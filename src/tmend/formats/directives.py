"""What `msgfmt --check` asks of a translation under each of gettext's format flags.

A format string is reduced to its arguments: `%2$d: %1$s` has the integer 2 and the string 1. A translation
must be a valid string with the same arguments. Where a language's types are not tabled here, an argument's
type is its directive as it is spelled, which is stricter than gettext but never laxer.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from string import Formatter
from typing import Literal, NamedTuple

from lxml import etree


class Argument(NamedTuple):
    key: int | str
    """Its position from 1, or its name."""
    type: str = ""
    written: str = ""


class Invalid(Exception):
    """The text is not a format string of its language. The message says why."""


Arguments = Callable[[str], Iterator[Argument]]


@dataclass(frozen=True)
class _Printf:
    """A dialect of printf. Its pattern has the groups `position`, `name`, `options` and `type`."""

    pattern: str
    types: dict[str, str] = field(default_factory=dict)
    """Each conversion's type. If there is no table, any conversion is taken, and options count too."""
    literals: tuple[str, ...] = ("%%",)
    allows_gaps: bool = True
    signs: tuple[str, ...] = ()
    """Directives that take no argument, and that a translation must have all the same."""

    def __call__(self, text: str) -> Iterator[Argument]:
        styles, positions, count = set(), set(), 0
        for found in re.finditer(f"%%|%(?:{self.pattern})|%", text):
            if found[0] in self.literals:
                continue
            if found[0] in self.signs:
                yield Argument(found[0], written=found[0])
                continue
            parts = defaultdict(str, {name: value for name, value in found.groupdict().items() if value})
            if found[0] == "%" or (self.types and parts["type"][-1] not in self.types):
                raise Invalid(f"{text[found.start() :][:4]!r} is no directive; a percent sign is written %%")
            kind = self._type(parts) if parts["type"] else found[0]
            stars = [(position, "*") for position in re.findall(r"\*(?:(\d+)\$)?", parts["options"])]
            for position, its_type in *stars, (parts["position"], kind):
                count += 1
                named = parts["name"] and its_type != "*"
                styles.add("named" if named else "numbered" if position else "plain")
                positions.add(int(position or count))
                yield Argument(parts["name"] if named else int(position or count), its_type, found[0])
        if len(styles) > 1:
            raise Invalid(f"it mixes {' and '.join(sorted(styles))} directives")
        if not self.allows_gaps and positions != set(range(1, len(positions) + 1)):
            raise Invalid("it skips an argument's number")

    def _type(self, parts: dict[str, str]) -> str:
        if not self.types:
            return parts["options"] + parts["type"]
        return parts["type"][:-1] + self.types[parts["type"][-1]]


def _types(*groups: str) -> dict[str, str]:
    """Conversions that take the same type of argument stand in one group."""
    return {letter: group[0] for group in groups for letter in group}


_POSITION = r"(?:(?P<position>[1-9]\d*)\$)?"
_STAR = r"\*(?:[1-9]\d*\$)?"
_C = (
    rf"{_POSITION}(?P<options>[-+ #0'I]*(?:{_STAR}|\d+)?(?:\.(?:{_STAR}|\d*))?)"
    r"(?P<type><PRI[diouxX](?:(?:LEAST|FAST)?(?:8|16|32|64)|MAX|PTR)>|[hlLqjzZt]*.)"
)
_C_TYPES = _types("di", "uoxX", "feEFgGaA", "c", "C", "s", "S", "p", "n", ">")
_PYTHON = r"(?:\((?P<name>[^()]*)\))?(?P<options>[-+ #0]*(?:\*|\d+)?(?:\.(?:\*|\d*))?[hlL]?)(?P<type>.)"
_JAVASCRIPT = rf"{_POSITION}(?P<options>[-+ 0I]*\d*(?:\.\d*)?)(?P<type>.)"
_PHP = rf"{_POSITION}(?P<options>(?:[- 0]|'.)*\d*(?:\.\d+)?l?)(?P<type>.)"
_RUBY = rf"\{{[^{{}}]*\}}|(?:<(?P<name>[^<>]*)>|{_POSITION})(?P<options>[^A-Za-z%<]*)(?P<type>[A-Za-z])"


def _loose(sizes: str = "", position: str = _POSITION, options: str = "[^A-Za-z%]*") -> str:
    """The pattern of a dialect whose directives end with a letter, but for those that give a size."""
    return f"{position}(?P<options>{options})(?P<type>{sizes}[A-Za-z])"


def _named(pattern: str, text: str) -> Iterator[Argument]:
    """Directives that are known by their spelling, in any order. A group called `literal` is not one."""
    for found in re.finditer(pattern, text, re.DOTALL):
        if found.lastgroup != "literal":
            yield Argument(found[0], written=found[0])


def _in_order(pattern: str, text: str) -> Iterator[Argument]:
    """Directives that must stay as they are, in their order."""
    for position, argument in enumerate(_named(pattern, text), 1):
        yield Argument(position, argument.written, argument.written)


def _braces(text: str) -> Iterator[Argument]:
    """`str.format`, by Python's own parser."""
    try:
        fields = [(name, spec, how) for _, name, spec, how in Formatter().parse(text) if name is not None]
    except ValueError as error:
        raise Invalid("a brace stands alone; it is written {{ or }}") from error
    automatic = [not name for name, _, _ in fields if not name or name.isdecimal()]
    if len(set(automatic)) > 1:
        raise Invalid("it mixes {} with numbered fields")
    count = 0
    for name, spec, how in fields:
        rest = (f"!{how}" if how else "") + (f":{spec}" if spec else "")
        yield Argument(f"{name or count}{rest}", written=f"{{{name}{rest}}}")
        count += not name


def _message_format(text: str) -> Iterator[Argument]:
    """Java's `MessageFormat`, in which apostrophes quote braces."""
    unquoted = re.sub(r"'[^']*'?", "", text)
    return _named(r"\{(?:[^{}]|\{[^{}]*\})*\}|[{}]", unquoted)


def _kuit(text: str) -> Iterator[Argument]:
    """KDE's markup is XML, in which any entity and a lone ampersand may stand."""
    try:
        etree.fromstring(f"<message>{re.sub('&(?!#)', '&amp;', text)}</message>")
    except (etree.XMLSyntaxError, ValueError) as error:
        raise Invalid("its markup is not well-formed") from error
    return _named(_KDE, text)


class _Language(NamedTuple):
    arguments: Arguments
    omits: Literal["any", "last", "none"] = "last"
    """Which of its numbered arguments a rare plural form may leave out. Named ones always may be."""


_ANY_DIRECTIVE = r"%[^A-Za-z%]*.?|\{[^{}]*\}|[{}]"
_KDE = r"%[1-9]\d*"
_GCC = _loose(r"[qlwzt+#]*", options=r"[+#]*(?:\.(?:\*(?:\d+\$)?|\d+))?")
_LISP = r"~(?:[-+\d,#vV:@]|'.)*.?"
_LANGUAGES = {
    "c": _Language(_Printf(_C, _C_TYPES, ("%%", "%m"), allows_gaps=False)),
    "objc": _Language(_Printf(_C, _C_TYPES | _types("@"), ("%%", "%m"), allows_gaps=False)),
    "python": _Language(_Printf(_PYTHON, _types("sr", "diuoxX", "feEgG", "c")), "none"),
    "javascript": _Language(_Printf(_JAVASCRIPT, _types("s", "dboxX", "f", "c", "j"))),
    "php": _Language(_Printf(_PHP, _types("s", "dbuoxX", "fe", "c")), "any"),
    "java-printf": _Language(_Printf(_loose("[tT]?"), literals=("%%", "%n"))),
    "ruby": _Language(_Printf(_RUBY), "none"),
    "lua": _Language(_Printf(_loose(position="")), "none"),
    "perl": _Language(_Printf(_loose("v?[hlLqV]*"))),
    "tcl": _Language(_Printf(_loose("[hl]?"))),
    "boost": _Language(_Printf(rf"[1-9]\d*%|\|[^|]*\||{_loose('[hlL]*(?!n)')}")),
    "object-pascal": _Language(_Printf(_loose(position=""))),
    "gcc-internal": _Language(_Printf(f"[<>']|{_GCC}", literals=("%%", "%<", "%>", "%'"), signs=("%m",))),
    "gfc-internal": _Language(_Printf(_loose("l?"), allows_gaps=False, signs=("%C",))),
    "go": _Language(_Printf(_loose(position=r"(?:\[(?P<position>[1-9]\d*)\])?"))),
    **dict.fromkeys(("awk", "elisp", "librep", "sh-printf", "d"), _Language(_Printf(_loose()))),
    **dict.fromkeys(("ocaml", "modula2"), _Language(_Printf(_loose("[lLn]?", position="")))),
    **dict.fromkeys(("python-brace", "rust", "c++"), _Language(_braces)),
    **dict.fromkeys(("lisp", "scheme"), _Language(partial(_in_order, _LISP), "none")),
    **dict.fromkeys(("smalltalk", "ycp"), _Language(partial(_named, r"(?P<literal>%%)|%.?"))),
    "java": _Language(_message_format),
    "csharp": _Language(partial(_named, r"(?P<literal>\{\{|\}\})|\{[^{}]*\}|[{}]")),
    "sh": _Language(partial(_named, r"\$(?:\{[^}]*\}|[A-Za-z_]\w*|.?)")),
    "perl-brace": _Language(partial(_named, r"\{[A-Za-z_][A-Za-z_0-9]*\}")),
    "qt": _Language(partial(_named, r"%L?\d\d?")),
    "qt-plural": _Language(partial(_named, r"%L?n")),
    "kde": _Language(partial(_named, _KDE)),
    "kde-kuit": _Language(_kuit),
}
_SHOW_ALL = ("qt", "gcc-internal", "gfc-internal")
"""In these, even a rare plural form must have all the directives that are known by their spelling."""


def format_flags(flags: Sequence[str]) -> list[str]:
    """The flags that say which language's format string a message is."""
    return [
        flag for flag in flags if flag.endswith("-format") and not flag.startswith(("no-", "impossible-"))
    ]


def format_fault(flag: str, source: str, target: str, may_omit: bool = False) -> str | None:
    """Why gettext would reject a translation under a flag such as `c-format`, or None.

    With `may_omit` it is a plural form that few numbers take, which need not show its number.
    """
    name = flag.removeprefix("possible-").removesuffix("-format")
    if not (language := _LANGUAGES.get(name)):
        return None
    try:
        wanted = list(language.arguments(source))
    except Invalid:  # gettext may know more of this language, so only the very same directives are safe
        same = re.findall(_ANY_DIRECTIVE, source) == re.findall(_ANY_DIRECTIVE, target)
        return None if same else f"as a {flag} string, it must have the source's directives, in their order"
    try:
        found = list(language.arguments(target))
    except Invalid as error:
        return f"it is not a valid {flag} string: {error}"
    ours, theirs = ({each[:2]: each for each in side} for side in (wanted, found))
    if name == "python-brace" and "{}" in target and "{}" not in source:
        return f"as a {flag} string, it has {{}} where the source numbers its fields"
    if extra := [each for key, each in theirs.items() if key not in ours]:
        return f"as a {flag} string, its {extra[0].written} does not fit the source's arguments"
    missing = [each for key, each in ours.items() if key not in theirs]
    if missing and not (may_omit and _may_be_omitted(name, missing, found)):
        return f"as a {flag} string, it lacks {missing[0].written}"
    return None


def _may_be_omitted(name: str, missing: list[Argument], found: list[Argument]) -> bool:
    positions = [each.key for each in missing if isinstance(each.key, int)]
    if name in _SHOW_ALL and len(positions) < len(missing):
        return False
    if name.startswith("kde"):  # one argument may go, if the numbers then have one gap at most
        highest = max((int(each.written[1:]) for each in found), default=0)
        return len(missing) == 1 and highest <= len(set(found)) + 1
    last_shown = max((each.key for each in found if isinstance(each.key, int)), default=0)
    omits = _LANGUAGES[name].omits
    return not positions or omits == "any" or (omits == "last" and min(positions) > last_shown)
