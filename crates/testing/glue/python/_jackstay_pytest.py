"""A pytest plugin: leaves out the tests that the plan names, and gives each other one a scope."""

from __future__ import annotations

import inspect
import json
import os
import sys
from typing import Any, Generator

import _jackstay_process
import pytest
from _jackstay_calls import Profiler
from _jackstay_recorder import INSTALLED, LATE, SHARED

Wrapper = Generator[None, Any, None]

with open(os.environ["JACKSTAY_TRACE"] + "/plan.json", encoding="utf-8") as file:
    PLAN = json.load(file)
UNNEEDED = {os.path.join(PLAN["root"], path) for path in PLAN["unneeded"]}

# A hook of the project's own that starts so would run while the profiler rests.
BETWEEN_PHASES = ("pytest_runtest", "pytest_report", "pytest_exception", "pytest_warning")

process = _jackstay_process.start(is_child=False)
recorder = process.recorder

# By name, where each fixture that outlives a test is defined.
wide_fixtures: dict[str, set[str]] = {}
outcomes: list[bool] = []


def note_surroundings() -> None:
    note = process.world.note
    recorder.write({"scope": LATE})
    note("file", os.path.realpath(sys.executable), None)
    for folder in sys.path:
        if (folder + "/").endswith(INSTALLED):
            note("folder", folder, None)
    # These were loaded before anything could be watched.
    for module in list(sys.modules.values()):
        path = getattr(module, "__dict__", {}).get("__file__")
        if path and recorder.own[path]:
            note("file", path, None)


note_surroundings()


def path_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    # A part of the tests cannot be held to a threshold for them all.
    coverage = config.pluginmanager.get_plugin("_cov")
    if coverage and PLAN["skip"]:
        coverage.options.cov_fail_under = 0


if int(pytest.__version__.split(".")[0]) >= 7:

    def pytest_ignore_collect(collection_path: object) -> bool | None:
        return str(collection_path) in UNNEEDED or None


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Wrapper:
    file = collector.getparent(pytest.File)  # type: ignore[type-abstract]
    is_own = file is not None and not path_of(file).endswith("__init__.py")
    process.collected = path_of(file) if is_own else ""
    with recorder.within(
        f"file {process.collected[len(recorder.own.root) :]}" if is_own else SHARED
    ):
        yield
    process.collected = ""


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Wrapper:
    yield
    recorder.line["listed"] = [name_of(item) for item in items]
    skip, first = set(PLAN["skip"]), set(PLAN["first"])
    skipped = [item for item in items if name_of(item) in skip]
    items[:] = [item for item in items if name_of(item) not in skip]
    items.sort(key=lambda item: name_of(item) not in first)
    if skipped:
        config.hook.pytest_deselected(items=skipped)
    recorder.switch(SHARED)


class Pauser:
    """Lets the profiler rest but for a test's own three phases."""

    def __init__(self, profiler: Profiler) -> None:
        self.profiler = profiler

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Wrapper:
        self.profiler.resume()
        yield
        self.profiler.pause()

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call


def pytest_collection_finish(session: pytest.Session) -> None:
    manager = session.config.pluginmanager
    names = [name for name in vars(manager.hook) if name.startswith(BETWEEN_PHASES)]
    hooks = [it.function for name in names for it in getattr(manager.hook, name).get_hookimpls()]
    files = [it.__code__.co_filename for it in hooks if hasattr(it, "__code__")]
    if isinstance(recorder.calls, Profiler) and not any(recorder.own[it] for it in files):
        manager.register(Pauser(recorder.calls))


def name_of(item: pytest.Item) -> str:
    """Without the group that xdist adds."""
    name = item.nodeid
    return (
        name.rpartition("@")[0]
        if name.rfind("@") > max(name.rfind("]"), name.rfind("::"))
        else name
    )


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Wrapper:
    if fixturedef.scope == "function":
        yield
        return
    name, home = fixturedef.argname, fixturedef.baseid
    wide_fixtures.setdefault(name, set()).add(home)
    with recorder.within(f"fixture `{name}` ({home or 'everywhere'})"):
        yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_teardown(item: pytest.Item) -> Wrapper:
    # The request also knows those that the test asked for as it ran.
    names = getattr(getattr(item, "_request", None) or item, "fixturenames", ())
    for name in wide_fixtures.keys() & names:
        homes = [home for home in wide_fixtures[name] if item.nodeid.startswith(home.strip("."))]
        for home in homes or wide_fixtures[name]:
            recorder.add("shares", f"fixture `{name}` ({home or 'everywhere'})")
    yield


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    outcomes.append(not report.failed)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> Wrapper:
    outcomes.clear()
    with recorder.within(f"test:{name_of(item)}"):
        result = yield
        path = path_of(item)
        recorder.add("shares", f"file {path[len(recorder.own.root) :]}")
        recorder.add("shares", LATE)
        # A test that is skipped is never entered, and a doctest or the like is no function at all.
        function = getattr(item, "function", None) if isinstance(item, pytest.Function) else None
        code = getattr(inspect.unwrap(function), "__code__", None) if function else None
        if code is None:
            process.world.note("file", path, None)
        recorder.add("entered", recorder.place(code or compile("", path, "exec")))
        recorder.line["file"] = path
        if outcomes and not result.excinfo:
            recorder.line["passed"] = all(outcomes)


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        recorder.write({"trouble": f"`{report.nodeid}` could not be collected"})


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(error: object) -> None:
    if error:
        recorder.write({"trouble": "a worker of xdist's crashed"})


@pytest.hookimpl(hookwrapper=True)
def pytest_runtestloop() -> Wrapper:
    yield
    recorder.calls.resume()


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session: pytest.Session, exitstatus: int) -> None:
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and PLAN["skip"]:
        session.exitstatus = pytest.ExitCode.OK
    recorder.switch(SHARED)
