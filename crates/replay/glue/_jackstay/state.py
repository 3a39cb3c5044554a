"""Tells whether a run left something behind in the agent's modules, which the next would see."""

from __future__ import annotations

import os
import sys
from collections import deque

from _jackstay.loading import is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_WATCHED = 20_000
PLAIN = (str, int, float, bytes, type(None), type(sys))


class State:
    def __init__(self) -> None:
        self.folder = os.getcwd()
        self.modules: set[str] = set()
        self.own: set[str] = set()
        self.seen: set[int] = set()
        # Each is a live object, and a shallow copy of it.
        self.namespaces: list[tuple[Any, dict[str, Any]]] = []
        self.containers: list[tuple[Any, Any]] = []
        self.has_iterator = False
        self.watch_new_modules()

    def is_fresh(self) -> bool:
        try:
            is_same = (
                all(saved.items() <= live.items() for live, saved in self.namespaces)
                and all(saved == live for live, saved in self.containers)
                and os.getcwd() == self.folder
            )
            if len(sys.modules) != len(self.modules):
                self.watch_new_modules()
        except Exception:
            return False
        return is_same and not self.has_iterator

    def watch_new_modules(self) -> None:
        new = {name: it for name, it in list(sys.modules.items()) if name not in self.modules}
        self.modules = set(sys.modules)
        for name, module in new.items():
            if is_own(getattr(module, "__dict__", {}).get("__file__") or "<none>"):
                self.own.add(name)
        waiting = deque(it for name in self.own & new.keys() for it in self.watch_names(new[name]))
        while waiting and len(self.seen) < MOST_WATCHED:
            value = waiting.popleft()
            if not issubclass(type(value), PLAIN) and id(value) not in self.seen:
                self.seen.add(id(value))
                waiting.extend(self.watch(value))

    def watch_names(self, owner: Any) -> list[Any]:
        """Names that are added do not count, since a late import adds one to its package."""
        saved = {name: it for name, it in vars(owner).items() if not name.startswith("__")}
        self.namespaces.append((vars(owner), saved))
        return list(saved.values())

    def watch(self, value: Any) -> list[Any]:
        """Gives what `value` holds."""
        kind = type(value)
        for container in (dict, list, set, deque, bytearray):
            if issubclass(kind, container):
                self.containers.append((value, container(value)))
                return list(value.values() if container is dict else value)
        if issubclass(kind, tuple):
            return list(value)
        if issubclass(kind, type):
            return self.watch_names(value) if value.__module__ in self.own else []
        if kind.__name__ == "function":
            is_ours = value.__module__ in self.own
            return [value.__defaults__, value.__kwdefaults__, vars(value)] if is_ours else []
        if kind.__module__ in self.own or kind.__name__ == "SimpleNamespace":
            return [getattr(value, "__dict__", None)]
        # How far an iterator has got cannot be seen.
        self.has_iterator |= hasattr(kind, "__next__") and not hasattr(kind, "fileno")
        return []
