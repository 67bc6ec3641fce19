"""Which names a piece of code sets, and which objects it changes in place."""

import ast
from collections import defaultdict
from functools import cache

from autograder.common.statements import (
    DEFINITIONS,
    IMPORTS,
    bound_and_read,
    names_in,
    needed,
    one_import_each,
)


@cache
def bindings(*nodes: ast.AST) -> dict[str, list[ast.AST]]:
    """The names that the code sets in its own scope, each with the nodes that do so."""
    found: dict[str, list[ast.AST]] = defaultdict(list)
    pending = list(nodes)
    for node in pending:
        if isinstance(node, DEFINITIONS):
            found[node.name].append(node)
        elif isinstance(node, IMPORTS):
            for single in one_import_each([node]):
                alias = vars(single)["names"][0]
                found[alias.asname or alias.name.partition(".")[0]].append(single)
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            found[node.targets[0].id].append(node)
            pending += [*node.targets[1:], node.value]
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            found[node.id].append(node)
        elif not isinstance(node, ast.Lambda | ast.comprehension):
            pending += ast.iter_child_nodes(node)
    return dict(found)


def local_names(
    function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda,
) -> dict[str, list[ast.AST]]:
    """A function's local names, parameters first, each with the nodes that set it."""
    parameters = [node for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)]
    body = function.body if isinstance(function.body, list) else []
    found = {parameter.arg: list[ast.AST]() for parameter in parameters} | bindings(*body)
    return {name: nodes for name, nodes in found.items() if name not in declared_global(function)}


@cache
def changed_by(statement: ast.stmt) -> set[str]:
    """The globals that it changes in place, as `a[0] = 1` and `a.sort()` do.

    For a function's definition, those that calling it may change or set.
    """
    changed = set(declared_global(statement))
    for node in ast.walk(statement):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(owner))):
                changed.add(_root(owner))
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                changed.add(_root(node))
    is_function = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)
    return changed - set(local_names(statement) if is_function else ()) - {""}  # type: ignore[arg-type]


def changed_through_calls(statements: list[ast.stmt]) -> list[set[str]]:
    """For each statement, the globals that are changed by the file's functions that it calls."""
    functions = {each.name: each for each in statements if isinstance(each, DEFINITIONS)}
    changes = []
    for statement in statements:
        called = [] if isinstance(statement, DEFINITIONS) else [*_read_by(statement) & {*functions}]
        for name in called:
            called += _read_by(functions[name]).intersection(functions).difference(called)
        changes.append({each for name in called for each in changed_by(functions[name])})
    return changes


def needed_for(statements: list[ast.stmt], roots: list[str]) -> set[int]:
    """The positions of the statements that the roots depend on, with calls such as `setup()`."""
    # Each round may add a call, whose own names may need more statements in the next round.
    indirect, kept = changed_through_calls(statements), set[int]()
    imported = bindings(*(each for each in statements if isinstance(each, IMPORTS)))
    while True:
        found = kept | needed(statements, roots)
        roots = [*roots, *{name for at in found for name in bound_and_read(statements[at])[1]}]
        variables = set(roots).difference(imported)
        found |= {at for at, changed in enumerate(indirect) if changed & variables}
        if found == kept:
            return kept
        kept = found


@cache
def _read_by(statement: ast.stmt) -> set[str]:
    return names_in(statement, ast.Load)


@cache
def declared_global(node: ast.AST) -> set[str]:
    return {name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names}


def _root(node: ast.expr) -> str:
    """The `a` of a.b[0].c. Empty if the expression does not begin with a name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
