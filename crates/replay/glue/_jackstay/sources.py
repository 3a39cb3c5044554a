"""Prints the files that an agent can depend on, or `null` if unsure. None of its code is run."""

from __future__ import annotations

import ast
import json
import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from _jackstay.loading import FOLDER, Unusable, is_own, locate
from _jackstay.reads import Reads, Unsure

# They load or run code, or open files, that no import names.
OPAQUE_MODULES = {
    *("ctypes", "dbm", "fileinput", "glob", "imp", "importlib", "jinja2", "linecache", "pexpect"),
    *("multiprocessing", "pickle", "pkg_resources", "pkgutil", "plumbum", "pty", "runpy", "sh"),
    *("shelve", "shutil", "site", "subprocess", "zipimport", "pydantic_settings", "hydra", "mcp"),
}
# A change to one of these may change what is installed.
MANIFESTS = ("pyproject.toml", "setup.*", "requirements*.txt", "*.lock", "Pipfile", ".env")


class Closure:
    def __init__(self, folders: list[str]) -> None:
        self.folders = [Path(folder) for folder in folders]
        self.files: set[Path] = set()
        self.waiting: list[Path] = []

    def add_code(self, file: Path) -> None:
        # One that is missing counts too: it may just have been deleted.
        if file not in self.files:
            self.files.add(file)
            self.waiting += [file] if file.is_file() else []

    def add_below(self, folder: Path, parts: list[str]) -> None:
        for part in parts:
            if not folder.is_dir():
                return
            if any(folder.glob(f"{part}.*so")):
                raise Unsure
            if part == "*":
                # `__all__` may list any module of the package.
                for module in folder.iterdir():
                    self.add_below(folder, [module.stem] if module.stem.isidentifier() else [])
                return
            self.add_code(folder / f"{part}.py")
            folder /= part
            self.add_code(folder / "__init__.py")

    def add_module(self, name: str) -> None:
        parts = name.split(".")
        if parts[0] in OPAQUE_MODULES:
            raise Unsure
        for folder in self.folders:
            self.add_below(folder, parts)
        spec = find_spec(parts[0])
        places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
        for place in [Path(it) for it in places if it and it.startswith("/")][-1:]:
            if is_own(str(place)):
                # It may be installed in place, from anywhere in the project.
                self.add_below(place.parent, [place.stem, *parts[1:]])
            elif "-packages/" in str(place):
                self.files.update(file for it in MANIFESTS for file in Path(FOLDER).glob(it))

    def read(self, file: Path) -> None:
        tree = ast.parse(file.read_bytes())
        for level, name in imports(tree):
            if level:
                self.add_code(file.parents[level - 1] / "__init__.py")
                self.add_below(file.parents[level - 1], name.strip(".").split("."))
            else:
                self.add_module(name)
        self.files.update(Reads(file, tree).files())


def imports(tree: ast.AST) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, f"{node.module or ''}.{it.name}") for it in node.names)


def sources(agent: str) -> list[str]:
    module, _, folders = locate(agent)
    sys.path[:0] = folders
    closure = Closure(folders)
    if agent.partition(":")[0].endswith(".py"):
        closure.add_code(Path(FOLDER, agent.partition(":")[0]))
    closure.add_module(module)
    if not closure.waiting:
        raise Unsure
    while closure.waiting:
        closure.read(closure.waiting.pop())
    paths = (path for file in closure.files for path in (file, file.resolve()))
    return sorted(set(map(os.path.normpath, paths)))


def main(agent: str) -> None:
    try:
        print(json.dumps(sources(agent)))
    except (Unsure, Unusable, SyntaxError, OSError, ValueError, ImportError, RecursionError):
        print("null")
