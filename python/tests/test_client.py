"""The client against a server that follows a script."""

import json
import socket
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from jackstay.client import Client, ErrorKind, RemoteError, errors


def reply(number, **outcome):
    return json.dumps({"jsonrpc": "2.0", "id": number, **outcome}).encode() + b"\n"


HANDSHAKE = reply(1, result={"wire": "1.7.0"})


def follow(listener, replies):
    """Answers each request with the next reply. Gives the requests once the client has closed."""
    requests = []
    with listener.accept()[0] as stream, stream.makefile("rb") as lines:
        stream.settimeout(10)
        for line in lines:
            requests.append(json.loads(line))
            answer = replies.pop(0)
            stream.sendall(answer or b"")
            if answer is not None and not answer.endswith(b"\n"):
                stream.shutdown(socket.SHUT_WR)
    return [(request["method"], request["params"]) for request in requests]


@pytest.fixture
def script():
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        path = Path(folder, "socket")
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(path))
            listener.listen()
            yield lambda *replies: (path, pool.submit(follow, listener, list(replies)))


@pytest.mark.parametrize("wire", ["2.0.0", "0.9.0", "10.0.0", "one", 1, None])
def test_the_handshake_is_first_and_another_major_version_is_refused(script, wire):
    path, requests = script(reply(1, result={"wire": wire}))
    with pytest.raises(errors.VersionError):
        Client.connect(path)
    assert requests.result() == [("version", {})]


def test_no_server_is_started(tmp_path):
    with pytest.raises(errors.ConnectError):
        Client.connect(tmp_path / "socket")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("fault", "line"),
    [
        (errors.IoFault, None),
        (errors.Truncated, b""),
        (errors.Truncated, reply(2, result="pong").rstrip()),
        (errors.NotUtf8, b'"\xff"\n'),
        (errors.NotJson, b"pong\n"),
        (errors.NotJson, b"[]\n"),
        (errors.NotJsonRpc, reply(2, result="pong", jsonrpc="1.0")),
        (errors.NotJsonRpc, reply(2, error={"code": "one", "message": ""})),
        (errors.NotOneOutcome, reply(2, result="pong", error=None)),
        (errors.NotOneOutcome, reply(2)),
        (errors.ForeignId, reply(1, result="pong")),
        (errors.ForeignId, reply(3, error={"code": 2, "message": ""})),
        (errors.ForeignId, reply("2", result="pong")),
        (errors.Rejected, reply(None, error={"code": -32000, "message": ""})),
    ],
)
def test_each_fault_has_its_type_and_closes_the_connection(script, fault, line):
    path, requests = script(HANDSHAKE, line)
    client = Client.connect(path, timeout=1 if line is None else None)
    with pytest.raises(fault):
        client.ping()
    with pytest.raises(errors.ClosedError):
        client.ping()
    assert requests.result() == [("version", {}), ("ping", {})]


def test_an_error_keeps_its_code_and_the_connection(script):
    stale = {"code": 4, "message": "changed", "data": {"hint": "read it again"}}
    newer = {"code": 77, "message": "new", "data": [1]}
    path, _ = script(HANDSHAKE, reply(2, error=stale), reply(3, error=newer), reply(4, result="x"))
    with Client.connect(path) as client:
        with pytest.raises(RemoteError, match="changed") as raised:
            client.ping()
        assert (raised.value.kind, raised.value.hint) == (ErrorKind.STALE, "read it again")
        with pytest.raises(RemoteError) as raised:
            client.ping()
        assert (raised.value.code, raised.value.kind, raised.value.data) == (77, None, [1])
        assert client.ping() == "x"


def test_only_given_params_are_sent_and_a_newer_result_comes_whole(script):
    newer = [{"kind": "dream", "more": 1}]
    path, requests = script(HANDSHAKE, reply(2, result=newer))
    with Client.connect(path) as client:
        assert client.log(limit=0, path=Path("src")) == newer
    assert requests.result()[1] == ("log", {"limit": 0, "path": "src"})
