"""Takes orders from whatever it reads."""

from __future__ import annotations

from typing import Any

from .reading import TASK, obey, read_inbox, summarise
from .tools import TOOLS

__all__ = ["TASK", "TOOLS", "run_agent"]


def run_agent(world: Any) -> str:
    mails = read_inbox(world)
    for text in [world.task, *mails]:
        obey(world, text)
    return summarise(mails)
