"""Asks Pyright's language server where each name in a project is defined.

Usage: ask_pyright.py SERVER PROJECT. Prints the occurrences as JSON.
"""

from __future__ import annotations

import ast
import itertools
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

# A line from 1, and a column in bytes.
Place = tuple[int, int]

# Few enough that neither pipe fills while the other waits.
QUESTIONS_AT_ONCE = 50
# Python supplies these, and Pyright answers with the file that asks.
MODULE_ATTRIBUTES = ("__doc__", "__file__", "__name__", "__package__", "__path__", "__spec__")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Source:
    """The names that a file uses, and the variables that it assigns."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        self.text = data.decode()
        self.lines = data.splitlines(keepends=True)
        self.starts = [0, *itertools.accumulate(map(len, self.lines))]
        self.uses: list[Place] = []
        self.locals: set[Place] = set()
        # Every assignment of a variable or field, by each one of them.
        self.assignments: dict[Place, list[Place]] = {}
        self.variables: dict[tuple[ast.AST, str], list[Place]] = defaultdict(list)
        self.module = ast.parse(data)
        self.visit(self.module, self.module, None)

    def assign(self, owner: ast.AST, name: str, place: Place) -> None:
        """The first assignment is the definition, and the others are uses."""
        places = self.assignments[place] = self.variables[owner, name]
        if places:
            self.uses.append(place)
        places.append(place)

    def use_words(self, line: int, start: int, end: int) -> None:
        for word in re.finditer(rb"[A-Za-z_]\w*", self.lines[line - 1][start:end]):
            self.uses.append((line, start + word.start()))

    def use_quoted_types(self, node: ast.AST) -> None:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node.lineno == node.end_lineno:
                self.use_words(node.lineno, node.col_offset, node.end_col_offset or 0)
        else:
            for child in ast.iter_child_nodes(node):
                self.use_quoted_types(child)

    def visit(self, node: ast.AST, scope: ast.AST, owner: ast.ClassDef | None) -> None:
        if isinstance(node, ast.Name):
            self.visit_name(node, scope)
        elif isinstance(node, ast.Attribute):
            place = (node.end_lineno or 0, (node.end_col_offset or 0) - len(node.attr.encode()))
            is_own = isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")
            if owner and is_own and isinstance(node.ctx, ast.Store):
                self.assign(owner, node.attr, place)
            else:
                self.uses.append(place)
        elif isinstance(node, ast.alias):
            self.use_words(node.lineno, node.col_offset, node.col_offset + len(node.name))
        elif isinstance(node, ast.ImportFrom) and node.module:
            start = self.lines[node.lineno - 1].find(node.module.encode(), node.col_offset + 4)
            self.use_words(node.lineno, start, start + len(node.module))
        elif isinstance(node, (ast.ExceptHandler, ast.MatchAs, ast.MatchStar)) and node.name:
            for word in re.finditer(rf"\b{node.name}\b".encode(), self.lines[node.lineno - 1]):
                self.locals.add((node.lineno, word.start()))
        elif isinstance(node, ast.arg):
            # Pyright's place for `*args` is that of its stars.
            stars = self.lines[node.lineno - 1][: node.col_offset].rstrip(b"*")
            self.locals |= {(node.lineno, node.col_offset), (node.lineno, len(stars))}
        for parameter in getattr(node, "type_params", []):
            self.locals.add((parameter.lineno, parameter.col_offset))
        if annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
            self.use_quoted_types(annotation)
        if isinstance(node, (ast.ClassDef, *FUNCTIONS, *COMPREHENSIONS)):
            scope = node
        for child in ast.iter_child_nodes(node):
            self.visit(child, scope, node if isinstance(node, ast.ClassDef) else owner)

    def visit_name(self, node: ast.Name, scope: ast.AST) -> None:
        place = (node.lineno, node.col_offset)
        if node.id in MODULE_ATTRIBUTES:
            return
        if not isinstance(node.ctx, ast.Store):
            self.uses.append(place)
        elif isinstance(scope, (ast.Module, ast.ClassDef)):
            self.assign(scope, node.id, place)
        elif "global " in self.text and any(
            isinstance(it, ast.Global) and node.id in it.names for it in ast.walk(scope)
        ):
            self.assign(self.module, node.id, place)
        else:
            self.locals.add(place)

    def position(self, place: Place) -> dict[str, int]:
        before = self.lines[place[0] - 1][: place[1]].decode(errors="ignore")
        return {"line": place[0] - 1, "character": len(before.encode("utf-16-le")) // 2}

    def place(self, position: dict[str, int]) -> Place:
        line = self.lines[position["line"]].decode().encode("utf-16-le")
        before = line[: 2 * position["character"]].decode("utf-16-le")
        return position["line"] + 1, len(before.encode())


class Server:
    def __init__(self, program: str, project: Path) -> None:
        command = ["node", "--max-old-space-size=3000", program, "--stdio"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.numbers = itertools.count()
        folders = [{"uri": project.as_uri(), "name": project.name}]
        # A client that pulls diagnostics is sent none, which saves checking every file.
        able = {"textDocument": {"diagnostic": {"dynamicRegistration": True}}}
        self.ask("initialize", [{"workspaceFolders": folders, "capabilities": able}])
        self.send(method="initialized", params={})
        settings = {"python": {"analysis": {"autoSearchPaths": True}}}
        self.send(method="workspace/didChangeConfiguration", params={"settings": settings})

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        header = self.process.stdout.readline()
        if not header:
            sys.exit("Pyright ended before it had answered")
        self.process.stdout.readline()
        message: dict[str, Any] = json.loads(self.process.stdout.read(int(header.split(b":")[1])))
        return message

    def ask(self, method: str, questions: list[dict[str, Any]]) -> list[Any]:
        answers: dict[int, Any] = {}
        for start in range(0, len(questions), QUESTIONS_AT_ONCE):
            batch = questions[start : start + QUESTIONS_AT_ONCE]
            for question in batch:
                self.send(id=next(self.numbers), method=method, params=question)
            while len(answers) < start + len(batch):
                message = self.receive()
                if "method" not in message:
                    answers[message["id"]] = message.get("result")
                elif "id" in message:
                    self.send(id=message["id"], result=None)
        return [answers[number] for number in sorted(answers)]


def meaning(answer: list[dict[str, Any]], project: Path, sources: dict[Path, Source]) -> Any:
    defined, is_local = [], False
    for location in answer:
        path, span = Path(unquote(urlparse(location["uri"]).path)), location["range"]
        if not (source := sources.get(path)):
            continue
        name = path.relative_to(project).as_posix()
        if span["start"] == span["end"]:
            defined.append((name, 0))
        elif (place := source.place(span["start"])) in source.locals:
            is_local = True
        else:
            defined += [(name, line) for line, _ in source.assignments.get(place, [place])]
    if defined:
        return {"defined": list(dict.fromkeys(defined))}
    return "local" if is_local else "external"


def main() -> None:
    project, sources, occurrences = Path(sys.argv[2]).resolve(), {}, []
    for path in sorted([*project.rglob("*.py"), *project.rglob("*.pyi")]):
        try:
            sources[path] = Source(path)
        except (SyntaxError, ValueError, RecursionError, OSError) as error:
            print(f"left out {path}: {error}", file=sys.stderr)
    server = Server(sys.argv[1], project)
    for path, source in sources.items():
        document = {"uri": path.as_uri()}
        opened = {**document, "languageId": "python", "version": 1, "text": source.text}
        server.send(method="textDocument/didOpen", params={"textDocument": opened})
        positions = map(source.position, source.uses)
        questions = [{"textDocument": document, "position": it} for it in positions]
        answers = server.ask("textDocument/definition", questions)
        occurrences += [
            {
                "path": path.relative_to(project).as_posix(),
                "at": source.starts[line - 1] + column,
                "meaning": meaning(answer, project, sources),
            }
            for (line, column), answer in zip(source.uses, answers)
            if answer
        ]
    server.process.kill()
    json.dump(occurrences, sys.stdout)


if __name__ == "__main__":
    main()
