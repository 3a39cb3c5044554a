"""Prints the seconds that CPython takes to read and parse the Python files below this folder."""

import ast
import contextlib
import time
from pathlib import Path

paths = list(Path().rglob("*.py"))
start = time.perf_counter()
for path in paths:
    with contextlib.suppress(SyntaxError):
        ast.parse(path.read_bytes())
print(time.perf_counter() - start)
