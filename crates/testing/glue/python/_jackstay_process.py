"""Starts the tracing of one process, and sees that its last line is written."""

from __future__ import annotations

import atexit
import os
import sys
from importlib import _bootstrap
from typing import Any

from _jackstay_recorder import LATE, SCOPE_VARIABLE, SHARED, Recorder
from _jackstay_world import World

PARENT_VARIABLE = "JACKSTAY_PARENT"


class Process:
    def __init__(self) -> None:
        folder = os.environ["JACKSTAY_TRACE"]
        self.recorder = Recorder(folder, os.environ["JACKSTAY_ROOT"])
        self.world = World(self.recorder)
        # It runs tests itself, so what it loads stays loaded for all of them.
        self.is_runner = False
        # The file whose tests are being collected.
        self.collected = ""
        self.is_counted = os.environ.get(PARENT_VARIABLE) == str(os.getppid())
        os.environ[PARENT_VARIABLE] = str(os.getpid())
        os.environ.setdefault(SCOPE_VARIABLE, SHARED)
        self.watch_loading()
        self.watch_ending()

    def watch_loading(self) -> None:
        loading: Any = _bootstrap
        load, recorder = loading._load_unlocked, self.recorder

        def load_and_note(spec: Any) -> Any:
            path = spec.origin
            if not spec.has_location or not recorder.own[path] or path == self.collected:
                return load(spec)
            recorder.calls.resume()
            is_late = self.is_runner and recorder.scope.startswith(("test:", "fixture", LATE))
            with recorder.within(LATE if is_late else SHARED if self.is_runner else recorder.scope):
                if not path.endswith(".py"):
                    self.world.note("file", path, None)
                elif is_late:
                    recorder.add("late", path)
                return load(spec)

        # Under this name, warnings pass over its frame as they do over the import system's own.
        load_and_note.__code__ = load_and_note.__code__.replace(
            co_filename=load.__code__.co_filename
        )
        loading._load_unlocked = load_and_note

    def watch_ending(self) -> None:
        leave = os._exit

        def end_and_leave(status: int) -> None:
            self.end()
            leave(status)

        def begin_anew() -> None:
            self.recorder.begin_log()
            self.is_runner, self.is_counted = False, True
            os.environ[PARENT_VARIABLE] = str(os.getpid())

        os._exit = end_and_leave  # type: ignore[assignment]
        os.register_at_fork(after_in_child=begin_anew)
        atexit.register(self.end)

    def end(self) -> None:
        recorder = self.recorder
        script = getattr(sys.modules.get("__main__"), "__file__", None)
        if script and recorder.own[script]:
            code = compile("", script, "exec").replace(co_name="<script>")
            recorder.add("entered", recorder.place(code))
        if self.is_counted and not self.is_runner:
            recorder.count_child(-1)
        self.is_counted = False
        recorder.switch(recorder.scope)


_started: list[Process] = []


def start(is_child: bool) -> Process:
    """An xdist worker starts as a child, and then turns out to be a runner."""
    if not _started:
        _started.append(Process())
    _started[0].is_runner = not is_child
    return _started[0]
