"""The copy of the suite that a key carries: only what replaying the key's checks needs.

Strategies, examples, adapters, @recorded functions and the checks that are left out all spell
out parts of the answer. They go, and so does everything that only they use.
"""

import ast
import sys
from pathlib import Path
from typing import Any

from autograder.common.errors import GraderFault
from autograder.common.statements import IMPORTS, bound_and_read, names_in, needed, one_import_each
from autograder.common.text import decode
from autograder.grading.suite import Suite, marking
from autograder.inputs import InputDecorator, examples

_PRELUDE = "from autograder import checks as _checks\n"
_PYTEST_NAMES = ("pytest", "setup_", "teardown_")


def stripped_suite(suite: Suite, kept: set[str]) -> dict[str, str]:
    items = [item for name, item in suite.items.items() if name in kept]
    live = [*sys.modules.values(), *(item.module for item in suite.items.values())]
    namespaces = {vars(module).get("__file__"): vars(module) for module in live if module}
    left_out = {item.function for item in suite.items.values()} - {item.function for item in items}
    modules = {
        path: _Module(path, namespaces.get(str(path), {}), left_out)
        for path in sorted(suite.folder.rglob("*.py"))
        if str(path) in namespaces or path.name == "conftest.py"
    }
    fixtures = {name for item in items for name in item.fixturenames}
    for path, module in modules.items():
        checks = {
            item.nodeid.split("::")[1].partition("[")[0] for item in items if item.path == path
        }
        if checks or path.name in ("conftest.py", "__init__.py"):
            hooks = {name for name in module.names() if name.startswith(_PYTEST_NAMES)}
            module.roots = checks | fixtures | hooks - {"pytest"}
    while any([module.pass_on_needs(modules) for module in modules.values()]):  # noqa: C419
        pass
    return {
        path.relative_to(suite.folder).as_posix(): module.source()
        for path, module in modules.items()
        if module.roots is not None
    }


class _Module(ast.NodeTransformer):
    def __init__(self, path: Path, namespace: dict[str, Any], left_out: set[Any]) -> None:
        self.path, self.namespace, self.left_out = path, namespace, left_out
        self.scope = namespace
        self.roots: set[str] | None = None  # None while nothing needs this module.
        tree = ast.fix_missing_locations(self.visit(ast.parse(decode(path.read_bytes()))))
        while _drop_unused_members(tree):
            pass
        self.statements = list(one_import_each(tree.body))

    def names(self) -> set[str]:
        return {*self.namespace, *(getattr(each, "name", "") for each in self.statements)}

    def kept(self) -> list[ast.stmt]:
        positions = needed(self.statements, self.roots or ())
        return [
            statement
            for position, statement in enumerate(self.statements)
            if position in positions
            or (isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*")
        ]

    def pass_on_needs(self, modules: dict[Path, "_Module"]) -> bool:
        """Tell the other modules which of their names this one uses. True if that is news."""
        if self.roots is None:
            return False
        kept, is_news = self.kept(), False
        nodes = [node for statement in kept for node in ast.walk(statement)]
        for node in nodes:
            for name, wanted in _imported(node, nodes):
                for path, other in modules.items():
                    is_meant = name in (path.stem, path.name == "__init__.py" and path.parent.name)
                    if is_meant and (other.roots is None or not wanted <= other.roots):
                        other.roots, is_news = wanted | (other.roots or set()), True
        return is_news

    def source(self) -> str:
        kept = self.kept()
        for statement in kept:
            if isinstance(statement, IMPORTS):
                module = getattr(statement, "module", None) or statement.names[0].name
                if module.startswith(("hypothesis", "autograder.inputs")):
                    raise GraderFault(
                        f"{self.path}: a check's body needs `{ast.unparse(statement)}`, which is "
                        "there only for recording. Use it in @given, or in a @recorded function."
                    )
        future = "from __future__ import annotations\n"
        return future + _PRELUDE + ast.unparse(ast.Module(kept, [])) + "\n"

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.ClassDef:
        outer, self.scope = self.scope, dict(getattr(self.scope.get(node.name), "__dict__", {}))
        self.generic_visit(node)
        self.scope, node.body = outer, node.body or [ast.Pass()]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt | None:
        function = self.scope.get(node.name)
        function = getattr(function, "__func__", function)
        if name := getattr(function, "recorded_as", None):
            return ast.parse(f"{node.name} = _checks.replayed({name!r})").body[0]
        if any(function is check for check in self.left_out):
            return None
        outer, self.scope = self.scope, {}
        self.generic_visit(node)
        self.scope, node.returns = outer, None
        for parameter in node.args.args + node.args.kwonlyargs:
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
        callee = expression.func if isinstance(expression, ast.Call) else expression
        first, *attributes = ast.unparse(callee).split(".")
        value = self.namespace.get(first)
        for attribute in attributes:
            value = getattr(value, attribute, None)
        origin = str(getattr(value, "__module__", ""))
        return (
            value is examples
            or isinstance(value, InputDecorator)
            or origin.startswith(("hypothesis", "autograder.authoring"))
        )


def _drop_unused_members(tree: ast.AST) -> bool:
    """Cut from each class of checks the constants and helpers that nothing is left to use."""
    nodes = list(ast.walk(tree))
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    used |= names_in(tree, ast.Load)
    for node in nodes:
        if isinstance(node, ast.ClassDef) and node.name.startswith("Test"):
            for member in node.body:
                names = bound_and_read(member)[0] - {"__doc__"}
                is_for_pytest = "fixture" in ast.unparse(member) or any(
                    name.startswith(("test", "Test", "__", *_PYTEST_NAMES)) for name in names
                )
                if names and names.isdisjoint(used) and not is_for_pytest:
                    node.body[node.body.index(member)] = ast.copy_location(ast.Pass(), member)
                    return True
    return False


def _imported(node: ast.AST, nodes: list[ast.AST]) -> list[tuple[str, set[str]]]:
    """The modules that an import may mean, each with the names that are wanted from it."""
    if not isinstance(node, IMPORTS):
        return []
    found = []
    for alias in node.names:
        local = alias.asname or alias.name
        attributes = {
            each.attr
            for each in nodes
            if isinstance(each, ast.Attribute) and ast.unparse(each.value) == local
        }
        found.append((alias.name.rpartition(".")[2], attributes))
        if isinstance(node, ast.ImportFrom) and node.module:
            everything = {each.id for each in nodes if isinstance(each, ast.Name)}
            wanted = everything if alias.name == "*" else {alias.name}
            found.append((node.module.rpartition(".")[2], wanted))
    return found
