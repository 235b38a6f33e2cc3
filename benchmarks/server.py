"""How long one segment takes over HTTP on the law memory, whatever else the server is doing."""

import re
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import httpx
from common import SCRATCH, TMEND, lines, main, sources, stored, table, timed

from tmend import Memory, Pipeline, Unit

SECONDS = 8
REBUILT_SHARE = 0.025  # past the share of changed units at which the index is rebuilt


@contextmanager
def serving(memory: Path) -> Iterator[httpx.Client]:
    command = [TMEND, "serve", "--memory", memory, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))
            with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
                yield client
        finally:
            process.kill()


def latency(scale: float) -> None:
    rows = lines("law.en-fr.memory.tsv.xz")
    rows = rows[: round(len(rows) * scale)]
    original = stored("law.en-fr") if scale == 1 else stored(f"law-{len(rows)}.en-fr", rows)
    segments, document = cycle(sources("law.en-fr.test.tsv")), sources("law.en-fr.new.tsv")[:1000]
    fresh = cycle(line.split("\t") for line in lines("law.en-fr.dev.tsv"))

    def translate(batch: list[str]) -> None:
        client.post("/api/translate", json={"segments": batch}).raise_for_status()

    def add() -> None:
        source, target = next(fresh)
        client.post("/api/units", json={"source": source, "target": target}).raise_for_status()
        time.sleep(0.1)

    def measure(name: str, beside: Callable[[], None], until: Callable[[], bool] = lambda: True) -> list:
        def keep_busy() -> None:
            while not done.is_set():
                beside()

        done, times, began = threading.Event(), [], time.monotonic()
        with ThreadPoolExecutor() as pool:
            busy = pool.submit(keep_busy)
            try:
                while len(times) < 20 or time.monotonic() - began < SECONDS * scale or not until():
                    times.append(1000 * timed(translate, [next(segments)])[0])
                    time.sleep(0.01)
            finally:
                done.set()
            busy.result()
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        return [name, len(times), statistics.median(times), p95, max(times)]

    def situations() -> Iterator[list]:
        yield measure("idle", lambda: time.sleep(0.1))
        yield measure("ten units a second are added", add)
        yield measure("a long document is translated", lambda: translate(document))
        index = memory.with_name(f"{memory.name}.cache") / "index"
        built = index.stat().st_mtime_ns
        again = rows[: max(round(len(rows) * REBUILT_SHARE), 1100)]
        Memory(memory).add_units("more", (Unit(*row.split("\t"), "again") for row in again))
        yield measure(
            "the index is rebuilt", lambda: time.sleep(0.1), lambda: index.stat().st_mtime_ns > built
        )

    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        Pipeline([Memory(original)]).prepare()
        memory = Path(shutil.copy(original, folder))
        shutil.copytree(f"{original}.cache", f"{memory}.cache")
        with serving(memory) as client:
            header = ["While", "Requests", "Median ms", "p95 ms", "Slowest ms"]
            table(f"One segment over HTTP, {len(rows):,} units", header, situations())


if __name__ == "__main__":
    main(__doc__, latency)
