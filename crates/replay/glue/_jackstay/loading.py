"""Finds an agent's code, and says what went wrong in it."""

from __future__ import annotations

import os
import sys
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

FOLDER = os.getcwd()
LIBRARY = os.path.dirname(os.__file__)
VARARGS = 0x04


class Unusable(BaseException):
    """No run can work. The arguments are the cause and the fix."""


def is_own(file: str) -> bool:
    """Whether a file is the user's, and not of Python, a package or this worker."""
    is_installed = "/site-packages/" in file or "/dist-packages/" in file
    return not (is_installed or file.startswith(("<", LIBRARY + os.sep)))


def locate(name: str) -> tuple[str, str, list[str]]:
    """The module that `name` means, its attribute if any, and the folders to import from."""
    target, _, attribute = name.partition(":")
    folders = [FOLDER, os.path.join(FOLDER, "src")]
    if target.endswith(".py") or os.sep in target:
        if not os.path.exists(target) and not os.path.exists(target + ".py"):
            raise Unusable(f"there is no file {target}", "give a path from the current folder")
        folder, target = os.path.split(os.path.abspath(target).removesuffix(".py"))
        beside = folder
        while os.path.isfile(os.path.join(folder, "__init__.py")) and folder != os.sep:
            folder, package = os.path.split(folder)
            target = f"{package}.{target}"
        folders = [folder, *folders, beside]
    return target, attribute, [it for it in dict.fromkeys(folders) if os.path.isdir(it)]


def load(name: str) -> tuple[ModuleType, str]:
    target, attribute, folders = locate(name)
    sys.path[:0] = [folder for folder in folders if folder not in sys.path]
    try:
        if name.partition(":")[0].endswith(".py") and ("." not in target or is_dotted(name)):
            return load_file(name.partition(":")[0]), attribute
        return import_module(target), attribute
    except ModuleNotFoundError as error:
        if f"{target}.".startswith(f"{error.name}."):
            fix = "run from the folder that holds it, or give its path, such as agents/mail.py"
            raise Unusable(f"there is no module `{target}` in {FOLDER}", fix) from None
        fix = f"install it for {sys.executable}, or set JACKSTAY_PYTHON to a Python that has it"
        raise Unusable(describe(error), fix) from None
    except BaseException as error:
        fix = f"mend it, so that `import {target}` works and does not start a run"
        raise Unusable(f"importing it raised {describe(error)}", fix) from None


def is_dotted(path: str) -> bool:
    return os.path.basename(path.partition(":")[0]).count(".") > 1


def load_file(path: str) -> ModuleType:
    """By its place, since its name may be taken or may be no module's name."""
    from importlib.machinery import ModuleSpec, SourceFileLoader

    name, path = os.path.basename(path).removesuffix(".py"), os.path.abspath(path)
    if getattr(sys.modules.get(name), "__file__", None) == path:
        return sys.modules[name]
    name = f"{name}_" if name in sys.modules else name
    loader = SourceFileLoader(name, path)
    module = sys.modules[name] = type(sys)(name)
    module.__file__, module.__spec__ = path, ModuleSpec(name, loader, origin=path)
    loader.exec_module(module)
    return module


def load_agent(name: str) -> tuple[ModuleType, Callable[..., Any]]:
    module, attribute = load(name)
    if not attribute:
        is_graph = not hasattr(module, "run_agent") and hasattr(module, "graph")
        attribute = "graph" if is_graph and hasattr(module.graph, "get_graph") else "run_agent"
    agent: Any = module
    for part in attribute.split("."):
        agent = getattr(agent, part, None)
    if hasattr(agent, "get_graph"):
        agent = import_module("jackstay.langgraph").agent(agent)
    fix = f"define `def {attribute}(world)` there, or name another function as MODULE:FUNCTION"
    if not callable(agent):
        file = getattr(module, "__file__", None) or module.__name__
        raise Unusable(f"{shown(file)} has no function `{attribute}`", fix)
    return module, agent


def takes_a_world(agent: Callable[..., Any]) -> bool:
    code = getattr(agent, "__code__", None)
    return code is None or bool(code.co_argcount or code.co_flags & VARARGS)


def shown(file: str) -> str:
    return file.removeprefix(FOLDER + os.sep)


def describe(error: BaseException) -> str:
    """Its type, its message, and the last place in the user's own code that it passed."""
    place, step = "", error.__traceback__
    while step:
        code = step.tb_frame.f_code
        if is_own(code.co_filename):
            place = f" ({shown(code.co_filename)}:{step.tb_lineno}, in {code.co_name})"
        step = step.tb_next
    try:
        message = str(error)
    except Exception:
        message = ""
    return f"{type(error).__name__}{': ' if message else ''}{message}{place}"
