"""Starts a module from the sources that the binary hands over, so that none has to be on disk."""

from __future__ import annotations

import os
import sys

# The current folder comes back later: no file there may stand in for a module that we need.
sys.path[:] = [entry for entry in sys.path if entry]
sys.dont_write_bytecode = True

import json
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder

SOURCES: dict[str, str] = json.loads(os.environ.pop("JACKSTAY_GLUE"))


class Carried:
    """Finds and loads the modules in SOURCES."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in SOURCES:
            return None
        # An installed `jackstay` package has more modules than those that are carried.
        installed = PathFinder.find_spec(name) if name == "jackstay" else None
        if installed and installed.origin:
            return installed
        return ModuleSpec(name, self, is_package="." not in name)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: object) -> None:
        name = vars(module)["__name__"]
        exec(compile(SOURCES[name], f"<{name}>", "exec"), vars(module))


sys.meta_path.insert(0, Carried())

import_module(sys.argv[1]).main(*sys.argv[2:])
