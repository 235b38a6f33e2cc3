"""The command itself."""

import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx
import pytest

from tmend.memory.memory import Memory


def test_32_clients_then_a_kill(command, make_memory):
    memory = make_memory([("Open the file.", "Öffnen Sie die Datei.")])
    process, address = command("--memory", memory.path)
    acknowledged, enough, killed = [], threading.Event(), threading.Event()

    def work(name):
        for turn in count():
            unit = {"source": f"Client {name} has {turn} files", "target": f"Kunde {name} hat {turn} Dateien"}
            try:
                client.post("/api/units", json=unit).raise_for_status()
                acknowledged.append((unit["source"], unit["target"]))
                exact, close = client.post(
                    "/api/translate", json={"segments": [unit["source"], f"Client {name} has 9999 files"]}
                ).json()
            except httpx.TransportError:
                assert killed.is_set()
                return
            assert (exact["target"], bool(close["target"])) == (unit["target"], True)
            if len(acknowledged) >= 150:
                enough.set()

    with (
        httpx.Client(base_url=address, timeout=120, trust_env=False) as client,
        ThreadPoolExecutor(32) as pool,
    ):
        workers = [pool.submit(work, name) for name in range(32)]
        reached = enough.wait(120)
        killed.set()
        process.kill()
    assert [worker.result() for worker in workers] == [None] * 32 and reached
    assert set(acknowledged) <= {unit[:2] for unit in Memory(memory.path).store.units()}


def test_a_file_is_served_read_only_and_no_segment_is_logged(command, tmp_path):
    table = tmp_path / "units.tsv"
    table.write_text("Secret plan\tGeheimer Plan\n")
    process, address = command("--memory", table, "--from", "en", "--to", "de", "--token", "sesame")
    with httpx.Client(base_url=address.replace("TOKEN", "sesame"), trust_env=False, timeout=120) as client:
        assert client.get("/tmserver/en/de/unit/Secret plan").json()[0]["quality"] == 100
        assert (
            client.get("/apy/translate", params={"q": "字" * 7000, "langpair": "x"}).json()["responseStatus"]
            == 400
        )
        refused = client.post("/api/units", json={"source": "Secret", "target": "Geheim"})
    assert refused.status_code == 403 and "tmend import" in refused.json()["error"]
    process.send_signal(signal.SIGINT)
    said = process.stdout.read()
    assert "Secret" not in said and "Traceback" not in said


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_server_closes_its_memory_despite_a_stalled_client(command, make_memory, stop):
    with make_memory([]) as memory:
        path = memory.path
    process, address = command("--memory", path)
    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
        assert client.post("/api/translate", json={"segments": ["Yes"]}).json()[0]["target"] is None
        with socket.create_connection(("127.0.0.1", client.base_url.port)) as stalled:
            stalled.sendall(b"POST /api/units HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
            client.post("/api/units", json={"source": "Yes", "target": "Ja"}).raise_for_status()
            process.send_signal(stop)
            assert process.wait(60) == 0
    assert "Traceback" not in process.stdout.read()
    assert not path.with_name(f"{path.name}-wal").exists() and len(Memory(path)) == 1


def test_ratings_cannot_go_into_an_input(tmend, tmp_path):
    outputs = tmp_path / "outputs.jsonl"
    outputs.write_text('{"source": "a", "outputs": {"b": "c"}}')
    result = tmend("serve", "--memory", tmp_path / "absent.tm", "--outputs", outputs, "--ratings", outputs)
    assert result.code == 1 and "is one of the inputs" in result.err


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--token", "a/b"], "letters, digits"),
        (["--ratings", "ratings.jsonl"], "--outputs"),
    ],
)
def test_refused_options(tmend, tmp_path, options, says):
    result = tmend("serve", "--memory", tmp_path / "absent.tm", *options)
    assert result.code == 1 and says in result.err


def test_a_port_in_use(tmend, make_memory):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = tmend(
            "serve", "--memory", make_memory([("Yes", "Ja")]).path, "--port", str(taken.getsockname()[1])
        )
    assert result.code == 1 and "cannot listen" in result.err
