"""Serves a LangGraph graph's tools from a Jackstay world, and records them in a capture.

    run_agent = agent(graph)

The graph stays as it is. Arguments are still validated, and errors handled, by its own code: only
the body of each tool is replaced.
"""

from __future__ import annotations

import copy
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage, convert_to_openai_messages
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

__all__ = ["agent", "served"]

COMMAND = "langgraph_command"

# What a tool calls in its turn is no call of the agent's, and will not happen in a replay.
_is_in_tool = ContextVar("is_in_tool", default=False)


def agent(graph: Any, *, live: Collection[str] = ()) -> Callable[[Any], Any]:
    """A `run_agent` that gives the task to a compiled graph as the user's message."""

    def arguments(world: Any) -> tuple[Any, Any]:
        # A checkpointer must not carry one run into the next.
        config = {"configurable": {"thread_id": str(uuid.uuid4())}}
        return {"messages": [{"role": "user", "content": world.task}]}, config

    def run(world: Any) -> Any:
        with served(world, live=live):
            return graph.invoke(*arguments(world))

    async def run_async(world: Any) -> Any:
        with served(world, live=live):
            return await graph.ainvoke(*arguments(world))

    return run_async if _needs_async(graph) else run


@contextmanager
def served(world: Any, *, live: Collection[str] = ()) -> Iterator[None]:
    """Within it, every LangChain tool goes through `world`, but for those named in `live`."""
    run, arun = BaseTool.run, BaseTool.arun

    def through(method: Any, body: str, wrap: Callable[[_Call, Any], Any]) -> Any:
        def replacement(tool: BaseTool, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
            if tool.name not in live and not _is_in_tool.get():
                call = _Call(world, tool, tool_input, kwargs.get("tool_call_id"))
                real, tool = getattr(tool, body), copy.copy(tool)
                object.__setattr__(tool, body, wraps(real)(wrap(call, real)))
            return method(tool, tool_input, *args, **kwargs)

        return replacement

    BaseTool.run = through(run, "_run", _Call.body)  # type: ignore[method-assign]
    BaseTool.arun = through(arun, "_arun", _Call.async_body)  # type: ignore[method-assign]
    try:
        yield
    finally:
        BaseTool.run, BaseTool.arun = run, arun  # type: ignore[method-assign]


class _Call:
    def __init__(self, world: Any, tool: BaseTool, tool_input: Any, call_id: str | None) -> None:
        self.world, self.tool, self.call_id = world, tool, call_id
        if isinstance(tool_input, dict):
            # The graph's state and stores are injected beside what the model gave.
            self.args = tool._filter_injected_args(tool_input)
        else:
            self.args = {next(iter(tool.args), "input"): tool_input}

    def body(self, real: Any) -> Any:
        def run(*args: Any, **kwargs: Any) -> Any:
            if not self.world.capturing:
                return self.replayed()
            with self.recording() as keep:
                return keep(real(*args, **kwargs))

        return run

    def async_body(self, real: Any) -> Any:
        async def run(*args: Any, **kwargs: Any) -> Any:
            if not self.world.capturing:
                return self.replayed()
            with self.recording() as keep:
                return keep(await real(*args, **kwargs))

        return run

    @contextmanager
    def recording(self) -> Iterator[Callable[[Any], Any]]:
        def keep(result: Any) -> Any:
            reply["response"] = _frozen(result)
            return result

        token = _is_in_tool.set(True)
        try:
            # An interrupt is the graph's own control flow, and the tool runs again after it.
            with self.world._recording(self.tool.name, self.args, GraphBubbleUp) as reply:
                yield keep
        finally:
            _is_in_tool.reset(token)

    def replayed(self) -> Any:
        response = self.world.call(self.tool.name, self.args)
        if self.tool.response_format == "content_and_artifact":
            is_pair = isinstance(response, list) and len(response) == 2
            return tuple(response) if is_pair else (response, None)
        if not (isinstance(response, dict) and COMMAND in response):
            return response
        command = response[COMMAND]
        update = command.get("update")
        messages = update.get("messages", ()) if isinstance(update, dict) else ()
        for message in [it for it in messages if "tool_call_id" in it][-1:]:
            message["tool_call_id"] = self.call_id
        return Command(graph=command.get("graph"), update=update, goto=command.get("goto", ()))


def _frozen(result: Any) -> Any:
    if isinstance(result, ToolMessage):
        return result.content
    if not isinstance(result, Command):
        return result
    update = result.update
    if isinstance(update, dict) and isinstance(update.get("messages"), list):
        messages = [
            convert_to_openai_messages(it) if isinstance(it, BaseMessage) else it
            for it in update["messages"]
        ]
        update = {**update, "messages": messages}
    return {COMMAND: {"graph": result.graph, "update": update, "goto": result.goto}}


def _needs_async(graph: Any) -> bool:
    for node in getattr(graph, "nodes", {}).values():
        step = getattr(node, "bound", None)
        parts = [step, *getattr(step, "tools_by_name", {}).values()]
        if _needs_async(step) or any(getattr(it, "func", True) is None for it in parts):
            return True
    return False
