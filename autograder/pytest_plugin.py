"""`pytest tests/grading [--submission PATH]`: the graded checks as plain pytest tests.

The checks run as they always do, in a grader with a worker. Each is then reported as a test.
pytest loads this module at every start, so it imports the engine only once a suite turns up.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from autograder.report.model import Report


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    """Only for a run in an assignment, because another project may have an option of this name."""
    config: Any = pluginmanager.get_plugin("pytestconfig")
    here, args = config.invocation_params.dir, list(map(str, config.invocation_params.args))
    paths = [
        here / arg.partition("::")[0]
        for before, arg in zip(["", *args], args, strict=False)
        if not before.startswith("--submission") or "=" in before
    ]
    for path in [path.resolve() for path in paths if os.path.exists(path)] or [here]:
        if any(map(_is_assignment, (path, *path.parents))):
            parser.addoption("--submission", help="what to grade (default: the reference)")
            parser.addoption("--trust", action="store_true", help="run it even if unconfined")
            return


def _is_assignment(folder: Path) -> bool:
    return os.path.isfile(folder / "assignment.toml") and os.path.isdir(folder / "tests/grading")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> Any:
    for folder in module_path.parents:
        root = folder.parent.parent
        if folder.parts[-2:] == ("tests", "grading") and _is_assignment(root):
            return GradedFile.from_parent(parent, path=module_path, root=root)
    return None


class GradedFile(pytest.File):
    def __init__(self, *, root: Path, **options: Any) -> None:
        super().__init__(**options)
        self.root = root

    def collect(self) -> Iterator[pytest.Item]:
        from autograder.authoring.assignment import find_assignment
        from autograder.authoring.key_cache import key_for
        from autograder.common.errors import GraderFault

        try:
            assignment = find_assignment(self.root)
            checks = key_for(assignment).checks
        except GraderFault as fault:
            raise self.CollectError(f"The assignment is at fault: {fault}") from None
        for check in checks:
            file, _, name = check.id.partition("::")
            if assignment.suite / file == self.path.resolve():
                yield GradedCheck.from_parent(self, name=name, root=self.root, check=check.id)


class GradedCheck(pytest.Item):
    def __init__(self, *, root: Path, check: str, **options: Any) -> None:
        super().__init__(**options)
        self.root, self.check = root, check

    def runtest(self) -> None:
        from autograder.report.terminal import details_text

        submission = self.config.getoption("submission", None)
        path = self.config.invocation_params.dir / submission if submission else ""
        if path and not Path(path).exists():
            pytest.exit(f"There is no file or folder at {path}.", pytest.ExitCode.USAGE_ERROR)
        report = _report(self.root, str(path), self.config.getoption("trust", False))
        if report.fault:
            pytest.fail(f"The assignment is at fault: {report.fault}", pytrace=False)
        result = next(result for result in report.results if result.id == self.check)
        if result.skipped:
            pytest.skip(result.skipped)
        if result.failure:
            pytest.fail(details_text(report, result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


@cache
def _report(root: Path, submission: str, trust: bool) -> "Report":
    """Graded in another process, since one pytest session cannot hold a second."""
    import msgspec

    from autograder.report.model import Report

    command = [sys.executable, "-m", "autograder.pytest_plugin", str(root), submission]
    command += ["--trust"] * trust
    graded = subprocess.run(command, capture_output=True, check=False)
    if graded.returncode == pytest.ExitCode.USAGE_ERROR:
        pytest.exit(graded.stderr.decode(errors="replace"), graded.returncode)
    if graded.returncode:
        return Report(title="", fault=graded.stderr.decode(errors="replace")[-2000:])
    return msgspec.msgpack.decode(graded.stdout, type=Report)


def _grade(root: str, submission: str, trust: str = "") -> int:
    import msgspec

    from autograder.authoring.assignment import find_assignment
    from autograder.authoring.key_cache import key_for
    from autograder.common.errors import UsageError
    from autograder.deploy.startup import run_grader

    assignment = find_assignment(Path(root))
    path = Path(submission or assignment.reference).resolve()
    try:
        report = run_grader(
            assignment.settings,
            lambda: key_for(assignment),
            lambda grader: grader.grade(lambda: assignment.read(path), any_reading=not submission),
            assignment.private_from(path),
            must_confine=not (trust or assignment.owns(path)),
        )
    except UsageError as error:
        print(error, file=sys.stderr)
        return pytest.ExitCode.USAGE_ERROR
    sys.stdout.buffer.write(msgspec.msgpack.encode(report))
    return 0


if __name__ == "__main__":
    sys.exit(_grade(*sys.argv[1:]))
