"""Works out which files a module's source reads."""

from __future__ import annotations

import ast
import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from _jackstay.loading import FOLDER

RUNS_CODE = {"exec", "eval", "__import__"}
OPAQUE = {
    *("system", "popen", "posix_spawn", "posix_spawnp", "chdir", "load_dotenv", "dotenv_values"),
    *("create_subprocess_exec", "create_subprocess_shell", "meta_path", "path_hooks"),
    *("glob", "rglob", "iterdir", "listdir", "scandir", "walk"),
    *(f"{verb}{form}" for verb in ("exec", "spawn") for form in ("l", "le", "lp", "v", "ve", "vp")),
}
READS_ITSELF = {"read_text", "read_bytes", "exists", "is_file", "is_dir", "stat"}
READS_ARGUMENT = {
    *("open", "FileIO", "ZipFile", "isfile", "isdir", "getsize", "loadtxt", "load_workbook"),
    *("read_csv", "read_json", "read_parquet", "read_excel", "from_file", "load_prompt"),
}
PATH_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Path": Path,
    "str": str,
    **{name: getattr(os.path, name) for name in ("join", "dirname", "abspath", "realpath")},
}
PATH_METHODS = {"resolve", "absolute", "with_name", "with_suffix", "joinpath"}
LONGEST_NAME = 200


class Unsure(Exception):
    pass


def name_of(node: ast.AST) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))


class Reads:
    def __init__(self, file: Path, tree: ast.AST) -> None:
        self.file = file
        self.nodes = list(ast.walk(tree))
        bound = Counter(
            node.arg if isinstance(node, ast.arg) else name_of(node)
            for node in self.nodes
            if isinstance(node, ast.arg) or isinstance(getattr(node, "ctx", None), ast.Store)
        )
        assigned = [it for it in self.nodes if isinstance(it, (ast.Assign, ast.AnnAssign))]
        self.constants = {
            target.id: node.value
            for node in assigned
            for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
            if isinstance(target, ast.Name) and bound[target.id] == 1 and node.value
        }

    def files(self) -> Iterator[Path]:
        calls = {id(node.func): node for node in self.nodes if isinstance(node, ast.Call)}
        for node in self.nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from self.mentioned(node.value)
            elif isinstance(node, ast.alias):
                is_renamed = node.asname and node.name in READS_ARGUMENT
                if is_renamed or node.name in OPAQUE:
                    raise Unsure
            elif isinstance(node, (ast.Name, ast.Attribute)):
                yield from self.used(node, calls.get(id(node)))

    def mentioned(self, text: str) -> Iterator[Path]:
        """A library may read any file that it is given the name of."""
        if 0 < len(text) < LONGEST_NAME and text.isprintable():
            yield from filter(os.path.isfile, (Path(FOLDER, text), self.file.parent / text))

    def used(self, node: ast.Name | ast.Attribute, call: ast.Call | None) -> Iterator[Path]:
        name, owner = name_of(node), getattr(node, "value", None)
        if owner and name_of(owner) == "world":
            return
        if owner and (name_of(owner), name) == ("sys", "path"):
            raise Unsure
        if name in RUNS_CODE or (name in OPAQUE and call):
            raise Unsure
        if call is None:
            if name in ("read_text", "read_bytes") or (name == "open" and not owner):
                raise Unsure
        elif owner and name in (*READS_ITSELF, "open") and not self.is_module(owner):
            yield Path(FOLDER, self.path(owner))
        elif name in READS_ARGUMENT or name in READS_ITSELF or self.is_config(node, call):
            if not call.args:
                raise Unsure
            yield Path(FOLDER, self.path(call.args[0]))

    def is_module(self, node: ast.expr) -> bool:
        return name_of(node) in ("path", "os", "io", "codecs", "gzip") and (
            name_of(node) not in self.constants and ast.unparse(node) != "path"
        )

    def is_config(self, node: ast.expr, call: ast.Call) -> bool:
        """As in `parser.read(name)` and `sqlite3.connect(name)`."""
        is_database = name_of(getattr(node, "value", node)) in ("sqlite3", "duckdb")
        is_count = all(isinstance(getattr(it, "value", None), int) for it in call.args)
        return (name_of(node) == "read" and not is_count) or is_database

    def path(self, node: ast.expr) -> Any:
        try:
            return self.value(node)
        except (TypeError, AttributeError, IndexError) as error:
            raise Unsure from error

    def value(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name) and node.id == "__file__":
            return str(self.file)
        if isinstance(node, ast.Name) and node.id in self.constants:
            return self.value(self.constants[node.id])
        if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Div, ast.Add)):
            left, right = self.value(node.left), self.value(node.right)
            return left / right if isinstance(node.op, ast.Div) else left + right
        if isinstance(node, ast.Attribute) and node.attr in ("parent", "parents"):
            return getattr(self.value(node.value), node.attr)
        if isinstance(node, ast.Subscript):
            return self.value(node.value)[self.value(node.slice)]
        if isinstance(node, ast.Call) and not node.keywords:
            name, arguments = name_of(node.func), [self.value(it) for it in node.args]
            if isinstance(node.func, ast.Attribute) and name in PATH_METHODS:
                return getattr(self.value(node.func.value), name)(*arguments)
            if name in PATH_FUNCTIONS:
                return PATH_FUNCTIONS[name](*arguments)
        raise Unsure
