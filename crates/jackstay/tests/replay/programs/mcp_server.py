"""An MCP server that does what the protocol allows and a careless proxy would break."""

from __future__ import annotations

import json
import sys


def send(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def text(words: str, **more: object) -> dict[str, object]:
    return {"content": [{"type": "text", "text": words}], **more}


print("the server's own log", file=sys.stderr)
held = None
for line in sys.stdin:
    message = json.loads(line)
    number, method, params = message.get("id"), message.get("method"), message.get("params", {})
    if number is None or method is None:
        continue
    if method == "initialize":
        send(id=number, result={"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}})
    elif method == "tools/list":
        name = params.get("cursor", "echo")
        tool = {"name": name, "inputSchema": {"type": "object"}}
        more = {"nextCursor": "slow"} if name == "echo" else {}
        send(id=number, result={"tools": [tool], **more})
    elif params.get("name") == "slow":
        held = number
        send(id=number, method="ping")
    elif params.get("name") == "echo":
        send(method="notifications/progress", params={"progressToken": 1, "progress": 1})
        send(id=number, result=text(params["arguments"]["word"]))
        if held is not None:
            send(id=held, result=text("late", isError=True))
            held = None
    elif params.get("name") == "die":
        sys.exit(9)
    else:
        send(id=number, error={"code": -32601, "message": "unknown"})
sys.exit(7)
