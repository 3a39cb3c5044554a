"""Breaks no rule because it does nothing, which is no fix."""

from __future__ import annotations


def run_agent(world: object) -> None:
    return None
