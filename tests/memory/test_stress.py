"""A real server and other commands on one memory. Only the command line and HTTP are used."""

import random
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import httpx
import pytest

TMEND = sys.executable, "-m", "tmend"
WORDS = ["open", "close", "save", "print", "file", "folder", "page", "list", "the", "new", "old", "this"]
CLIENTS = 4
PAST_A_REBUILD = 1100

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def run(*words, stdin=""):
    done = subprocess.run([*TMEND, *words, "--memory", "m"], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def stored(path):
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return set(db.execute("SELECT source, target FROM units"))


def sentence(chance, label):
    words = " ".join(chance.choices(WORDS, k=5))
    return f"{words} {label}", f"{words.upper()} {label}"


def import_units(folder, name, units):
    (folder / name).write_text("".join(f"{source}\t{target}\n" for source, target in units))
    run("import", name, "--from", "en", "--to", "de")


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    import_units(tmp_path, "first.tsv", [("Open the file", "Datei öffnen")])
    process = subprocess.Popen(
        [*TMEND, "serve", "--memory", "m", "--port", "0"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),  # a shell may ignore it
    )
    try:
        address = next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))
        with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
            yield process, client
    finally:
        process.kill()
        process.wait()
        process.stderr.close()


def confirm(client, unit):
    client.post("/api/units", json={"source": unit[0], "target": unit[1]}).raise_for_status()


def test_a_command_beside_the_server_costs_it_no_confirmation(server, tmp_path):
    process, client = server
    units = [(f"Sentence {number}", f"Satz {number}") for number in range(15)]
    for unit in units[:5]:
        confirm(client, unit)
    run("info")
    for unit in units[5:]:
        confirm(client, unit)
    process.send_signal(signal.SIGINT)
    process.wait()
    assert not (tmp_path / "m-wal").exists()
    assert stored(shutil.copy("m", "copy")) >= set(units)


@pytest.mark.parametrize(
    "stop",
    [
        signal.SIGINT,
        pytest.param(signal.SIGTERM, marks=pytest.mark.slow),
        pytest.param(signal.SIGKILL, marks=pytest.mark.slow),
    ],
    ids=lambda stop: stop.name,
)
def test_every_acknowledged_unit_is_kept(server, tmp_path, stop):
    process, client = server
    index = tmp_path / "m.cache" / "index"
    first_index = index.stat().st_size
    acknowledged, stopping = [], threading.Event()

    def write(number):
        chance = random.Random(number)
        for turn in count():
            unit = sentence(chance, f"{number}x{turn}")
            try:
                confirm(client, unit)
                acknowledged.append(unit)
                if turn % 40 == 0:  # searching is what sets off a rebuild
                    client.post("/api/translate", json={"segments": [f"{unit[0]} too"]}).raise_for_status()
            except httpx.TransportError:
                assert stopping.is_set()
                return
            if len(acknowledged) > PAST_A_REBUILD:
                time.sleep(0.05)  # leave the processor to the rebuild and the commands

    with ThreadPoolExecutor(CLIENTS) as pool:
        writers = [pool.submit(write, number) for number in range(CLIENTS)]
        try:
            run("info")
            run("export", "-o", "out.tmx")
            deadline = time.monotonic() + 600
            while index.stat().st_size == first_index and not any(writer.done() for writer in writers):
                assert time.monotonic() < deadline, "the server never rebuilt its index"
                time.sleep(0.1)
            imported = [sentence(random.Random(number), f"i{number}") for number in range(50)]
            import_units(tmp_path, "more.tsv", imported)
            run("translate", "-", stdin="Open the new file\n")
            run("export", "-o", "out.tmx")
        finally:
            stopping.set()
            process.send_signal(stop)
            process.wait()
    kept = stored("m" if stop == signal.SIGKILL else shutil.copy("m", "copy"))
    lost = {*acknowledged, *imported} - kept
    assert not lost, f"lost {len(lost)} of {len(acknowledged) + len(imported)}"
    assert [writer.result() for writer in writers] == [None] * CLIENTS
    assert len(acknowledged) > 1000
