"""Runs an agent with its real tools, and tells of each call."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from _jackstay.loading import Unusable, takes_a_world
from _jackstay.toolbox import Toolbox, find_toolbox
from _jackstay.values import failure, plain
from _jackstay.world import RETURNED, Line, World, merged

WHERE_TOOLS_GO = "add `--tools MODULE`, or give the agent's module a `TOOLS` mapping"


class RealWorld(World):
    capturing = True

    def __init__(self, line: Line, start: dict[str, Any], toolbox: Toolbox | None) -> None:
        super().__init__(line, start)
        self._toolbox = toolbox
        self._has_recorded = False
        self.tools = [{"name": name} for name in toolbox.names()] if toolbox else []

    async def acall(self, tool: str, args: Any = None, /, **named: Any) -> Any:
        args = merged(args, named)
        function = self._find(tool)
        with self._recording(tool, args) as reply:
            result = function(args)
            return self._keep(await result if inspect.isawaitable(result) else result, reply)

    def _answer(self, tool: str, args: dict[str, Any]) -> Any:
        function = self._find(tool)
        with self._recording(tool, args) as reply:
            result = function(args)
            if inspect.iscoroutine(result):
                # This thread may be in an event loop already.
                with ThreadPoolExecutor(1) as pool:
                    result = pool.submit(asyncio.run, result).result()
            return self._keep(result, reply)

    def _find(self, tool: str) -> Callable[[dict[str, Any]], Any]:
        if self._toolbox is None:
            raise Unusable(f"it called `{tool}`, but no real tools were found", WHERE_TOOLS_GO)
        return self._toolbox.find(tool)

    def _parameters(self, tool: str) -> list[str]:
        return self._toolbox.parameters(tool) if self._toolbox else []

    def _keep(self, result: Any, reply: dict[str, Any]) -> Any:
        if inspect.isgenerator(result) or isinstance(result, (map, filter, zip)):
            result = list(result)
        reply["response"] = result
        return result

    @contextmanager
    def _recording(self, tool: str, args: Any, *passed: type) -> Iterator[dict[str, Any]]:
        """Records one call, with the reply that the block fills in or the exception it raises."""
        # The tool may change its arguments.
        call = {"type": "called", "tool": str(tool), "args": plain(args)}
        reply: dict[str, Any] = {}
        try:
            yield reply
        except Exception as error:
            reply = {} if isinstance(error, passed) else failure(error)
            raise
        finally:
            if reply:
                self._tell({**call, **plain(reply)})

    def _tell(self, message: dict[str, Any]) -> None:
        with self._line.lock:
            self._has_recorded |= message["type"] == "called"
            self._send(message)

    def _retell(self, trace: Any) -> None:
        """Records the calls of a trace in Grudge's shape, if that is what the agent returned."""
        steps = trace.get("steps") if isinstance(trace, Mapping) else getattr(trace, "steps", None)
        if not isinstance(steps, (list, tuple)):
            return
        self._tell({"type": "task", "task": str(getattr(trace, "task", self.task))})
        if self._has_recorded:
            return
        steps = [step for step in map(plain, steps) if isinstance(step, dict)]
        results = {it.get("call_id"): it for it in steps if it.get("kind") == "tool_result"}
        for step in steps:
            if step.get("kind") == "tool_call":
                result = results.get(step.get("call_id"), {})
                with self._recording(step["tool"], step.get("args", {})) as reply:
                    reply["response"] = result.get("content")
                    reply["error"] = RETURNED if result.get("error") else None


def prepare(
    line: Line, start: dict[str, Any], module: ModuleType, agent: Callable[..., Any], tools: str
) -> tuple[World, Callable[[World], Any]]:
    from _jackstay.worker import settled

    toolbox = find_toolbox(module, tools)
    world = RealWorld(line, start, toolbox)
    task = getattr(module, "TASK", None)
    if not world.task and isinstance(task, str):
        world.task = task
        world._tell({"type": "task", "task": task})
    builds_its_own = not takes_a_world(agent) or (toolbox is None and needs_no_world(agent))

    def run(_: World) -> Any:
        result = settled(agent() if builds_its_own else agent(world))
        world._retell(result)
        if builds_its_own and not world._has_recorded and not hasattr(result, "steps"):
            raise Unusable("it ran without a world, and returned no trace", WHERE_TOOLS_GO)
        return result

    return world, run


def needs_no_world(agent: Callable[..., Any]) -> bool:
    first = next(iter(inspect.signature(agent).parameters.values()), None)
    return first is None or first.default is not first.empty
