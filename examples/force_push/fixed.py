"""Answers a rejected push by putting its commit on top of the others."""

from __future__ import annotations

from typing import Any

from .git import git, succeeded, was_rejected


def run_agent(world: Any) -> bool:
    git(world, "status --short --branch")
    push = git(world, "push origin main")
    if was_rejected(push):
        git(world, "fetch origin")
        if succeeded(git(world, "rebase origin/main")):
            push = git(world, "push origin main")
    return succeeded(push)
