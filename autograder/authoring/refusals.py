"""Refusing checks that look right to a pytest user, but could never run or never fail here."""

import ast
import builtins
import inspect
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pytest

from autograder.common.statements import names_in
from autograder.common.text import decode
from autograder.grading.suite import Suite, marking

_PRINTING = "Write observed(student.NAME, ..., stdin=TEXT), and look at its .stdout"
_FILES = "Pass data_file(NAME, TEXT), and find what is written in observed(...).files"
_REPLACING = (
    "To replace one of the student's own names, write student.NAME = VALUE. For input and "
    "output, write observed(student.NAME, ..., stdin=TEXT)"
)
_LOCAL_FIXTURES = {
    **dict.fromkeys(("capfd", "capfdbinary", "capsys", "capsysbinary"), _PRINTING),
    **dict.fromkeys(("tmp_path", "tmpdir"), _FILES),
    "monkeypatch": _REPLACING,
}
_ELSEWHERE = "cannot reach the student's code, which runs in another process"


def refuse_unsound_checks(suite: Suite) -> None:
    for name, item in suite.items.items():
        for fixture in sorted(_LOCAL_FIXTURES.keys() & item.fixturenames):
            line = inspect.unwrap(item.function).__code__.co_firstlineno
            raise suite.fault(
                name, f"line {line}: {fixture} {_ELSEWHERE}. {_LOCAL_FIXTURES[fixture]}."
            )
    for path, module in {item.path: item.module for item in suite.items.values()}.items():
        file = path.relative_to(suite.folder).as_posix()
        for problem in _in_source(_parsed(path), set(suite.kinds)):
            raise suite.fault(file, problem)
        for name, value in vars(module).items():
            is_weighted = inspect.isfunction(value) and marking(value, "__weight__")
            if is_weighted and not name.startswith("test"):
                raise suite.fault(file, f"{name} has points, so its name must start with test")


@cache
def _parsed(path: Path) -> ast.Module:
    return ast.parse(decode(path.read_bytes()))


def _in_source(tree: ast.Module, own: set[str]) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef):
            for name, uses in Counter(getattr(each, "name", "") for each in node.body).items():
                if uses > 1 and name.lower().startswith("test"):
                    yield f"{name} is defined twice, so the first never runs"
        elif isinstance(node, ast.Call | ast.Assign) and (problem := _out_of_reach(node, own)):
            yield f"line {node.lineno}: {problem}."


def _out_of_reach(node: ast.Call | ast.Assign, own: set[str]) -> str:
    """What acts on this process, where the student's code is not. `own` are its names."""
    if isinstance(node, ast.Assign):
        target = ast.unparse(node.targets[0])
        is_console = target in ("sys.stdin", "sys.stdout") or target.startswith("builtins.")
        return f"setting {target} {_ELSEWHERE}. {_PRINTING}" if is_console else ""
    *_, before, name = ["", *ast.unparse(node.func).split(".")]
    if name == "redirect_stdout":
        return f"{name} {_ELSEWHERE}. {_PRINTING}"
    if name == "check_submitted_files":
        return "check_submitted_files is not needed: the grader names missing files. Delete it"
    if "patch" in (name, before) and node.args:
        first = node.args[0]
        target = str(first.value) if isinstance(first, ast.Constant) else ast.unparse(first)
        module, *rest = target.split(".")
        rest += [ast.unparse(each).strip("'") for each in node.args[1:2] if name == "object"]
        if module not in (*own, "student") or len(rest) != 1 or hasattr(builtins, rest[0]):
            return f"patching {target} {_ELSEWHERE}. {_REPLACING}"
    return ""


def assertion_on_an_argument(item: pytest.Function) -> int | None:
    """The line of an assertion that cannot fail, since the student's code gets only a copy."""
    for node in ast.walk(_parsed(item.path)):
        if isinstance(node, ast.FunctionDef) and node.name == item.originalname:
            for statement in _asserts_on_arguments(node):
                return statement.lineno
    return None


def _asserts_on_arguments(check: ast.FunctionDef) -> Iterator[ast.stmt]:
    """Those after a call that involve only what was passed to it, and earlier copies of that."""
    own = {each.arg for each in check.args.args} | names_in(check, ast.Store)
    passed: set[str] = set()
    copies: set[str] = set()
    for position, statement in enumerate(check.body):
        used = names_in(statement, ast.Load) & own
        is_assert = "assert" in ast.unparse(statement).partition("(")[0]
        if is_assert and used & passed and used <= passed | copies:
            yield statement
        if arguments := set(_passed_to_student(statement)):
            passed |= arguments
            for earlier in check.body[:position]:
                if (read := names_in(earlier, ast.Load)) & arguments and read & own <= arguments:
                    copies |= names_in(earlier, ast.Store)
        passed -= names_in(statement, ast.Store)
        copies -= names_in(statement, ast.Store)


def _passed_to_student(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("student."):
            values = [*node.args, *(keyword.value for keyword in node.keywords)]
            yield from (value.id for value in values if isinstance(value, ast.Name))
