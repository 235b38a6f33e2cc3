import pytest

from tmend.formats.documents import open_document
from tmend.formats.reading import read_units
from tmend.text.languages import Pair
from tmend.text.proposals import Proposal


@pytest.fixture
def write(tmp_path):
    def write_file(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def pairs():
    """The sources and targets that some files hold."""
    return lambda paths, source="en", target="de": [unit[:2] for unit in read_units(paths, source, target)]


@pytest.fixture
def fill():
    """Render a document with `translate(query)` as each target: exact if `exact`, else an 80% repair."""

    def render(path, translate, target="de", exact=False):
        document = open_document(path, Pair("en", target))
        details = (
            {"origin": "exact", "score": 1.0, "review": False}
            if exact
            else {"origin": "repair", "score": 0.8}
        )
        proposals = [Proposal(query.source, translate(query), **details) for query in document.queries]
        assert document.render(proposals) == document.render(proposals)
        return document.render(proposals)

    return render
