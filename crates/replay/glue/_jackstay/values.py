"""Between Python's values and exceptions, and the JSON of a trace."""

from __future__ import annotations

import base64
import builtins
import dataclasses
import enum
import math
import os
from collections.abc import Collection, Mapping, Set
from typing import Any

from _jackstay.world import RETURNED

DEEPEST = 100


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """`value` as JSON would hold it."""
    if isinstance(value, enum.Enum):
        return plain(value.value, within)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (bytes, bytearray, memoryview)):
        try:
            return bytes(value).decode()
        except UnicodeDecodeError:
            return {"base64": base64.b64encode(value).decode()}
    if id(value) in within or len(within) > DEEPEST:
        return "..."
    within = (*within, id(value))
    value = opened(value)
    if isinstance(value, Mapping):
        return {str(plain(key, within)): plain(it, within) for key, it in value.items()}
    if isinstance(value, Set):
        return sorted((plain(it, within) for it in value), key=repr)
    if isinstance(value, Collection) and not isinstance(value, str):
        return [plain(it, within) for it in value]
    return plain(value, within)


def opened(value: Any) -> Any:
    """An object's fields or items, or else its text."""
    kind = type(value)
    if dataclasses.is_dataclass(kind):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)}
    if hasattr(kind, "__fields__") and not hasattr(kind, "model_dump"):
        return value.dict()
    for method in ("model_dump", "_asdict", "isoformat", "tolist", "to_dict"):
        if hasattr(kind, method):
            return getattr(value, method)()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Collection):
        return value
    if kind.__str__ is object.__str__:  # type: ignore[comparison-overlap]
        # Its text would hold an address, which differs from run to run.
        names = getattr(value, "__dict__", None) or getattr(kind, "__slots__", ())
        fields = {it: getattr(value, it, None) for it in names if not it.startswith("_")}
        return fields or f"<{kind.__name__}>"
    return str(value)


def failure(error: Exception) -> dict[str, Any]:
    """The reply that stands for an exception."""
    is_key = isinstance(error, KeyError) and len(error.args) == 1
    message = str(error.args[0] if is_key else error)
    return {"response": {"error": message}, "error": name_of(type(error))}


def name_of(kind: type) -> str:
    is_ambiguous = kind.__name__ == RETURNED or getattr(builtins, kind.__name__, kind) is not kind
    return f"{kind.__module__}.{kind.__name__}" if is_ambiguous else kind.__name__


def exception(name: str, response: Any) -> Exception:
    """An exception that the agent's `except` catches as it did the recorded one."""
    message = response.get("error", response) if isinstance(response, dict) else response
    kinds = classes_named(name)
    try:
        [kind] = kinds
        error = kind(message)
        if str(error) in (str(message), repr(message)):
            return error
    except Exception:
        pass
    # The class is unknown, or is one of several, or wants other arguments.
    members = {"__init__": Exception.__init__, "__str__": Exception.__str__}
    try:
        made: Exception = type(name, (*reversed(kinds), Exception), members)(message)
    except TypeError:
        made = type(name, (Exception,), {})(message)
    return made


def classes_named(name: str) -> list[type[Exception]]:
    built_in = getattr(builtins, name, None)
    if isinstance(built_in, type) and issubclass(built_in, Exception):
        return [built_in]
    kinds = [Exception]
    for kind in kinds:
        kinds.extend(type.__subclasses__(kind))
    named = (it for it in kinds if name_of(it) == name and it.__module__ != __name__)
    return list(dict.fromkeys(named))
