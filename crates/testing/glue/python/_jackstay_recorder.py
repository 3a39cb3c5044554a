"""Gathers what happens in one scope after another, and writes each as a line of JSON."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager
from types import CodeType
from typing import Any, Iterator

from _jackstay_calls import Monitor, Profiler

# What runs in this scope may bear on any test.
SHARED = ""
# The same, for the modules that are first loaded while some test runs.
LATE = "late imports"
SCOPE_VARIABLE = "JACKSTAY_SCOPE"
CO_OPTIMIZED = 1
INSTALLED = ("/site-packages/", "/dist-packages/")


class Ownership(dict):  # type: ignore[type-arg]
    """Whether a file is the user's own: neither Python's, nor installed, nor made by a test."""

    def __init__(self, root: str) -> None:
        self.root = root.rstrip("/") + "/"
        worktrees = os.environ.get("JACKSTAY_WORKTREES", "").splitlines()
        self.roots = (self.root, *(folder + "/" for folder in worktrees))
        temporary = [os.environ.get("TMPDIR", "/tmp"), "/tmp", "/private", "/var/folders"]
        self.python = os.path.dirname(os.__file__) + "/"
        system = ["/proc", "/sys", "/dev", "/usr", "/etc", "/run", "/lib"]
        others = [sys.prefix, sys.base_prefix, os.path.dirname(__file__), *temporary, *system]
        self.others = tuple(folder.rstrip("/") + "/" for folder in others)

    def __missing__(self, name: str) -> bool:
        self[name] = is_own = not name.startswith("<") and self.is_own(os.path.abspath(name))
        return is_own

    def is_own(self, path: str) -> bool:
        if any(folder in path for folder in INSTALLED) or path.startswith(self.python):
            return False
        return (path + "/").startswith(self.roots) or not (path + "/").startswith(self.others)


class Recorder:
    def __init__(self, folder: str, root: str) -> None:
        self.folder = folder
        self.own = Ownership(root)
        self.calls = Monitor() if hasattr(sys, "monitoring") else Profiler(self.own.__getitem__)
        self.scope = os.environ.get(SCOPE_VARIABLE, SHARED)
        self.begin_log()

    def begin_log(self) -> None:
        """Also in the child of a fork, which must not write into its parent's."""
        self.path = f"{self.folder}/{os.getpid()}-{os.urandom(4).hex()}.jsonl"
        self.numbers: dict[tuple[str, int, str], int] = {}
        self.new_places: list[tuple[str, int]] = []
        self.line: dict[str, Any] = {}
        self.noted: set[object] = set()

    def place(self, code: CodeType) -> int:
        key = (code.co_filename, code.co_firstlineno, code.co_name)
        number = self.numbers.get(key)
        if number is None:
            number = self.numbers[key] = len(self.numbers)
            # The body of a class runs as that of its module does.
            is_function = code.co_flags & CO_OPTIMIZED
            line = code.co_firstlineno if is_function else -1 if code.co_name == "<script>" else 0
            self.new_places.append((os.path.abspath(code.co_filename), line))
        return number

    def add(self, field: str, value: object) -> None:
        self.line.setdefault(field, []).append(value)

    def count_child(self, step: int) -> None:
        self.line["children"] = self.line.get("children", 0) + step

    def write(self, line: dict[str, Any]) -> None:
        import json

        line["places"], self.new_places = self.new_places, []
        try:
            log = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        except OSError:
            # A child may outlive the run.
            return
        # A name that is no valid text would make the whole line unreadable.
        os.write(log, json.dumps(line, ensure_ascii=False).encode(errors="replace") + b"\n")
        os.close(log)

    def switch(self, scope: str) -> str:
        """Ends the present scope's line, and gives that scope."""
        entered = self.calls.take()
        line, self.line, self.noted = self.line, {}, set()
        if self.calls.is_lost:
            line["blind"] = "another profiler took the place of ours"
        if entered or line:
            line.setdefault("entered", []).extend(map(self.place, entered))
            self.write({"scope": self.scope, **line})
        earlier, self.scope = self.scope, scope
        if scope != earlier:
            os.environ[SCOPE_VARIABLE] = scope.replace("\0", "")
        return earlier

    @contextmanager
    def within(self, scope: str) -> Iterator[None]:
        outer = self.switch(scope)
        try:
            yield
        finally:
            self.switch(outer)
