"""One request, and the reply that has to be its own."""

from __future__ import annotations

import contextlib
import json
import os
import socket
import threading
from collections.abc import Mapping
from typing import Any

from . import errors
from .methods import Methods
from .types import WIRE_MAJOR


class Client(Methods):
    """One connection, with one call at a time. Calls on several connections run side by side."""

    def __init__(self, stream: socket.socket) -> None:
        """Use `connect`, which also makes the handshake."""
        self._stream = stream
        self._lines = stream.makefile("rb")
        self._turn = threading.Lock()
        self._last_id = 0

    @classmethod
    def connect(cls, path: str | os.PathLike[str], *, timeout: float | None = None) -> Client:
        """Connects to a server that is running, and refuses one of another major version.

        `timeout` is the longest wait for the server in any call, in seconds.
        """
        client = cls(socket.socket(socket.AF_UNIX))
        try:
            client._open(os.fspath(path), timeout)
        except BaseException:
            client.close()
            raise
        return client

    def _open(self, path: str, timeout: float | None) -> None:
        self._stream.settimeout(timeout)
        try:
            self._stream.connect(path)
        except OSError as cause:
            message = f"cannot connect to `{path}`: {cause}; is `jackstay serve` running?"
            raise errors.ConnectError(message) from cause
        # Another major version may have changed the rest of this result.
        handshake = self.call("version", {})
        wire = handshake.get("wire") if isinstance(handshake, dict) else None
        if not isinstance(wire, str) or wire.partition(".")[0] != str(WIRE_MAJOR):
            raise errors.VersionError(
                f"the server's wire is `{wire}`, not {WIRE_MAJOR}.x; use the client of its release"
            )

    def call(self, method: str, params: Mapping[str, object]) -> Any:
        """Any method by its name, such as one that is newer than this package."""
        # An older server takes the call as long as it is sent no param that it lacks.
        given = {name: it for name, it in params.items() if it is not None and it is not False}
        with self._turn:
            if self._lines.closed:
                raise errors.ClosedError("this connection is closed; connect again")
            self._last_id += 1
            request = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": given}
            line = json.dumps(request, allow_nan=False, default=os.fspath).encode() + b"\n"
            try:
                return _read_reply(self._exchange(line), self._last_id)
            except errors.RemoteError:
                raise
            # After Ctrl-C too, since the reply would still come.
            except BaseException:
                self.close()
                raise

    def _exchange(self, request: bytes) -> bytes:
        try:
            # A server that has closed the connection may have said why.
            with contextlib.suppress(BrokenPipeError):
                self._stream.sendall(request)
            return self._lines.readline()
        except OSError as cause:
            raise errors.IoFault(f"the socket failed: {cause}") from cause

    def close(self) -> None:
        """The server interrupts a test run or a replay that this connection started."""
        # This wakes a thread that waits for its reply.
        with contextlib.suppress(OSError):
            self._stream.shutdown(socket.SHUT_RDWR)
        self._lines.close()
        self._stream.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _read_reply(line: bytes, expected: int) -> Any:
    reply = _decode(line)
    if reply.get("jsonrpc") != "2.0":
        raise errors.NotJsonRpc("the reply is not JSON-RPC 2.0")
    if ("result" in reply) == ("error" in reply):
        raise errors.NotOneOutcome("the reply has both a result and an error, or neither")
    error = _remote_error(reply["error"]) if "error" in reply else None
    found = reply.get("id")
    if found is None and error:
        raise errors.Rejected(error)
    # True and 1.0 are equal to 1.
    if type(found) is not int or found != expected:
        raise errors.ForeignId(f"the reply's id is {found!r}, not {expected}")
    if error:
        raise error
    return reply["result"]


def _decode(line: bytes) -> dict[str, Any]:
    if not line.endswith(b"\n"):
        raise errors.Truncated("the connection ended before a whole reply")
    try:
        reply = json.loads(line.decode())
    except UnicodeDecodeError as cause:
        raise errors.NotUtf8("the reply is not UTF-8") from cause
    except (ValueError, RecursionError) as cause:
        raise errors.NotJson(f"the reply is no JSON object: {cause}") from cause
    if not isinstance(reply, dict):
        raise errors.NotJson("the reply is no JSON object")
    return reply


def _remote_error(error: Any) -> errors.RemoteError:
    fields = error if isinstance(error, dict) else {}
    code, message = fields.get("code"), fields.get("message")
    if type(code) is not int or not isinstance(message, str):
        raise errors.NotJsonRpc("the reply's error is not that of JSON-RPC 2.0")
    return errors.RemoteError(code, message, fields.get("data"))
