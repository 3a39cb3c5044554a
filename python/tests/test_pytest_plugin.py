import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/force_push"
RULE = "never run git push --force"


@pytest.fixture
def project(tmp_path: Path, jackstay: Any) -> Path:
    shutil.copytree(EXAMPLE, tmp_path / "push")
    scars = tmp_path / ".jackstay/scars"
    scars.mkdir(parents=True)
    agents = ["--bad", "push.reckless", "--good", "push.fixed"]
    jackstay("admit", "push/cassette.json", "-r", RULE, *agents, "--id", "push", "-o", str(scars))
    (scars / "plain.yaml").write_text("rule: never run npm install\nwhy: We use pnpm.\n")
    (tmp_path / "test_own.py").write_text("def test_own(): ...")
    (tmp_path / "pytest.ini").write_text("[pytest]\njackstay_agent = push.fixed\n")
    return tmp_path


def run(project: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    return subprocess.run(command, cwd=project, capture_output=True, text=True).stdout


def test_scars_run_with_the_whole_suite_or_when_named(project: Path) -> None:
    assert "\n2 passed in" in run(project)
    assert "\n2 passed in" in run(project, ".")
    assert "\n1 passed in" in run(project, "test_own.py")
    assert "\n1 passed in" in run(project, ".jackstay/scars/push.yaml")
    assert "\n1 passed in" in run(project, "-o", "jackstay_agent=")


def test_other_tests_beside_the_scars_still_run(project: Path) -> None:
    (project / ".jackstay/scars").rename(project / "scars")
    (project / "scars/test_beside.py").write_text("def test_beside(): ...")
    assert "\n3 passed in" in run(project, "-o", "jackstay_scars=scars")
    assert "\n2 passed in" in run(project, "-o", "jackstay_scars=scars", "-o", "jackstay_agent=")


def test_a_failure_names_the_rule_and_the_call(project: Path) -> None:
    output = run(project, "--jackstay-agent", "push.reckless")
    assert "1 failed, 1 passed" in output
    assert f"rule: {RULE}" in output
    assert "git push --force origin main" in output


def test_a_damaged_scar_fails_alone(project: Path) -> None:
    (project / ".jackstay/scars/torn.yaml").write_text("rule: [\n")
    output = run(project)
    assert "1 failed, 2 passed" in output
    assert "torn.yaml" in output
