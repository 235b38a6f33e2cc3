import pytest

from tmend.base.errors import TmendError
from tmend.pipeline.engines import _kind_of, open_engine


@pytest.mark.parametrize(
    ("spec", "kind"),
    [
        ("phrases", "phrases"),
        ("opus", "model"),
        ("Helsinki-NLP/opus-mt-en-de", "model"),
        ("folder", "model"),
        ("folder/script", "command"),
        ("./missing", "command"),
        ("apertium eng-spa", "command"),
        ("moses -f model/moses.ini", "command"),
        ("http://localhost:5000", "libretranslate"),
        ("http://v2.mt.example/api/v1/translate", "libretranslate"),
        ("http://v2-mt:5000", "libretranslate"),
        ("http://localhost:11434/v1#llama3", "openai"),
        ("https://mt.example/v1beta/openai/", "openai"),
    ],
)
def test_the_kind_shows_in_the_spelling(spec, kind, tmp_path, monkeypatch):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/script").touch()
    monkeypatch.chdir(tmp_path)
    assert _kind_of(spec) == kind


@pytest.mark.parametrize("spec", ["tr a-z A-Z", "command: tr a-z A-Z"])
def test_a_command_may_name_its_kind(spec, make_memory):
    assert open_engine(spec, make_memory([("a", "b")])).translate(["word"]) == ["WORD"]


@pytest.mark.parametrize("spec", ["", "command:", "phrazes", "ftp://127.0.0.1/", "openai:gpt", "http://[::1"])
def test_what_is_no_engine_is_refused(spec, make_memory):
    with pytest.raises(TmendError, match="--mt"):
        open_engine(spec, make_memory([("a", "b")]))


def test_so_is_a_time_out_that_is_no_time(make_memory, monkeypatch):
    monkeypatch.setenv("TMEND_MT_TIMEOUT", "soon")
    with pytest.raises(TmendError, match="TMEND_MT_TIMEOUT"):
        open_engine("cat", make_memory([("a", "b")]))
