"""Every feature through each interface: a small job, ten times the segments, then ten times the units too.

Commands and Python calls are timed as whole processes, and requests against a running server, whose peak is
the highest so far. The model is `TMEND_BENCH_MODEL`, or else t5-small, fine-tuned once for a few seconds.
"""

import csv
import json
import os
import random
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from urllib.parse import quote
from xml.sax.saxutils import escape

import javaproperties
import openpyxl
from common import SCRATCH, TMEND, Run, lines, main, run, table, timed
from server import serving
from speed import write_catalog

CORPUS, UNITS, SEGMENTS = "software.en-de", 5000, 200
MODEL = Path(os.environ.get("TMEND_BENCH_MODEL") or SCRATCH / "features-model").resolve()
MEMORY_FORMATS = ("tmx", "xlf", "po", "tsv", "csv", "xlsx")
DOCUMENT_FORMATS = ("txt", "xlf", "po", "tsv", "csv", "xlsx")
APP_FILES = {"json": ("en.json", "de.json"), "properties": ("app.properties", "app_de.properties")}
LANGUAGES = ("de", "de_AT", "de_CH", "de_LU")  # of the locale tree
HEADER = [
    "Feature",
    "Small, s",
    "More segments, times",
    "More units, times",
    "Large, s",
    "Small, MB",
    "Large, MB",
]

Timings = Iterator[tuple[str, Run]]

PRELUDE = """
import sys, tmend
from pathlib import Path
def texts(name): return Path(name).read_text("utf-8").splitlines()
def pipeline(*folders):
    memory = tmend.Memory("tmx.tmend")
    return tmend.Pipeline([memory], models=[tmend.load_model(each, memory.pair) for each in folders])
"""
CALLS = {
    "import": "tmend.import_files('tmx.tmend', ['memory.tmx'])",
    "export": """
from tmend.formats.exporting import export_units
from tmend.memory.store import Store
store = Store(Path("tmx.tmend"))
export_units(store.units(), store.pair, Path("out.tmx"))""",
    "learn": "pipeline().prepare()",
    "match": "pipeline().match(texts('all.txt'))",
    "translate": "pipeline().translate(texts('all.txt'))",
    "translate ICU messages": "pipeline().translate(texts('messages.txt'))",
    "translate with two memories": """
memories = tmend.Memory("tmx.tmend"), tmend.open_memory("memory.po", "en", "de")
tmend.Pipeline(memories).translate(texts("all.txt"))""",
    "translate a tenth, steered": """
memory = tmend.Memory("tmx.tmend")
engine = tmend.open_engine("google-t5/t5-small", memory)
tmend.Pipeline([memory], engine=engine).translate(texts("tenth.txt"))""",
    "translate a tenth with a model": "pipeline(sys.argv[1]).translate(texts('tenth.txt'))",
    "augment": """
from tmend.neural.augment import Plan, Recipe, augment
augment(tmend.Memory("tmx.tmend"), Path("augmented"), Plan(Recipe(1)), {})""",
    "evaluate": """
from tmend.evaluation.comparison import compare
compare([tmend.Unit(*line.split("\\t")) for line in texts("test.tsv")], pipeline())""",
}


def command(scale: float) -> None:
    _compare("The command", _commands, scale)


def python(scale: float) -> None:
    _compare("Python", _calls, scale)


def http(scale: float) -> None:
    _compare("HTTP", _requests, scale)


def _commands() -> Timings:
    for kind in MEMORY_FORMATS:
        pair = "--from", "en", "--to", "de"
        yield f"import {kind}", run(TMEND, "import", f"memory.{kind}", "--memory", f"{kind}.tmend", *pair)
    tmend = lambda *words: run(TMEND, *words, "--memory", "tmx.tmend")  # noqa: E731
    for kind in "tmx", "tsv", "csv":
        yield f"export {kind}", tmend("export", "-o", f"out.{kind}")
    yield "learn, at the first translate", tmend("translate", "tenth.txt")
    yield "match", tmend("match", "all.txt", "--json")
    for kind in DOCUMENT_FORMATS:
        yield f"translate {kind}", tmend("translate", f"all.{kind}")
    yield "translate ICU messages", tmend("translate", "messages.txt")
    yield "translate with two memories", tmend("translate", "all.txt", "--memory", "po.tmend")
    yield "translate with an engine", tmend("translate", "all.txt", "--mt", "command:cat")
    yield "translate a tenth with a model", tmend("translate", "tenth.txt", "--model", _model())
    yield "translate a tenth, steered", tmend("translate", "tenth.txt", "--mt", "google-t5/t5-small")
    yield "analyse", tmend("analyse", "all.po")
    yield f"update {len(LANGUAGES)} catalogs", run(TMEND, "update", "locale")
    for kind in APP_FILES:
        yield f"update {kind}", run(TMEND, "update", kind)
    yield "concordance", tmend("concordance", "file")
    yield "conflicts", tmend("conflicts")
    yield "replace", run(TMEND, "replace", "Datei", "Dokument", "--apply", "--memory", "tsv.tmend")
    yield "augment", tmend("augment", "-o", "augmented")
    yield "evaluate", tmend("evaluate", "test.tsv")


def _calls() -> Timings:
    for name, code in CALLS.items():
        yield name, run(sys.executable, "-c", PRELUDE + code, _model())


def _requests() -> Timings:
    run(TMEND, "import", "memory.tmx", "--memory", "tmx.tmend")
    pairs = [line.split("\t") for line in Path("test.tsv").read_text("utf-8").splitlines()]
    sources = [source for source, _ in pairs]
    batches, tenth = [sources[at : at + 1000] for at in range(0, len(sources), 1000)], sources[::10]
    with serving(Path("tmx.tmend")) as client:
        post, get = partial(client.build_request, "POST"), partial(client.build_request, "GET")
        opus, libre = {"srcLangCode": "en", "trgLangCode": "de"}, {"source": "en", "target": "de"}
        requests = {
            "match, in batches": [post("/api/match", json={"segments": batch}) for batch in batches],
            "translate, in batches": [post("/api/translate", json={"segments": batch}) for batch in batches],
            "ICU messages": [
                post(
                    "/api/translate", json={"segments": Path("messages.txt").read_text("utf-8").splitlines()}
                )
            ],
            "LibreTranslate, in batches": [
                post("/libretranslate/translate", json={"q": batch, **libre}) for batch in batches
            ],
            "workbench, open XLIFF": [
                post(
                    "/workbench/document/segments", files={"file": ("all.xlf", Path("all.xlf").read_bytes())}
                )
            ],
            "tmserver, a tenth singly": [get(f"/tmserver/en/de/unit/{quote(one, safe='')}") for one in tenth],
            "OPUS-CAT, a tenth singly": [
                get("/mtrestservice/translatejson", params={"input": one, **opus}) for one in tenth
            ],
            "APy, a tenth singly": [
                get("/apy/translate", params={"q": one, "langpair": "en|de"}) for one in tenth
            ],
            "concordance, a tenth singly": [
                get("/api/concordance", params={"q": one.split()[0][:200]}) for one in tenth
            ],
            "add a tenth singly": [
                post("/api/units", json={"source": a, "target": b}) for a, b in pairs[::10]
            ],
        }
        for name, each in requests.items():
            seconds, _ = timed(list, (client.send(request).raise_for_status() for request in each))
            yield name, Run(seconds, _server_megabytes())


def _server_megabytes() -> float:
    """The server is this process's only child."""
    child = Path(f"/proc/self/task/{os.getpid()}/children").read_text().strip()
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child}/status").read_text())[1]) * 1024 / 1e6


def _model() -> Path:
    if not (MODEL / "tmend.json").exists():
        run(TMEND, "train", "-m", "tmx.tmend", "-o", MODEL, "--base", "google-t5/t5-small", "--minutes", 0.1)
    return MODEL


def _compare(title: str, timings: Callable[[], Timings], scale: float) -> None:
    units = [
        line.split("\t") for line in lines(f"{CORPUS}.memory.tsv.xz") if line.replace("\t", "").isprintable()
    ]
    random.Random(0).shuffle(units)
    test = [line.split("\t") for line in lines(f"{CORPUS}.test.tsv")]

    def measure(of_units: float, of_segments: float) -> dict[str, Run]:
        with tempfile.TemporaryDirectory(dir=SCRATCH) as folder, chdir(folder):
            _write_inputs(units[: round(UNITS * of_units)], test[: round(SEGMENTS * of_segments)])
            return dict(timings())

    jobs = measure(scale, scale), measure(scale, 10 * scale), measure(10 * scale, 10 * scale)

    def row(name: str) -> list[object]:
        small, middle, large = (job[name] for job in jobs)
        growth = middle.seconds / small.seconds, large.seconds / middle.seconds
        return [name, small.seconds, *growth, large.seconds, small.megabytes, large.megabytes]

    table(
        f"{title}, from {UNITS * scale:,.0f} units and {SEGMENTS * scale:,.0f} segments",
        HEADER,
        map(row, jobs[0]),
    )


def _write_inputs(units: list[list[str]], test: list[list[str]]) -> None:
    _write(Path("test.tsv"), test)
    for kind in MEMORY_FORMATS:
        _write(Path(f"memory.{kind}"), units)
    for kind in DOCUMENT_FORMATS:
        _write(Path(f"all.{kind}"), [[source, ""] for source, _ in test])
        _write(Path(f"tenth.{kind}"), [[source, ""] for source, _ in test[::10]])
    plain = [source for source, _ in test[::10] if not set("{}'#") & set(source)]
    _write(
        Path("messages.txt"), [[f"{{n, plural, one {{# {each}}} other {{# {each}}}}}", ""] for each in plain]
    )
    known = dict(units)
    for language in LANGUAGES:
        Path("locale").mkdir(exist_ok=True)
        write_catalog(
            Path("locale") / f"{language}.po", (dict.fromkeys(dict(test), "") | known).items(), language
        )
    for kind, names in APP_FILES.items():
        Path(kind).mkdir()
        for name, texts in zip(names, ([*known, *dict(test)], known.values()), strict=True):
            strings = {f"key{number}": text for number, text in enumerate(texts)}
            (Path(kind) / name).write_text(
                json.dumps(strings, indent=1) if kind == "json" else javaproperties.dumps(strings)
            )


def _write(path: Path, pairs: list[list[str]]) -> None:
    escaped = [(escape(source), escape(target)) for source, target in pairs]
    match path.suffix:
        case ".txt":
            path.write_text("".join(f"{source}\n" for source, _ in pairs), "utf-8")
        case ".tsv":
            path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
        case ".csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("en", "de"), *pairs])
        case ".xlsx":
            book = openpyxl.Workbook()
            for row in ("en", "de"), *pairs:
                book.active.append([cell.lstrip("=") for cell in row])
            book.save(path)
        case ".po":
            write_catalog(path, pairs)
        case ".tmx":
            unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>\n'
            body = "".join(unit.format(*pair) for pair in escaped)
            path.write_text(f'<tmx version="1.4"><header srclang="en"/><body>\n{body}</body></tmx>', "utf-8")
        case ".xlf":
            unit = '<trans-unit id="{}"><source>{}</source><target>{}</target></trans-unit>\n'
            body = "".join(unit.format(number, *pair) for number, pair in enumerate(escaped))
            head = '<xliff version="1.2"><file source-language="en" target-language="de"><body>'
            path.write_text(f"{head}\n{body}</body></file></xliff>", "utf-8")


if __name__ == "__main__":
    main(__doc__, command, python, http)
