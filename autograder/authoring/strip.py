"""The copy of the suite that a key carries: only what replaying the key's checks needs.

Strategies, examples, adapters, @recorded functions and the checks that are left out all spell
out parts of the answer. They go, and so does everything that only they use.

This works from names, so it can err both ways. Keeping too little shows when the reference is
replayed, and leaks.py refuses a kit that keeps too much.
"""

import ast
import inspect
import re
import sys
import unittest
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pytest

from autograder.common.errors import GraderFault
from autograder.common.statements import (
    DEFINITIONS,
    IMPORTS,
    bound_and_read,
    is_future_import,
    needed,
    one_import_each,
)
from autograder.common.text import decode
from autograder.grading.suite import Suite, marking
from autograder.inputs import InputDecorator, examples

_FOR_RECORDING = re.compile(r"^(from|import) (hypothesis\b|autograder(\.| import )inputs\b)")
# What pytest and unittest look up by name, in a module or in a class of checks.
_HOOKS = {
    *("setUpModule", "tearDownModule", "pytestmark", "runTest"),
    *(f"{step}_{of}" for step in ("setup", "teardown") for of in ("module", "function")),
    *(f"{step}_{of}" for step in ("setup", "teardown") for of in ("class", "method")),
}


def stripped_suite(suite: Suite, kept: set[str]) -> dict[str, str]:
    """The source of each file that the kept checks need, by its path in the suite."""
    return {
        module.path.relative_to(suite.folder).as_posix(): module.source()
        for module in stripped_modules(suite, kept)
        if module.roots is not None
    }


def stripped_modules(suite: Suite, kept: set[str]) -> list["SuiteModule"]:
    """Starts from the kept checks alone, and adds what they use until nothing is missing.

    `used` has the names of members that kept code reads, and `mentioned` those that any code does.
    """
    items = [item for name, item in suite.items.items() if name in kept]
    modules = _modules(suite, items)
    fixtures = {
        getattr(definition.func, "__name__", "")  # With `name=`, it differs from the fixture's.
        for item in items
        for definitions in item._fixtureinfo.name2fixturedefs.values()
        for definition in definitions
    }
    for module in modules:
        checks = {_path_in_file(item)[0] for item in items if item.path == module.path}
        if checks or module.path.name in ("conftest.py", "__init__.py"):
            module.roots = checks | fixtures | _HOOKS | module.pytest_hooks()
    used = fixtures | {name for item in items for name in _path_in_file(item)}
    mentioned = {
        node.attr
        for module in modules
        for node in ast.walk(module.original)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)
    }
    followed: dict[SuiteModule, set[str] | None] = {}  # The roots when each was last looked at.
    is_growing = True
    while is_growing:
        is_growing = False
        for module in modules:
            has_changed = module.keep_members(used, mentioned)
            if not has_changed and followed.get(module) == module.roots:
                continue
            followed[module], statements, is_growing = module.roots, module.kept(), True
            used |= _attributes_in(statements) | _strings_in(statements) | _reads(statements)
            _pass_on_needs(module, statements, modules)
    return modules


def _modules(suite: Suite, items: list[pytest.Function]) -> list["SuiteModule"]:
    live = [*sys.modules.values(), *(item.module for item in suite.items.values())]
    namespaces = {vars(module).get("__file__"): vars(module) for module in live if module}
    left_out = {item.function for item in suite.items.values()} - {item.function for item in items}
    check_classes = {
        base
        for item in suite.items.values()
        for node in item.listchain()
        if isinstance(node, pytest.Class)
        for base in node.obj.__mro__
    }
    return [
        SuiteModule(path, namespaces.get(str(path), {}), left_out, check_classes)
        for path in sorted(suite.folder.rglob("*.py"))
        if str(path) in namespaces or path.name == "conftest.py"
    ]


def _path_in_file(item: pytest.Function) -> list[str]:
    """The names of a check's classes, outermost first, and its own."""
    return item.nodeid.partition("[")[0].split("::")[1:]


class SuiteModule(ast.NodeTransformer):
    """One file of the suite. Visiting takes out what serves only the recording."""

    def __init__(
        self, path: Path, namespace: dict[str, Any], left_out: set[Any], check_classes: set[type]
    ) -> None:
        self.path, self.namespace = path, namespace
        self.roots: set[str] | None = None  # The names to keep. None while nothing needs the file.
        self._left_out, self._check_classes = left_out, check_classes
        self._scope = namespace
        # Each class, and each method that sets up checks, with its class and all of its body.
        self._bodies: list[tuple[ast.ClassDef | ast.FunctionDef, type, list[ast.stmt]]] = []
        text = decode(path.read_bytes())
        self.original = ast.parse(text)
        tree = ast.fix_missing_locations(self.visit(ast.parse(text)))
        self._statements = list(one_import_each(tree.body))
        self._kept_for: set[str] | None = None  # The roots that `_kept` was worked out for.
        self._kept: list[ast.stmt] = []

    def pytest_hooks(self) -> set[str]:
        names = {*self.namespace, *(getattr(each, "name", "") for each in self._statements)}
        return {name for name in names if name.startswith("pytest_")}

    def kept(self) -> list[ast.stmt]:
        if self.roots is not None and self.roots != self._kept_for:
            always = [each for each in self._statements if self._acts_without_a_name(each)]
            positions = needed(self._statements, self.roots | _reads(always))
            self._kept_for = set(self.roots)
            self._kept = [
                statement
                for position, statement in enumerate(self._statements)
                if position in positions or statement in always
            ]
        return list(self._kept)

    def keep_members(self, used: set[str], mentioned: set[str]) -> bool:
        """Give each class the members and attributes that are `used` by what is kept so far.

        `mentioned` are those that the whole suite reads. True if anything changed.
        """
        has_changed = False
        for node, live, members in self._bodies:
            if isinstance(node, ast.ClassDef):
                body = [each for each in members if self._is_needed(each, live, used, mentioned)]
            else:
                body = [each for each in members if _attribute_set_by(each) not in mentioned - used]
            has_changed |= body != [each for each in node.body if each in members]
            node.body = body or [ast.copy_location(ast.Pass(), node)]
        if has_changed:
            self._kept_for = None
        return has_changed

    def source(self) -> str:
        kept = self.kept()
        for node in (node for statement in kept for node in ast.walk(statement)):
            if isinstance(node, IMPORTS) and _FOR_RECORDING.search(ast.unparse(node)):
                raise GraderFault(
                    f"{self.path}: a check's body needs `{ast.unparse(node)}`, which is there "
                    "only for recording. Use it in @given, or in a @recorded function."
                )
        after_futures = sum(map(is_future_import, kept))
        kept.insert(after_futures, ast.parse("from autograder import checks as _checks").body[0])
        return ast.unparse(ast.Module(kept, [])) + "\n"

    def value_of(self, expression: ast.expr) -> Any:
        """What a dotted name means here. It runs no code, since the name may be a student's."""
        if isinstance(expression, ast.Attribute):
            return inspect.getattr_static(self.value_of(expression.value), expression.attr, None)
        return self.namespace.get(expression.id) if isinstance(expression, ast.Name) else None

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.ClassDef:
        live, outer = self._scope.get(node.name), self._scope
        self._scope = dict(vars(live)) if isinstance(live, type) else {}
        self.generic_visit(node)
        self._scope, node.body = outer, node.body or [ast.Pass()]
        if isinstance(live, type):
            self._bodies.append((node, live, node.body))
            self._bodies += [
                (method, live, method.body)
                for method in node.body
                if isinstance(method, ast.FunctionDef) and method.name.lower().startswith("setup")
            ]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        member = self._scope.get(node.name)
        function = getattr(member, "__func__", member)
        if name := getattr(function, "recorded_as", None):
            replayed = f"_checks.replayed({name!r})"
            replayed = f"staticmethod({replayed})" if isinstance(member, staticmethod) else replayed
            return ast.parse(f"{node.name} = {replayed}").body[0]
        if any(function is check for check in self._left_out):
            return ast.Pass()
        outer, self._scope = self._scope, {}
        self.generic_visit(node)
        self._scope, node.returns = outer, None
        for parameter in ast.walk(node.args):
            if isinstance(parameter, ast.arg):
                parameter.annotation = None
        node.decorator_list = [each for each in node.decorator_list if not self._records(each)]
        if inputs := hasattr(function, "__dict__") and marking(function, "__inputs__"):
            takes = f"_checks.takes(*{sorted(inputs.names)})"
            node.decorator_list.append(ast.parse(takes, mode="eval").body)
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        """assume(), note() and the like have done their work once the cases are drawn."""
        return (
            ast.Pass() if isinstance(node.value, ast.Call) and self._records(node.value) else node
        )

    def _records(self, expression: ast.expr) -> bool:
        value = self.value_of(expression.func if isinstance(expression, ast.Call) else expression)
        maker = value if inspect.isfunction(value) or isinstance(value, type) else type(value)
        return (
            value is examples
            or isinstance(value, InputDecorator)
            or str(maker.__module__).startswith(("hypothesis", "autograder.authoring"))
        )

    def _is_needed(self, member: ast.stmt, live: type, used: set[str], mentioned: set[str]) -> bool:
        if isinstance(member, ast.Pass):
            return False
        names = bound_and_read(member)[0] - {"__doc__"}
        if not names or names & used or any(name.startswith("__") for name in names):
            return True
        if live in self._check_classes:
            return any(name in _HOOKS or hasattr(unittest.TestCase, name) for name in names)
        # Any other class loses only the methods that nothing but the removed code calls.
        return not (isinstance(member, ast.FunctionDef) and names <= mentioned)

    def _acts_without_a_name(self, statement: ast.stmt) -> bool:
        """A star or future import, or a statement that adds to a kept class of checks."""
        if isinstance(statement, ast.ImportFrom):
            return statement.names[0].name == "*" or is_future_import(statement)
        if isinstance(statement, DEFINITIONS):
            return False
        changed = [
            node.args[0] if isinstance(node, ast.Call) else node.value
            for node in ast.walk(statement)
            if (isinstance(node, ast.Call) and ast.unparse(node.func) == "setattr")
            or (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
        ]
        return any(ast.unparse(target) in (self.roots or ()) for target in changed)


def _attribute_set_by(statement: ast.stmt) -> str:
    """The x of `self.x = ...`, unless that calls a method, which may change something else."""
    match statement:
        case ast.Assign([ast.Attribute(ast.Name("self" | "cls"), name)], value):
            calls = (ast.unparse(node) for node in ast.walk(value) if isinstance(node, ast.Call))
            is_plain = not any(call.startswith(("self.", "cls.")) for call in calls)
            return name if is_plain and not hasattr(unittest.TestCase, name) else ""
    return ""


def _reads(statements: Iterable[ast.stmt]) -> set[str]:
    return {name for statement in statements for name in bound_and_read(statement)[1]}


def _attributes_in(trees: Iterable[ast.AST]) -> set[str]:
    nodes = (node for tree in trees for node in ast.walk(tree))
    return {node.attr for node in nodes if isinstance(node, ast.Attribute)}


def _strings_in(trees: Iterable[ast.AST]) -> set[str]:
    """They may name a member, as in getattr(self, "helper")."""
    constants = (node for tree in trees for node in ast.walk(tree))
    return {n.value for n in constants if isinstance(n, ast.Constant) and isinstance(n.value, str)}


def _pass_on_needs(module: SuiteModule, kept: list[ast.stmt], modules: list[SuiteModule]) -> None:
    """Tell the other files which of their names this one uses."""
    for node in (node for statement in kept for node in ast.walk(statement)):
        for name, wanted in _imported(node, kept, module.path.parent.name):
            for other in modules:
                is_package = other.path.name == "__init__.py"
                if name == (other.path.parent.name if is_package else other.path.stem):
                    other.roots = wanted | (other.roots or set())


def _imported(node: ast.AST, kept: list[ast.stmt], package: str) -> list[tuple[str, set[str]]]:
    """The modules that an import may mean, each with the names that are wanted from it."""
    if not isinstance(node, IMPORTS):
        return []
    found = []
    for alias in node.names:
        local = alias.asname or alias.name
        attributes = {
            each.attr
            for statement in kept
            for each in ast.walk(statement)
            if isinstance(each, ast.Attribute) and _is_name(each.value, local)
        }
        found.append((alias.name.rpartition(".")[2], attributes))
        if isinstance(node, ast.ImportFrom):
            wanted = _reads(kept) if alias.name == "*" else {alias.name}
            found.append(((node.module or package).rpartition(".")[2], wanted))
    return found


def _is_name(expression: ast.expr, dotted: str) -> bool:
    rest, _, last = dotted.rpartition(".")
    if isinstance(expression, ast.Attribute):
        return expression.attr == last and _is_name(expression.value, rest)
    return isinstance(expression, ast.Name) and expression.id == dotted
