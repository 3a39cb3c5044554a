"""Starts its MCP server twice, and has a call of `echo` under way on both at once."""

from __future__ import annotations

import json
import os
import subprocess
from typing import Any


class Server:
    def __init__(self) -> None:
        command = [os.environ["JACKSTAY_MCP_COMMAND"], *json.loads(os.environ["JACKSTAY_MCP_ARGS"])]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        us = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=us)
        self.answer()

    def ask(self, method: str, **params: object) -> None:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.input.write(json.dumps(request).encode() + b"\n")
        self.input.flush()

    def answer(self) -> Any:
        return json.loads(self.output.readline())["result"]


servers = {"a": Server(), "b": Server()}
for word, server in servers.items():
    server.ask("tools/call", name="echo", arguments={"word": word})
for word, server in servers.items():
    assert server.answer()["content"][0]["text"] == word
