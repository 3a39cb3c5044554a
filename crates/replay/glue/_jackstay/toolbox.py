"""Finds an agent's real tools, in whichever of the usual forms they are kept."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from types import ModuleType
from typing import Any

from _jackstay.loading import Unusable, describe, load

HOLDERS = ("TOOLS", "build_world", "make_world", "build_tools", "WORLD", "tools")


class Toolbox:
    def __init__(self, holder: Any, module: ModuleType) -> None:
        if isinstance(holder, (list, tuple, set)):
            holder = {getattr(it, "name", None) or it.__name__: it for it in holder}
        self.holder = holder
        self.module = module

    def names(self) -> list[str]:
        if isinstance(self.holder, Mapping):
            return list(self.holder)
        public = (name for name in dir(self.holder) if not name.startswith("_"))
        return [name for name in public if name != "call" and self.function(name)]

    def function(self, tool: str) -> Any:
        if isinstance(self.holder, Mapping):
            return self.holder.get(tool)
        if tool.startswith("_"):
            return None
        method = getattr(self.holder, tool, None)
        if isinstance(self.holder, ModuleType):
            # What a module imports for its own use is no tool.
            is_exported = tool in getattr(self.holder, "__all__", ())
            is_own = getattr(method, "__module__", None) == self.holder.__name__
            return method if is_exported or is_own or hasattr(method, "invoke") else None
        if callable(method):
            return method
        # The world may be plain data, which the functions beside it take first.
        function = getattr(self.module, tool, None)
        if callable(function) and parameters_of(function)[:1] == ["world"]:
            return partial(function, self.holder)
        return None

    def parameters(self, tool: str) -> list[str]:
        return parameters_of(self.function(tool))

    def find(self, tool: str) -> Callable[[dict[str, Any]], Any]:
        function = self.function(tool)
        if hasattr(function, "invoke"):
            return lambda args: function.invoke(args)
        if function is not None:
            return partial(apply, function)
        dispatch = getattr(self.holder, "call", None)
        if callable(dispatch):
            if spreads(dispatch) and len(parameters_of(dispatch)) < 2:
                return lambda args: dispatch(tool, **args)
            return partial(dispatch, tool)
        return partial(missing, tool)


def missing(tool: str, args: dict[str, Any]) -> Any:
    raise LookupError(f"there is no tool named {tool}")


def apply(function: Callable[..., Any], args: dict[str, Any]) -> Any:
    names = parameters_of(function)
    if len(names) == 1 and names[0] not in args and not spreads(function):
        if names[0] in ("args", "arguments", "params"):
            return function(args)
        if len(args) == 1:
            return function(*args.values())
    return function(**args)


def signature_of(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def parameters_of(function: Any) -> list[str]:
    unnamed = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return [it.name for it in signature_of(function) if it.kind not in unnamed]


def spreads(function: Any) -> bool:
    return any(it.kind == it.VAR_KEYWORD for it in signature_of(function))


def holder_in(module: ModuleType, attribute: str) -> Any:
    for name in [attribute] if attribute else HOLDERS:
        holder = getattr(module, name, None)
        if isinstance(holder, ModuleType):
            return holder_in(holder, "") or Toolbox(holder, holder)
        if isinstance(holder, (list, tuple)) and any(isinstance(it, (str, dict)) for it in holder):
            # These only describe tools, for a model.
            continue
        if inspect.isroutine(holder) or inspect.isclass(holder):
            try:
                holder = holder()
            except Exception as error:
                raise Unusable(f"`{name}()` raised {describe(error)}", "mend it") from None
        if holder is not None:
            return Toolbox(holder, module)
    return None


def find_toolbox(agent: ModuleType, named: str) -> Toolbox | None:
    if not named:
        found: Toolbox | None = holder_in(agent, "")
        return found
    module, attribute = load(named)
    found = holder_in(module, attribute)
    if attribute and not found:
        raise Unusable(f"`{module.__name__}` has no `{attribute}`", "check `--tools`")
    return found or Toolbox(module, module)
