"""Makes a test of each scar that has a cassette, once an agent is named."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

SETTINGS = {
    "agent": "a Python module with run_agent(world), to replay the scars against",
    "agent_cmd": "a command to replay the scars against, in place of a module",
    "scars": "the folder of scars (default: .jackstay/scars)",
    "args": "more options for `jackstay scar run`, such as '--runs 20'",
    "binary": "the jackstay program (default: beside this Python, or on the PATH)",
}
SCAR_SUFFIXES = (".yaml", ".yml", ".json")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("jackstay")
    for name, text in SETTINGS.items():
        group.addoption(f"--jackstay-{name.replace('_', '-')}", help=text)
        parser.addini(f"jackstay_{name}", text)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "jackstay: the replay of a scar")


def setting(config: pytest.Config, name: str) -> str:
    return str(config.getoption(f"jackstay_{name}") or config.getini(f"jackstay_{name}"))


def agent_options(config: pytest.Config) -> list[str]:
    """The command line's agent, of either kind, comes before the ini file's."""
    for read in (config.getoption, config.getini):
        for name in ("agent", "agent_cmd"):
            if value := read(f"jackstay_{name}"):
                return [f"--{name.replace('_', '-')}={value}"]
    return []


def scar_folder(config: pytest.Config) -> Path:
    if named := setting(config, "scars"):
        return config.rootpath / named
    folders = [it / ".jackstay/scars" for it in (config.rootpath, *config.rootpath.parents)]
    return next(filter(Path.is_dir, folders), folders[0])


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    """pytest looks neither in a hidden folder nor outside `testpaths`, so scars are added here."""
    report = (yield).get_result()
    config = collector.config
    if not isinstance(collector, pytest.Session) or not agent_options(config):
        return
    folders = (config.rootpath, scar_folder(config), scar_folder(config).parent)
    is_narrowed = config.args_source == config.ArgsSource.ARGS and not any(
        config.invocation_params.dir / it in folders for it in config.args
    )
    is_asked = config.getoption("jackstay_agent") or config.getoption("jackstay_agent_cmd")
    if is_asked or not is_narrowed:
        known = {it.path for it in report.result}
        files = [it for it in sorted(scar_folder(config).glob("*")) if it not in known]
        report.result.extend(filter(None, (scar_file(it, collector) for it in files)))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ScarFile | None:
    is_ours = agent_options(parent.config) and file_path.parent == scar_folder(parent.config)
    return scar_file(file_path, parent) if is_ours else None


def scar_file(path: Path, parent: pytest.Collector) -> ScarFile | None:
    if path.suffix.lower() not in SCAR_SUFFIXES or not path.is_file():
        return None
    return ScarFile.from_parent(parent, path=path)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """A scar that pytest has also found by itself runs once."""
    scars = {it.path: it for it in items if isinstance(it, ScarTest)}
    items[:] = [it for it in items if not isinstance(it, ScarTest) or scars[it.path] is it]


class ScarFile(pytest.File):
    def collect(self) -> Iterator[ScarTest]:
        try:
            text = self.path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError:
            text = ""
        # Only a whole scar with no cassette is left out. A damaged one is for the test to report.
        if "cassette" in text or not re.search(r"^rule:.*^why:", text, re.MULTILINE | re.DOTALL):
            test = ScarTest.from_parent(self, name=self.path.stem)
            test.add_marker("jackstay")
            yield test


class ScarTest(pytest.Item):
    def runtest(self) -> None:
        config = self.config
        command = [binary(config), "scar", "run", "--scars", str(self.path)]
        command += [*agent_options(config), *shlex.split(setting(config, "args"))]
        try:
            done = subprocess.run(
                [*command, "--json"],
                cwd=config.rootpath,
                env={"JACKSTAY_PYTHON": sys.executable, **os.environ},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
        except OSError as error:
            fix = "install Jackstay, or name it with --jackstay-binary"
            message = f"cannot start `{command[0]}`: {error.strerror}; {fix}"
            raise pytest.fail.Exception(message, pytrace=False) from None
        try:
            report = json.loads(done.stdout)
        except ValueError:
            report = {}
        if done.returncode != 0:
            lines = [*explain(report), done.stderr.strip(), f"To see it: {shlex.join(command)}"]
            pytest.fail("\n".join(filter(None, lines)), pytrace=False)
        if all(it["status"] == "skipped" for it in report["scars"]):
            pytest.skip("; ".join(it["detail"] for it in report["scars"]) or "nothing to replay")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scar {self.name}"


def binary(config: pytest.Config) -> str:
    beside = shutil.which("jackstay", path=Path(sys.executable).parent)
    return setting(config, "binary") or beside or "jackstay"


def explain(report: dict[str, Any]) -> Iterator[str]:
    yield report.get("obstacle") or ""
    for it in report.get("scars", ()):
        if it["status"] in ("blocked", "damaged"):
            yield f"{it['file']}:{it['line']}: {it['status']}: {it['detail']}"
            yield f"  rule: {it['rule']}" if it["rule"] else ""
