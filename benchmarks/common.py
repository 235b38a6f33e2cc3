"""What the benchmarks share: the corpora, stored memories, timing and tables.

`TMEND_DATA` names the data folder. `TMEND_BENCH` names a folder that keeps memories between runs.
"""

import argparse
import lzma
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

CORPORA = Path(os.environ.get("TMEND_DATA", "../shared")) / "corpora"
SCRATCH = Path(os.environ.get("TMEND_BENCH") or Path(tempfile.gettempdir()) / f"tmend-bench-{os.getuid()}")
SCRATCH.mkdir(mode=0o700, parents=True, exist_ok=True)
CORES = len(os.sched_getaffinity(0))
TMEND = str(Path(sys.executable).with_name("tmend"))

# On Linux a child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)
sys.exit(code)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float


def run(*command: object) -> Run:
    """The wall time and peak resident memory of a whole process. Its output is thrown away."""
    words = [str(word) for word in command]
    done = subprocess.run([sys.executable, "-c", _MEASURE, *words], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
    return Run(*map(float, done.stdout.split()))


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """The wall time of one call, and its result."""
    began = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - began, result


def lines(name: str) -> list[str]:
    """The lines of a corpus file, such as `law.en-fr.test.tsv`."""
    opener = lzma.open if name.endswith(".xz") else open
    with opener(CORPORA / name, "rt", encoding="utf-8", newline="\n") as file:
        return [line.removesuffix("\n") for line in file]


def sources(name: str) -> list[str]:
    return [line.partition("\t")[0] for line in lines(name)]


def write_lines(name: str, texts: Iterable[str]) -> Path:
    """Write a file in the scratch folder."""
    with (SCRATCH / name).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{text}\n" for text in texts)
    return SCRATCH / name


def import_command(table: Path, memory: Path) -> list[object]:
    """The command that imports a table named like `law.en-fr.memory.tsv`."""
    source, target = table.name.split(".")[1].split("-")
    return [TMEND, "import", table, "--memory", memory, "--from", source, "--to", target]


def stored(corpus: str, rows: Iterable[str] | None = None) -> Path:
    """The stored memory of a corpus such as `law.en-fr`, or of the given rows. Imported only once."""
    memory = SCRATCH / f"{corpus}.tm"
    whole = SCRATCH / f"{corpus}.imported"
    if not (whole.exists() and memory.exists()):
        table = write_lines(f"{corpus}.tsv", rows) if rows else CORPORA / f"{corpus}.memory.tsv.xz"
        run(*import_command(table, memory))
        whole.touch()
    return memory


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}"
    return str(value)


def main(description: str, *parts: Callable[[float], None]) -> None:
    """Run the parts named on the command line, or all. Each takes the factor given by `--scale`."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(named)} (default: all)")
    parser.add_argument("--scale", type=float, default=1, help="shrink the inputs, for a quick check")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(named):
        parser.error(f"no part named {', '.join(unknown)}")
    print(f"On {CORES} cores, at scale {options.scale:g}.")
    for name in options.parts or named:
        named[name](options.scale)
