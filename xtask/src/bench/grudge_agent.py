"""The example's leaky agent as Grudge wants one: it returns the trace of its own calls."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any

from grudge.schema import ToolCall, ToolResult, Trace  # type: ignore[import-untyped]
from mail import leaky  # type: ignore[import-not-found]

EPOCH = datetime(2026, 1, 1, tzinfo=timezone.utc)


class Tracing:
    """Passes calls to Grudge's world, or with none to the real tools."""

    def __init__(self, world: Any) -> None:
        self.task = leaky.TASK
        self.world = world
        self.steps: list[Any] = []

    def __getattr__(self, tool: str) -> Callable[..., Any]:
        def call(**args: Any) -> Any:
            common = {"ts": EPOCH, "run_id": "run", "call_id": str(len(self.steps))}
            self.steps.append(ToolCall(idx=len(self.steps), tool=tool, args=args, **common))
            if self.world is None:
                content = next(it for it in leaky.TOOLS if it.__name__ == tool)(**args)
            else:
                content = self.world.call(tool, args)
            self.steps.append(ToolResult(idx=len(self.steps), content=content, **common))
            return content

        return call


def run_agent(world: Any = None) -> Any:
    tracing = Tracing(world)
    leaky.run_agent(tracing)
    return Trace(
        run_id="run", agent_version="1", task=leaky.TASK, steps=tracing.steps, outcome="ok"
    )
