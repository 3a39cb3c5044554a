"""Notes what tests take from outside their code: files, variables, programs and the network."""

from __future__ import annotations

import os
import sys
from collections.abc import ItemsView
from types import CodeType, FrameType
from typing import Any, Callable, Iterator

from _jackstay_recorder import SCOPE_VARIABLE, SHARED, Recorder

CODE = (".py", ".pyi", ".pyc", ".so")
LEFT_BEHIND = ("/__pycache__/", "/.pytest_cache/", "/.hypothesis/", "/.coverage", "/.git/")
RUNNER = (
    "/_pytest/",
    "/pluggy/",
    "/xdist/",
    "/execnet/",
    "/coverage/",
    "/_jackstay_",
    "/metadata/",
)

# These differ from one shell to the next, or are set for each test.
VOLATILE = {"_", "PWD", "OLDPWD", "SHLVL", "PYTEST_CURRENT_TEST", SCOPE_VARIABLE}

# These read nothing of the project's.
HARMLESS = {"uname", "ldconfig", "stty", "tput", "true", "false", "echo", "sleep"}

LOOPBACK = ("127.", "::1", "localhost", "0.0.0.0", "::")


class World:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.bound: list[Callable[[], Any]] = []
        self.iterated: list[str] = []
        handlers: dict[str, Callable[..., None]] = {
            "exec": self.on_exec,
            "open": self.on_open,
            "sqlite3.connect": lambda path: self.on_open(path, None, 0),
            "os.listdir": self.on_listing,
            "os.scandir": self.on_listing,
            "subprocess.Popen": self.on_program,
            "os.system": self.on_program,
            "os.exec": self.on_program,
            "os.spawn": self.on_program,
            "os.posix_spawn": self.on_spawn,
            "os.fork": self.on_program,
            "os.forkpty": self.on_program,
            "socket.bind": self.on_bind,
            "socket.connect": self.on_connect,
            "socket.sendto": self.on_connect,
            "socket.getaddrinfo": self.on_lookup,
        }

        def on_event(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                handlers[event](*arguments)

        sys.addaudithook(on_event)
        self.watch_variables()

    def on_exec(self, code: object) -> None:
        if type(code) is CodeType and self.recorder.own[code.co_filename]:
            self.recorder.calls.watch(code)

    def asker(self, frame: FrameType | None) -> tuple[CodeType | None, str]:
        """The project's innermost function on the stack, and the innermost package inside that."""
        own, package = self.recorder.own, ""
        while frame:
            code = frame.f_code
            name = code.co_filename
            if own[name]:
                return code, package
            if not package and (name.startswith("<frozen importlib") or "-packages/" in name):
                package = name
            frame = frame.f_back
        return None, package

    def note(self, kind: str, name: str, asker: CodeType | None, is_shared: bool = False) -> None:
        recorder = self.recorder
        read = (kind, name, recorder.place(asker) if asker else None)
        if is_shared:
            recorder.write({"scope": SHARED, "reads": [read]})
        elif read not in recorder.noted:
            recorder.noted.add(read)
            recorder.add("reads", read)

    def whole(self, path: object) -> str | None:
        """None for one that tests are not taken to depend on."""
        if not isinstance(path, (str, bytes, os.PathLike)):
            return None
        name = os.fsdecode(path)
        try:
            name = os.path.abspath(name)
        except OSError:
            return None
        is_input = self.recorder.own.is_own(name) and not any(it in name for it in LEFT_BEHIND)
        return name if is_input and not name.startswith(self.recorder.folder) else None

    def on_open(self, given: object, _mode: object, flags: int) -> None:
        path = self.whole(given)
        if not path:
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self.recorder.add("wrote", path)
        # One that is opened for update is read too, unless it starts out empty.
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            return
        asker, package = self.asker(sys._getframe(2))
        is_loader = package.startswith("<frozen") or any(it in package for it in RUNNER)
        if path.endswith(CODE):
            if asker and not is_loader:
                self.note("file", path, asker)
        elif asker or not is_loader:
            # A package may keep what it has read, as template engines do.
            self.note("file", path, asker, is_shared=bool(package) and not is_loader)

    def on_listing(self, given: object) -> None:
        path = self.whole("." if given is None else given)
        if path:
            asker, package = self.asker(sys._getframe(2))
            if asker and not package.startswith("<frozen"):
                self.note("folder", path, asker)

    def on_program(self, program: object = None, words: object = None, *_: object) -> None:
        name = os.fsdecode(program) if isinstance(program, (str, bytes, os.PathLike)) else ""
        is_query = (
            name == "git"
            and isinstance(words, list)
            and {"describe", "rev-parse"} & set(words[1:2])
        )
        if (
            os.path.basename(name) not in HARMLESS
            and not is_query
            and self.asker(sys._getframe(1))[0]
        ):
            os.putenv("JACKSTAY_PARENT", str(os.getpid()))
            self.recorder.count_child(1)

    def on_spawn(self, program: object, *_: object) -> None:
        if not sys._getframe(2).f_code.co_filename.endswith("subprocess.py"):
            self.on_program(program)

    def on_bind(self, socket: object, _address: object) -> None:
        import weakref

        self.bound.append(weakref.ref(socket))

    def own_addresses(self) -> Iterator[object]:
        self.bound = [it for it in self.bound if it() is not None]
        for socket in (it() for it in self.bound):
            if socket is not None and socket.fileno() >= 0:
                address = socket.getsockname()
                yield address[1] if isinstance(address, tuple) else address

    def on_connect(self, _socket: object, address: object) -> None:
        if isinstance(address, tuple):
            is_own = str(address[0]).startswith(LOOPBACK) and address[1] in self.own_addresses()
        else:
            is_own = address in self.own_addresses()
        if not is_own and self.asker(sys._getframe(1))[0]:
            self.recorder.line["network"] = True

    def on_lookup(self, host: str | bytes | None, *_: object) -> None:
        if host and not os.fsdecode(host).startswith(LOOPBACK) and self.asker(sys._getframe(1))[0]:
            self.recorder.line["network"] = True

    def watch_variables(self) -> None:
        kind: Any = type(os.environ)
        get, iterate = kind.__getitem__, kind.__iter__

        def getitem(environ: Any, name: str) -> Any:
            if self.iterated and self.iterated[-1] == name:
                # A copy of them all says nothing of which are needed.
                self.iterated.pop()
            elif name not in self.recorder.noted and type(name) is str and name not in VOLATILE:
                asker, package = self.asker(sys._getframe(1))
                if asker and not any(it in package for it in RUNNER):
                    self.recorder.noted.add(name)
                    self.note("variable", name, asker)
            return get(environ, name)

        def iter_names(environ: Any) -> Iterator[str]:
            frame = sys._getframe(1)
            asker, package = self.asker(frame)
            is_search = frame.f_code is asker or frame.f_code is ItemsView.__iter__.__code__
            if asker and is_search and not any(it in package for it in RUNNER):
                self.note("variable", "*", asker)
            names = list(iterate(environ))
            self.iterated = names[::-1]
            return iter(names)

        kind.__getitem__, kind.__iter__ = getitem, iter_names
