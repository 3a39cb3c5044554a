"""What can go wrong."""

from __future__ import annotations

from typing import Any

from .types import ErrorKind


class Error(Exception):
    """Any failure of the client."""


class ConnectError(Error):
    """No server listens at the path."""


class VersionError(Error):
    """The server's wire is of another major version."""


class ClosedError(Error):
    """The connection was closed before this call, which was not sent."""


class RemoteError(Error):
    """The call failed, and the connection can be used again."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(code, message, data)
        self.code = code
        self.message = message
        #: From this version's server, a `types.ErrorData`.
        self.data = data

    def __str__(self) -> str:
        return self.message

    @property
    def kind(self) -> ErrorKind | None:
        """None for a code that this package does not know."""
        return next((kind for kind in ErrorKind if kind == self.code), None)

    @property
    def hint(self) -> str | None:
        """The next step."""
        return self.data.get("hint") if isinstance(self.data, dict) else None


class Fault(Error):
    """The connection is closed now. The call may or may not have been carried out."""


class IoFault(Fault):
    """The socket failed, or the time ran out."""


class Truncated(Fault):
    """The connection ended before a whole reply."""


class NotUtf8(Fault):
    """The reply is not UTF-8."""


class NotJson(Fault):
    """The reply is no JSON object."""


class NotJsonRpc(Fault):
    """The reply is not JSON-RPC 2.0."""


class NotOneOutcome(Fault):
    """The reply has both a result and an error, or neither."""


class ForeignId(Fault):
    """The reply is to another request."""


class Rejected(Fault):
    """An error with no id, as from a server that is busy, or for a request that is too long."""

    def __init__(self, error: RemoteError) -> None:
        super().__init__(error)
        self.error = error
