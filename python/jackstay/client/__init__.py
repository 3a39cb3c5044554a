"""A typed client for the socket of `jackstay serve`.

    with Client.connect("/tmp/app.sock") as client:
        for use in client.uses(name="Cart.total")["uses"]:
            print(use["path"], use["line"], use["user"])

Results are the server's JSON as it came, and `types` describes them.

Each call is sent once. The client starts no server, and has no cache, reconnect or retry, since
some methods write.
"""

from . import errors, types
from .connection import Client
from .errors import Error, Fault, RemoteError
from .types import WIRE_MAJOR, ErrorKind

__all__ = ["WIRE_MAJOR", "Client", "Error", "ErrorKind", "Fault", "RemoteError", "errors", "types"]
