"""The text of an Android string resource, as the build tools read it.

Tags such as `<b>` stay in the text. `<xliff:g>` only marks what must not be translated, so it is read
through, and put back when a translation is written.
"""

import re
from collections.abc import Iterator

from tmend.formats.apps.model import paired_surrogates, utf16_escapes
from tmend.formats.apps.xml_tree import Element, Tree

_PROTECTED = "xliff:g"
_SPECIAL = re.compile(r'\\u[0-9a-fA-F]{4}|\\.?|"|[ \t\r\n]+|[^\\" \t\r\n]+', re.DOTALL)
_LETTERS = {"n": "\n", "t": "\t"}
_ESCAPED = re.compile(r"""[\\"'\n\t]|^[@?]|^ | \Z|(?<= ) |[^\S ]|[\0-\x1f\ufffe\uffff]""")
_CDATA = "<![CDATA["


def text_of(tree: Tree, element: Element) -> str:
    """Outside double quotes, a run of white space is one space, and there is none at either end."""
    texts: list[str] = []
    quoted = space_due = False
    for run, is_tag in _runs(tree, element):
        for token in [run] if is_tag else _SPECIAL.findall(run):
            if token == '"':
                quoted = not quoted
            elif token[0] in " \t\r\n" and not quoted:
                space_due = bool(texts)
            else:
                texts += " " * space_due, _unescaped(token) if token[0] == "\\" else token
                space_due = False
    return paired_surrogates("".join(texts)).replace("\0", "")


def _runs(tree: Tree, element: Element) -> Iterator[tuple[str, bool]]:
    """The runs of text and the tags inside an element, and which of the two each is."""
    run = ""
    for part in element.content:
        if isinstance(part, str):
            run += part
            continue
        yield run, False
        run = ""
        tags = [] if part.name == _PROTECTED else [tree.start_tag(part), tree.text[part.inner_end : part.end]]
        yield from ((tag, True) for tag in tags[:1])
        yield from _runs(tree, part)
        yield from ((tag, True) for tag in tags[1:] if tag)
    yield run, False


def _unescaped(token: str) -> str:
    return chr(int(token[2:], 16)) if len(token) > 2 else _LETTERS.get(token[1:], token[1:])


def is_reference(tree: Tree, element: Element) -> bool:
    """Whether the value only names another resource, as `@string/name` does."""
    return bool(
        re.match(r"\s*(?:@[\w*.:+]+/|@null|@empty|\?\w)", tree.text[element.inner_start : element.inner_end])
    )


def protected(tree: Tree, element: Element) -> dict[str, str]:
    """The texts that `<xliff:g>` marks in a source, each with its start tag."""
    inner = (each for each in _descendants(element) if each.name == _PROTECTED)
    return {text: tree.start_tag(each) for each in inner if (text := text_of(tree, each))}


def _descendants(element: Element) -> Iterator[Element]:
    for child in element.children():
        yield child
        yield from _descendants(child)


def markup_of(text: str, tree: Tree, source: Element, target: Tree) -> str:
    """A translation, with its tags spelled as its source spells them: as elements, as CDATA or escaped."""
    names = {each.name for each in _descendants(source)} - {_PROTECTED}
    in_cdata = _CDATA in tree.text[source.inner_start : source.inner_end] and not source.children()
    if in_cdata and "]]>" not in text and target.holds_any_character:
        return f"{_CDATA}{_escaped(text)}]]>"
    marked = protected(tree, source) if "xmlns:xliff" in target.root.attributes else {}
    patterns = [rf"</?{re.escape(name)}(?:\s[^<>]*)?/?>" for name in names]
    patterns += map(re.escape, sorted(marked, key=len, reverse=True))
    stretches = re.split(f"({'|'.join(patterns)})", text) if patterns else [text]
    markups = []
    for number, stretch in enumerate(stretches):
        # A space beside a tag is at no end of the string, and needs no escape.
        before, after = "x" * any(stretches[:number]), "x" * any(stretches[number + 1 :])
        plain = _escaped(before + stretch + after).removeprefix(before).removesuffix(after)
        plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace("]]>", "]]&gt;")
        if stretch in marked:
            markups.append(f"{marked[stretch]}{plain}</{_PROTECTED}>")
        else:
            markups.append(stretch if number % 2 else plain)
    return "".join(markups)


def _escaped(text: str) -> str:
    letters = {character: letter for letter, character in _LETTERS.items()} | {c: c for c in "\\\"'@?"}
    return _ESCAPED.sub(
        lambda found: f"\\{letters[found[0]]}" if found[0] in letters else utf16_escapes(found[0]), text
    )
