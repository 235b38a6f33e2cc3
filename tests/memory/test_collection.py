import logging
import zipfile
from pathlib import Path

import pytest

from tmend import Memory, TmendError
from tmend.formats import parsing, spool, tmx
from tmend.formats.hints import reading_as
from tmend.memory.collection import MemoryCollection
from tmend.memory.importing import import_files
from tmend.memory.store import Store
from tmend.text.languages import Pair


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding)
    return name


def memory_file(name, *units, encoding="utf-8", srclang="en"):
    """Each unit is a list of languages, and says `Yes` in each, followed by the language."""
    variant = '<tuv xml:lang="{0}"><seg>Yes {0}</seg></tuv>'.format
    body = "".join(
        f'<tu tuid="{number}"><prop type="x-context">{number}</prop>'
        f"{''.join(map(variant, tags.split()))}</tu>\n"
        for number, tags in enumerate(units)
    )
    return write(name, f'<tmx version="1.4"><header srclang="{srclang}"/><body>{body}</body></tmx>', encoding)


def catalog(name, tag):
    return write(name, f'msgid ""\nmsgstr "Language: {tag}\\n"\n\nmsgid "Yes"\nmsgstr "Yes {tag}"\n')


def stored(name, target, source="en"):
    with Memory.create(name, source, target) as memory:
        memory.add("Yes", f"Stored {target}")
    return name


def targets(collection, source, target):
    memories = collection.memories(collection.resolve(source, target))
    return [unit.target for memory in memories for unit in memory.store.units()]


def listed(collection):
    return " ".join(f"{source}>{target}" for source, target in collection.pairs)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_multilingual_tmx_serves_any_two_of_its_languages(monkeypatch, encoding):
    monkeypatch.setattr(tmx, "_SCAN_BYTES", 50)
    collection = MemoryCollection([memory_file("a.tmx", "DE-01 EN-GB fr", "EN-GB pl", encoding=encoding)])
    assert listed(collection) == "en-GB>de en-GB>fr en-GB>pl"
    assert targets(collection, "en-US", "pl") == ["Yes pl"]
    assert targets(collection, None, "de-AT") == ["Yes DE-01"]
    assert targets(collection, "fr", "de") == ["Yes DE-01"]
    assert not collection.takes_confirmations(collection.pairs[0])
    with pytest.raises(TmendError, match=r"a\.tmx: has en-GB to de, fr, pl; choose the pair"):
        collection.resolve()
    with pytest.raises(TmendError, match="but nothing from en into sv"):
        collection.resolve("en", "sv")


def test_a_multilingual_tmx_is_parsed_once_for_many_pairs_and_then_not_at_all(monkeypatch):
    monkeypatch.setattr(spool, "_BATCH", 2)
    path = memory_file("a.tmx", "en de fr pt-BR", "en fr", "de en pt-PT", "en", "en de fr")
    reads = []
    for module, name in (parsing, "stream"), (tmx, "labels_in"):
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *given, real=real: reads.append(real.__name__) or real(*given)
        )
    for _ in range(2):
        collection = MemoryCollection([path])
        paths = collection.stored_paths(collection.pairs)
    assert reads == ["labels_in", "stream"]
    for pair, [together] in paths.items():
        import_files(pair.target, [path], *pair)
        assert list(Store(together).units()) == list(Store(Path(pair.target)).units())


def test_a_folder_serves_its_memories_catalogs_tables_and_archives(caplog):
    stored("all/web.tmend", "de"), stored("all/deep/other", "ja"), stored("all/.hidden/old", "sv")
    (
        catalog("all/de/app.po", "de"),
        catalog("all/fr/app.po", "fr"),
        write("all/app.pot", 'msgid "A"\nmsgstr ""'),
    )
    write("all/terms.csv", "en,fr,it\nYes,Table fr,Table it\n"), write("all/unnamed.csv", "Yes,Whatever\n")
    write("all/broken.xlf", "<xliff")
    with zipfile.ZipFile("all/more.zip", "w") as archive:
        archive.write(memory_file("b.tmx", "en nl"))
    with caplog.at_level(logging.WARNING):
        collection = MemoryCollection(["all"])
    assert listed(collection) == "en>ja en>de en>fr en>nl en>it"
    assert targets(collection, "en", "de") == ["Stored de", "Yes de"]
    assert targets(collection, "en", "fr") == ["Yes fr", "Table fr"]
    assert collection.paths_of(Pair("en", "de")) == [Path("all")] * 2
    assert targets(collection, "en", "nl") == ["Yes nl"]
    assert [collection.takes_confirmations(Pair("en", tag)) for tag in ("de", "fr")] == [True, False]
    assert [message.split(": ")[1].split(",")[0] for message in caplog.messages[:2]] == [
        "all/broken.xlf",
        "all/unnamed.csv",
    ]


@pytest.mark.parametrize(("source", "expected"), [(None, "en>de en>fr"), ("de", "de>en de>fr")])
def test_an_apps_folder_serves_each_of_its_languages(source, expected):
    for tag in "en", "de", "fr":
        write(f"app/locales/{tag}.json", f'{{"yes": "Yes {tag}"}}')
    write("app/package.json", '{"name": "app"}')
    collection = MemoryCollection(["app"], source)
    assert listed(collection) == expected
    assert targets(collection, None, "fr") == ["Yes fr"]
    assert targets(MemoryCollection(["app/locales/fr.json"], source), None, None) == ["Yes fr"]


def test_a_change_to_one_language_leaves_the_others_imported():
    catalog("all/de.po", "de"), catalog("all/fr.po", "fr")
    before = (collection := MemoryCollection(["all"])).stored_paths(collection.pairs)
    catalog("all/fr.po", "fr ")
    after = MemoryCollection(["all"]).stored_paths(collection.pairs)
    assert [before[pair] == after[pair] for pair in collection.pairs] == [True, False]


@pytest.mark.parametrize(
    ("held", "asked", "expected"),
    [
        ("zh-TW", "zh", "zh-TW"),
        ("sr-Latn de", "sr", "sr-Latn"),
        ("zh-TW zh-Hans", "zh", "zh-Hans"),
        ("zh-TW zh-HK", "zh", None),
        ("zh-TW", "zh-CN", None),
        ("sr-Latn", "sr-Cyrl", None),
        ("pt-BR pt-PT", "pt", None),
        ("pt-BR pt", "pt", "pt"),
        ("pt-PT pt", "pt_BR", "pt"),
        ("pt-PT", "pt-BR", None),
        ("de", "no tag", None),
    ],
)
def test_which_memory_answers_a_request(held, asked, expected):
    collection = MemoryCollection([stored(tag, tag) for tag in held.split()])
    assert collection.find("en", asked) == (expected and Pair("en", expected))
    assert collection.find(expected or "de", "en") is None


def test_the_locales_of_a_tree_stay_apart_but_a_region_joins_its_language():
    for tag in "pt", "pt_BR", "ca", "ca@valencia", "de", "en", "en_GB":
        catalog(f"all/{tag}/LC_MESSAGES/app.po", tag)
    memory_file("all/vendor.tmx", "en de-DE")
    collection = MemoryCollection(["all"])
    for tag in "pt", "pt_BR", "ca", "ca@valencia", "en_GB":
        assert targets(collection, "en", tag) == [f"Yes {tag}"]
    assert targets(collection, "en", "de") == ["Yes de", "Yes de-DE"]


def test_the_first_path_names_the_pair_for_the_rest():
    rest = (
        write("a.tsv", "Yes\tTable\n"),
        memory_file("b.tmx", "de en", srclang="de"),
        memory_file("c.tmx", "en fr de"),
    )
    collection = MemoryCollection([stored("m", "de"), *rest])
    assert targets(collection, None, None) == ["Stored de", "Table", "Yes de", "Yes de"]
    assert targets(collection, "en", "fr") == ["Yes fr"]
    with pytest.raises(TmendError, match="choose the pair"):
        MemoryCollection(["m", stored("n", "fr")]).resolve()
    with pytest.raises(TmendError, match=r"a\.tsv: names no language pair"):
        MemoryCollection(["c.tmx", "a.tsv"])


@pytest.mark.parametrize(
    ("name", "source", "target", "expected"),
    [
        ("de.po", None, None, "en>de"),
        ("de.po", "de", "en", "de>en"),
        ("de.po", "fr", None, "fr>de"),
        ("de.po", None, "de-AT", "en>de-AT"),
        ("a.tmx", None, "fr", "en>fr"),
        ("a.tmx", "fr", None, "fr>en fr>de"),
        ("stray.tmx", None, None, "en>de"),
        ("a.tsv", "en", "de", "en>de"),
        ("a.en-fr.tsv", None, None, "en>fr"),
        ("a.en-fr.tsv", "fr", "en", "fr>en"),
        ("a.en-fr.tsv", "en", "de", "en>de"),
        ("m", "en-US", "de-AT", "en>de"),
    ],
)
def test_from_and_to_narrow_name_and_turn_round(name, source, target, expected):
    catalog("de.po", "de"), memory_file("a.tmx", "en de fr"), stored("m", "de")
    memory_file("stray.tmx", *["en de"] * 200, "en fr")
    write("a.tsv", "Yes\tJa\n"), write("a.en-fr.tsv", "Yes\tOui\n")
    collection = MemoryCollection([name], source, target)
    assert listed(collection) == expected
    assert all(len(collection.memories(pair)[0]) for pair in collection.pairs)


@pytest.mark.parametrize(
    ("paths", "target", "message"),
    [
        (["m"], "fr", "m: is a memory for en to de, not into fr"),
        (["absent"], None, "no such memory"),
        (["a.tsv"], None, "names no language pair"),
        (["all"], "sv", "all: has en to de, fr, but nothing into sv"),
        (["empty"], None, "holds no file"),
    ],
)
def test_nothing_to_serve(paths, target, message):
    stored("m", "de"), write("a.tsv", "Yes\tJa\n"), catalog("all/de.po", "de"), catalog("all/fr.po", "fr")
    Path("empty").mkdir()
    with pytest.raises(TmendError, match=message):
        MemoryCollection(paths, None, target)


def test_reading_options_hold_for_a_later_import():
    with reading_as(columns="2,1"):
        collection = MemoryCollection([write("a.tsv", "Ja\tYes\n")], "en", "de")
    assert targets(collection, "en", "de") == ["Ja"]


def test_memories_are_kept_until_closed():
    collection = MemoryCollection([stored("m", "de")])
    [pair] = collection.pairs
    [memory] = collection.memories(pair)
    assert collection.memories(pair) == [memory]
    collection.close()
    assert not Path("m-wal").exists() and collection.memories(pair) != [memory]


def test_match_takes_the_documents_pair_and_a_penalty(tmend):
    stored("all/de", "de"), stored("all/fr", "fr"), catalog("fr.po", "fr")
    document = write("new.po", 'msgid ""\nmsgstr "Language: fr\\n"\n\nmsgid "Yes"\nmsgstr ""\n')
    shown = tmend("match", document, "-m", "all", "-m", "fr.po", "--penalty", "all=0.1").out
    assert shown.split() == ["Yes", "100%", "Yes", "Yes", "fr", "90%", "Yes", "Stored", "fr"]
