"""Finds out which functions are entered, in the cheapest way that this Python has."""

from __future__ import annotations

import sys
from types import CodeType
from typing import Any, Callable

# Debuggers, coverage and profilers have 0 to 2.
TOOL = 4


class Monitor:
    """From Python 3.12: only the project's code is watched, and only until its first call."""

    def __init__(self) -> None:
        self._monitoring: Any = getattr(sys, "monitoring")  # noqa: B009
        self._start = self._monitoring.events.PY_START
        self._entered: list[CodeType] = []
        self.is_lost = False
        note, disable = self._entered.append, self._monitoring.DISABLE

        def on_start(code: CodeType, _offset: int) -> object:
            note(code)
            return disable

        self._monitoring.use_tool_id(TOOL, "jackstay")
        self._monitoring.register_callback(TOOL, self._start, on_start)

    def watch(self, code: CodeType) -> None:
        """For a file's code, as it is about to run."""
        self._monitoring.set_local_events(TOOL, code, self._start)
        for inner in code.co_consts:
            if type(inner) is CodeType:
                self.watch(inner)

    def resume(self) -> None:
        pass

    def take(self) -> list[CodeType]:
        """What has been entered since the last time."""
        # Another thread may be adding to it.
        entered = self._entered[:]
        del self._entered[: len(entered)]
        arm, start = self._monitoring.set_local_events, self._start
        for code in entered:
            arm(TOOL, code, 0)
            arm(TOOL, code, start)
        return entered


class Profiler:
    """Before that: cProfile's counter, which is written in C."""

    def __init__(self, is_ours: Callable[[str], bool]) -> None:
        import threading

        self._is_ours = is_ours
        self._all: list[Any] = []
        # Freeing one would switch off the profiler of whichever thread does that.
        self._left: list[Any] = []
        self.is_lost = self._is_paused = self._was_replaced = False
        self._join()
        threading.setprofile(lambda *_: self._join())

    def _join(self) -> None:
        import _lsprof

        self._all.append(_lsprof.Profiler())
        self._all[-1].enable(subcalls=False, builtins=False)

    def watch(self, code: CodeType) -> None:
        pass

    def pause(self) -> None:
        """It slows all code down, so it is off while only pytest's own runs."""
        if sys.getprofile() in self._all[:1]:
            self._all[0].disable()
            self._is_paused = True

    def resume(self) -> None:
        if self._is_paused:
            self._is_paused = False
            self._was_replaced |= sys.getprofile() is not None
            if sys.getprofile() is None:
                self._all[0].enable(subcalls=False, builtins=False)

    def take(self) -> list[CodeType]:
        own, others = self._all[0], self._all[1:]
        is_on = self._is_paused or sys.getprofile() in self._all
        self.is_lost, self._was_replaced = self._was_replaced or not is_on, False
        entered = [entry.code for entry in own.getstats()]
        own.clear()
        for profiler in others:
            # One that a thread has left behind has nothing more to say.
            if sys.getrefcount(profiler) <= 4:
                self._all.remove(profiler)
                self._left.append(profiler)
            entered += [entry.code for entry in profiler.getstats()]
            profiler.clear()
        if self.is_lost and sys.getprofile() is None:
            own.enable(subcalls=False, builtins=False)
        is_ours = self._is_ours
        return [code for code in entered if type(code) is CodeType and is_ours(code.co_filename)]
