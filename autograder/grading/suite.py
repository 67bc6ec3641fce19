"""A pytest session that collects the checks once and runs any of them on demand."""

import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from autograder.common.errors import GraderFault
from autograder.grading.calls import Solution
from autograder.grading.key import Key

T = TypeVar("T")
Body = Callable[[Callable[..., object]], None]

_UNUSED_PLUGINS = (
    *("cacheprovider", "doctest", "faulthandler", "junitxml", "logging", "pastebin", "stepwise"),
    *("threadexception", "unraisableexception", "warnings"),
)


class Suite:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.items: dict[str, pytest.Function] = {}
        self._body: Body | None = None
        self._error: BaseException | None = None

    def run(self, check: str, body: Body) -> None:
        """Set up a check's fixtures and hand `body` the check, ready to be called with a case."""
        item = self.items[check]
        self._body, self._error = body, None
        with redirect_stdout(io.StringIO()), np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            runtestprotocol(item, log=False, nextitem=item.session)  # type: ignore[arg-type]
        if self._error:
            raise self._error

    def fault(self, check: str, cause: object) -> GraderFault:
        is_plain = isinstance(cause, str | GraderFault)
        why = cause if is_plain else f"{type(cause).__name__}: {cause}"
        return GraderFault(f"tests/grading/{check}: {why}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        wanted = pyfuncitem._fixtureinfo.argnames
        assert self._body
        self._body(partial(pyfuncitem.obj, **{name: pyfuncitem.funcargs[name] for name in wanted}))
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Keeps the exception itself, and spares pytest the work of rendering it."""
        if call.excinfo and not self._error:
            self._error = call.excinfo.value
        outcome = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)  # type: ignore[arg-type]

    @pytest.fixture(scope="session")
    def student(self) -> Solution:
        return Solution("student")

    @pytest.fixture(scope="session")
    def reference(self) -> Solution:
        return Solution("reference")

    # gradescope-utils passes these two itself. As fixtures, they need no default in a check.
    @pytest.fixture(scope="session")
    def set_score(self) -> None:
        return None

    @pytest.fixture(scope="session")
    def set_leaderboard_value(self) -> None:
        return None


def layers(check: object) -> Iterator[dict[str, Any]]:
    """The attributes of a check and of each function that it wraps, outermost first."""
    check = getattr(check, "__func__", check)
    while check is not None:
        yield vars(check)
        check = getattr(check, "__wrapped__", None)


def marking(check: object, name: str, default: Any = None) -> Any:
    return next((layer[name] for layer in layers(check) if name in layer), default)


class _Driver(Generic[T]):
    """Runs a job in the place of pytest's own loop."""

    def __init__(self, suite: Suite, job: Callable[[Suite], T]) -> None:
        self.suite, self.job = suite, job
        self.streams = sys.stdout, sys.stderr
        self.results: list[T] = []
        self.error: BaseException | None = None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and not self.error:
            self.error = self.suite.fault(report.nodeid, f"cannot be loaded\n{report.longreprtext}")

    def pytest_keyboard_interrupt(self) -> None:
        self.error = self.error or KeyboardInterrupt()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            for item in session.items:
                if type(item) is not pytest.Function:
                    raise self.suite.fault(item.nodeid, "write it as a function, not a TestCase")
                self.suite.items[item.nodeid] = item
            if not self.error:
                with redirect_stdout(self.streams[0]), redirect_stderr(self.streams[1]):
                    self.results.append(self.job(self.suite))
        except BaseException as error:
            self.error = error
        return True


def with_suite(folder: Path, job: Callable[[Suite], T]) -> T:
    """Collect the checks in a folder, untouched by any pytest settings around, and run the job."""
    driver = _Driver(Suite(folder), job)
    options = ["-s", "--tb=short", "--color=no", "-o", "addopts=", "-c", os.devnull]
    options += [f"--rootdir={folder}", f"--confcutdir={folder}"]
    options += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
    chatter = io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(chatter), redirect_stderr(chatter):
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            patch.delenv(variable, raising=False)
        patch.setattr(sys, "path", list(sys.path))
        patch.setattr(sys, "dont_write_bytecode", True)
        pytest.main([str(folder), *options], plugins=[driver.suite, driver])
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__") if module else "").startswith(str(folder)):
            del sys.modules[name]
    if driver.error:
        raise driver.error
    if not driver.results:
        raise GraderFault(f"tests/grading cannot be loaded:\n{chatter.getvalue()[-2000:]}")
    return driver.results[0]


def with_suite_of(key: Key, folder: Path, job: Callable[[Suite], T]) -> T:
    """Write a key's checks into an empty folder, and collect them there."""
    for name, source in key.suite.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source, encoding="utf-8")
    return with_suite(folder, job)
