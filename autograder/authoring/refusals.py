"""Refusing checks that look right to a pytest user, but could never run or never fail here."""

import ast
import inspect
from collections import Counter
from collections.abc import Iterator

from autograder.common.statements import names_in
from autograder.common.text import decode
from autograder.grading.suite import Suite, marking

_LOCAL_FIXTURES = {"capfd", "capfdbinary", "capsys", "capsysbinary", "monkeypatch", "tmp_path"}


def refuse_unsound_checks(suite: Suite) -> None:
    for name, item in suite.items.items():
        for fixture in sorted(_LOCAL_FIXTURES.intersection(item.fixturenames)):
            raise suite.fault(name, f"{fixture} cannot reach the student's code: it runs elsewhere")
    for path, module in {item.path: item.module for item in suite.items.values()}.items():
        file = path.relative_to(suite.folder).as_posix()
        for slip in _in_source(ast.parse(decode(path.read_bytes()))):
            raise suite.fault(file, slip)
        for name, value in vars(module).items():
            is_weighted = inspect.isfunction(value) and marking(value, "__weight__")
            if is_weighted and not name.startswith("test"):
                raise suite.fault(file, f"{name} has points, so its name must start with test")


def _in_source(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef):
            for name, uses in Counter(getattr(each, "name", "") for each in node.body).items():
                if uses > 1 and name.lower().startswith("test"):
                    yield f"{name} is defined twice, so the first never runs"
        elif isinstance(node, ast.FunctionDef):
            for statement in _asserts_on_arguments(node):
                yield (
                    f"line {statement.lineno} cannot fail, because the student's code gets a copy "
                    "of each argument. Use keeping_arguments."
                )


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
