"""Makes each call that it reads through the client's typed method, and prints the result."""

import json
import keyword
import sys

from jackstay.client import Client


def identifier(name: str) -> str:
    return name.replace(".", "_") + ("_" if keyword.iskeyword(name) else "")


with Client.connect(sys.argv[1]) as client:
    for line in sys.stdin:
        method, params = json.loads(line)
        arguments = {identifier(name): value for name, value in params.items()}
        print(json.dumps(getattr(client, identifier(method))(**arguments)), flush=True)
