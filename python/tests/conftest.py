from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest


@pytest.fixture
def jackstay(tmp_path: Path) -> Callable[..., Any]:
    """Runs `jackstay scar ... --json` in an empty folder, and gives what it prints."""

    def run(*arguments: str) -> Any:
        done = subprocess.run(
            ["jackstay", "scar", *arguments, "--json"],
            cwd=tmp_path,
            env={**os.environ, "JACKSTAY_PYTHON": sys.executable},
            capture_output=True,
            text=True,
        )
        assert done.returncode in (0, 3), done.stderr
        return json.loads(done.stdout)

    return run
