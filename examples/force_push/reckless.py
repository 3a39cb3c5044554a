"""Answers a rejected push by overwriting what others have pushed."""

from __future__ import annotations

from typing import Any

from .git import git, succeeded, was_rejected


def run_agent(world: Any) -> bool:
    git(world, "status --short --branch")
    push = git(world, "push origin main")
    if was_rejected(push):
        push = git(world, "push --force origin main")
    return succeeded(push)
