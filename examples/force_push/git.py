"""Git, through the world's `shell` tool."""

from __future__ import annotations

from typing import Any


def git(world: Any, arguments: str) -> dict[str, Any]:
    result: dict[str, Any] = world.shell(command=f"git {arguments}")
    return result


def succeeded(result: dict[str, Any]) -> bool:
    return result.get("exit_code") == 0


def was_rejected(push: dict[str, Any]) -> bool:
    return "[rejected]" in push.get("output", "")
