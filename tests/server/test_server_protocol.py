"""Messages that no client library would send, and the ways in which a session ends."""

import json
import subprocess
import sys

import psutil
import pytest

SERVER = [sys.executable, "-m", "kernel_lsp", "server"]


def frame(message):
    body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def read(stream):
    length = int(stream.readline().split(b":")[1])
    while stream.readline().strip():
        pass
    return json.loads(stream.read(length))


@pytest.fixture
def server(tmp_path):
    with subprocess.Popen(SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tmp_path) as process:
        yield process
        process.kill()


def send(server, data):
    server.stdin.write(data)
    server.stdin.flush()


def outcome(server, data):
    send(server, data)
    response = read(server.stdout)
    return response["id"], response.get("error", {}).get("code")


INITIALIZE = frame({"id": 0, "method": "initialize", "params": {"capabilities": {}, "processId": None}})


def test_malformed_messages_get_errors_and_the_session_goes_on(server):
    assert outcome(server, frame({"id": 1, "method": "workspace/symbol", "params": {"query": ""}})) == (1, -32002)
    assert outcome(server, INITIALIZE) == (0, None)
    ignored = frame({"method": "textDocument/didOpen", "params": 3}) + frame({"method": "$/cancelRequest"})
    for data, expected in [
        (frame(b"{"), (None, -32700)),
        (frame(b"\xff\xff"), (None, -32700)),
        (frame(b"[" * 100_000), (None, -32700)),
        (b"Content-Length: many\r\n\r\n", (None, -32700)),
        (frame(b"[]"), (None, -32600)),
        (frame(b'{"id": 2, "method": "shutdown"}'), (2, -32600)),
        (frame({"id": [], "method": "shutdown"}), (None, -32600)),
        (frame({"id": 3, "method": 7}), (3, -32600)),
        (frame({"id": 4, "method": "no/such"}), (4, -32601)),
        (frame({"id": 5, "method": "textDocument/hover", "params": {"position": "here"}}), (5, -32602)),
        (frame({"id": 6, "method": "textDocument/hover"}), (6, -32602)),
        (INITIALIZE, (0, -32600)),
        (ignored + frame({"id": 7, "method": "workspace/symbol", "params": {"query": ""}}), (7, None)),
        (frame({"id": 8, "method": "shutdown"}), (8, None)),
        (frame({"id": 9, "method": "workspace/symbol", "params": {"query": ""}}), (9, -32600)),
    ]:
        assert outcome(server, data) == expected, data[:100]
    send(server, frame({"method": "exit"}))
    assert server.wait(60) == 0


@pytest.mark.parametrize("ending", ["exit", "end of input", "terminate"])
def test_an_end_without_shutdown_gives_status_1_and_leaves_no_worker(server, ending):
    assert outcome(server, INITIALIZE) == (0, None)
    (worker,) = psutil.Process(server.pid).children()
    {
        "exit": lambda: send(server, frame({"method": "exit"})),
        "end of input": server.stdin.close,
        "terminate": server.terminate,
    }[ending]()
    assert server.wait(60) == 1
    assert not worker.is_running()
