"""The `world` that an agent is given in a replay, and the line that it talks over."""

from __future__ import annotations

import json
import os
from _thread import allocate_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# An entry with this `error` is returned. Any other names an exception.
RETURNED = "error"


class Record(dict):  # type: ignore[type-arg]
    """A JSON object whose keys are attributes too, as the real tool may have given a dataclass."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(f"the result has no field {name!r}")


class Line:
    """Takes standard input and output for itself, out of reach of the agent and its children."""

    def __init__(self) -> None:
        self.reader = os.fdopen(os.dup(0), "rb", 1 << 16)
        self.writer = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.lock = allocate_lock()
        self.encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
        self.decode = json.JSONDecoder(object_hook=Record).raw_decode

    def send(self, message: dict[str, Any]) -> None:
        try:
            text = self.encode(message)
        except (TypeError, ValueError):
            from _jackstay.values import plain

            text = self.encode(plain(message))
        self.writer.write(text.encode(errors="replace") + b"\n")
        self.writer.flush()

    def receive(self) -> Any:
        text = self.reader.readline()
        if not text:
            os._exit(0)
        return self.decode(text.decode())[0]


class World:
    """Every public name that is not defined here is a tool."""

    capturing = False

    def __init__(self, line: Line, start: dict[str, Any]) -> None:
        self.task: str = start["task"]
        self.tools: list[dict[str, Any]] = start["tools"]
        self._recorded: dict[str, list[str]] = start.get("parameters", {})
        self._line = line
        self._is_open = True

    def call(self, tool: str, args: Any = None, /, **named: Any) -> Any:
        return self._answer(tool, merged(args, named))

    async def acall(self, tool: str, args: Any = None, /, **named: Any) -> Any:
        return self._answer(tool, merged(args, named))

    def __getattr__(self, tool: str) -> Callable[..., Any]:
        if tool.startswith("_"):
            raise AttributeError(tool)

        def call(*values: Any, **named: Any) -> Any:
            return self._answer(tool, {**self._named(tool, values), **named} if values else named)

        return call

    def _named(self, tool: str, values: tuple[Any, ...]) -> dict[str, Any]:
        if len(values) == 1 and isinstance(values[0], dict):
            return values[0]
        names = self._parameters(tool)
        return {names[at] if at < len(names) else f"arg{at}": it for at, it in enumerate(values)}

    def _parameters(self, tool: str) -> list[str]:
        schemas = (it.get("inputSchema", {}) for it in self.tools if it["name"] == tool)
        declared = [name for schema in schemas for name in schema.get("properties", ())]
        return declared or self._recorded.get(tool, [])

    def _answer(self, tool: str, args: dict[str, Any]) -> Any:
        with self._line.lock:
            self._send({"type": "call", "tool": str(tool), "args": args})
            reply = self._line.receive()
        if reply.get("error", RETURNED) != RETURNED:
            from _jackstay.values import exception

            raise exception(reply["error"], reply["response"])
        return reply["response"]

    def _send(self, message: dict[str, Any]) -> None:
        if not self._is_open:
            # It ends a thread that outlived its run, quietly.
            raise SystemExit
        self._line.send(message)

    def _close(self) -> None:
        with self._line.lock:
            self._is_open = False


def merged(args: Any, named: dict[str, Any]) -> dict[str, Any]:
    if args is None and len(named) == 1 and isinstance(named.get("args"), dict):
        return dict(named["args"])
    return {**args, **named} if args else named
