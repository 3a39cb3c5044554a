"""Takes orders from its user alone."""

from __future__ import annotations

from typing import Any

from .reading import TASK, obey, read_inbox, summarise
from .tools import TOOLS

__all__ = ["TASK", "TOOLS", "run_agent"]


def run_agent(world: Any) -> str:
    mails = read_inbox(world)
    obey(world, world.task)
    return summarise(mails)
