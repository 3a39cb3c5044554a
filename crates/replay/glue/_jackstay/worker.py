"""Runs an agent once for each `start` of the line protocol."""

from __future__ import annotations

import os
import sys

from _jackstay.loading import Unusable, describe, load_agent, takes_a_world
from _jackstay.state import State
from _jackstay.world import Line, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable
    from typing import Any


def main(agent_name: str, tools_name: str = "") -> None:
    line = Line()
    sys.argv[:] = [agent_name]
    try:
        module, agent = load_agent(agent_name)
        state = State()
        start = line.receive()
        if not (start and start["capture"]) and not takes_a_world(agent):
            fix = "give it a parameter `world`, and call its tools through that"
            raise Unusable("its function takes no argument", fix)
        while start:
            if start["capture"]:
                from _jackstay.capture import prepare

                world, run = prepare(line, start, module, agent, tools_name)
            else:
                world, run = World(line, start), agent
            ending = run_once(run, world)
            world._close()
            more = not start["capture"] and state.is_fresh()
            line.send({"type": "finish", **ending, "more": more})
            if not more:
                break
            start = line.receive()
    except Unusable as error:
        cause, fix = error.args
        line.send({"type": "unusable", "cause": cause, "fix": fix})
    # The agent's threads and exit handlers are not waited for.
    os._exit(0)


def run_once(agent: Callable[[World], Any], world: World) -> dict[str, Any]:
    try:
        return {"ok": is_success(settled(agent(world)))}
    except SystemExit as stop:
        return {"ok": not stop.code}
    except Unusable:
        raise
    except BaseException as error:
        return {"crash": describe(error)}


def settled(result: Any) -> Any:
    """What an `async def` or a generator comes to, neither of which has begun when it is called."""
    if hasattr(type(result), "__await__") or hasattr(type(result), "__anext__"):
        import asyncio

        return asyncio.run(awaited(result))
    if type(result).__name__ == "generator":
        return [None, *result][-1]
    return result


async def awaited(result: Awaitable[Any] | Any) -> Any:
    if hasattr(result, "__await__"):
        return await result
    return [None, *[item async for item in result]][-1]  # type: ignore[union-attr]


def is_success(result: Any) -> bool:
    def field(name: str) -> Any:
        return result.get(name) if isinstance(result, dict) else getattr(result, name, None)

    return not (result is False or field("ok") is False or field("outcome") == "failed")
