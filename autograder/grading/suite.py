"""A pytest session that collects the checks once and runs any of them on demand."""

import io
import os
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import pytest
from _pytest.runner import runtestprotocol

from autograder.common.errors import GraderFault
from autograder.common.settings import Settings
from autograder.grading.calls import CONTEXT, current_context
from autograder.grading.guard import guarded, guarding_unpickling, unguarded
from autograder.grading.key import Key
from autograder.grading.linked_inputs import LOCATE_FILE, DataFile
from autograder.grading.solution import Kinds, Solution, imported_variables
from autograder.grading.unittest_cases import is_test_case, run_test_case

T = TypeVar("T")
Body = Callable[[Callable[..., object]], object]

_UNUSED_PLUGINS = (
    *("cacheprovider", "doctest", "faulthandler", "junitxml", "logging", "pastebin", "stepwise"),
    *("threadexception", "unraisableexception", "warnings"),
)


class Suite:
    def __init__(self, folder: Path, settings: Settings, kinds: Kinds) -> None:
        self.folder, self.settings, self.kinds = folder, settings, kinds
        self.items: dict[str, pytest.Function] = {}
        self._ready: dict[str, Callable[..., object]] = {}  # Checks that need no new set-up.
        self._body: Body | None = None
        self._error: BaseException | None = None

    def run(self, check: str, body: Body) -> None:
        """Hand `body` the check, ready to be called with a case's inputs."""
        item = self.items[check]
        with redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if check in self._ready:
                body(self._ready[check])
            elif is_test_case(item):
                body(_WholeCase(item, lambda inputs: run_test_case(item, inputs)))
            elif _has_fixtures_for_each_case(item):
                body(
                    _WholeCase(item, lambda inputs: self._set_up(item, lambda test: test(**inputs)))
                )
            elif any(imported_variables(item.obj)):
                self._set_up(
                    item, lambda test: body(_WholeCase(item, lambda inputs: test(**inputs)))
                )
            elif _can_stay_set_up(item):
                self._set_up(item, partial(self._ready.__setitem__, check))
                body(self._ready[check])
            else:
                self._set_up(item, body)

    def _set_up(self, item: pytest.Function, body: Body) -> None:
        self._body, self._error = body, None
        with guarded():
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
        test = partial(pyfuncitem.obj, **{name: pyfuncitem.funcargs[name] for name in wanted})
        # guard.py's rules are in force while fixtures are set up. Outside a case, `_body` is the
        # engine's loop over the cases, so they are lifted. run_case applies them to each case.
        with nullcontext() if current_context().in_case else unguarded():
            self._body(test)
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
        return Solution("student", "", self.settings, self.kinds)

    @pytest.fixture(scope="session")
    def reference(self) -> Solution:
        return Solution("reference", "", self.settings, self.kinds)

    # gradescope-utils passes these two itself. As fixtures, they need no default in a check.
    @pytest.fixture(scope="session")
    def set_score(self) -> None:
        return None

    @pytest.fixture(scope="session")
    def set_leaderboard_value(self) -> None:
        return None


@dataclass
class _WholeCase:
    """A check that is set up anew for each case, as its set-up may use the student's code."""

    item: pytest.Function
    run: Callable[[dict[str, Any]], object]

    @property
    def func(self) -> object:
        return self.item.function

    def __call__(self, **inputs: Any) -> None:
        with pytest.MonkeyPatch.context() as patch:
            for names, name, variable in imported_variables(self.func):
                patch.setitem(names, name, variable.value())
            self.run(inputs)


def _has_fixtures_for_each_case(item: pytest.Function) -> bool:
    """Whether it uses a fixture of function scope, or setup_function, of the suite's own."""
    return any(
        fixture.scope == "function"
        and (name.startswith("_xunit") or not fixture.func.__module__.startswith("_pytest"))
        for name, fixtures in item._fixtureinfo.name2fixturedefs.items()
        for fixture in fixtures
    )


def _can_stay_set_up(item: pytest.Function) -> bool:
    """Whether it is given only the engine's own fixtures, which are never torn down."""
    fixtures = item._fixtureinfo.name2fixturedefs
    return not item.cls and all(
        name in fixtures and fixtures[name][-1].func.__module__ == __name__
        for name in item.fixturenames
    )


def layers(check: object) -> Iterator[dict[str, Any]]:
    """The attributes of a check and of each function that it wraps, outermost first."""
    check = getattr(check, "__func__", check)
    while check is not None:
        yield vars(check)
        check = getattr(check, "__wrapped__", None)


def marking(check: object, name: str, default: Any = None) -> Any:
    """An attribute that a decorator such as @weight set, however the check was wrapped after."""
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
                assert isinstance(item, pytest.Function)
                self.suite.items[item.nodeid] = item
            if not self.error:
                with redirect_stdout(self.streams[0]), redirect_stderr(self.streams[1]):
                    self.results.append(self.job(self.suite))
        except BaseException as error:
            self.error = error
        return True


def with_suite(folder: Path, settings: Settings, kinds: Kinds, job: Callable[[Suite], T]) -> T:
    """Collect the checks in a folder, untouched by any pytest settings around, and run the job."""
    driver = _Driver(Suite(folder, settings, kinds), job)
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
        for load in ("load", "loads"):
            patch.setattr(pickle, load, guarding_unpickling(getattr(pickle, load)))
        # `from calculator import Calculator` must never find the student's own file.
        for own in set(map(settings.module_of, settings.functions)):
            if own not in sys.modules and not any(folder.rglob(f"{own}.py")):
                patch.setitem(sys.modules, own, Solution("student", own, settings, kinds))
        LOCATE_FILE.set(partial(_locate, folder))
        pytest.main([str(folder), *options], plugins=[driver.suite, driver])
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__") if module else "").startswith(str(folder)):
            del sys.modules[name]
    if driver.error:
        raise driver.error
    if not driver.results:
        raise GraderFault(f"tests/grading cannot be loaded:\n{chatter.getvalue()[-2000:]}")
    return driver.results[0]


def _locate(folder: Path, file: DataFile) -> Path:
    """Where the suite's own code can open a data file."""
    context = CONTEXT.get()
    is_drawing = context is None or (not context.in_case and (folder / "data" / file.name).exists())
    if is_drawing and file.content is None:  # The key is being recorded, so the original is here.
        own, template = folder / "data" / file.name, folder.parents[1] / "student_template"
        return own if own.exists() else template / file.name
    return current_context().locate(file)


def with_suite_of(key: Key, folder: Path, job: Callable[[Suite], T]) -> T:
    """Write a key's checks into an empty folder, and collect them there."""
    for name, source in key.suite.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source, encoding="utf-8")
    return with_suite(folder, key.settings, key.kinds, job)
