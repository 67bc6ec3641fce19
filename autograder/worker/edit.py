"""One small edit to a solution's syntax tree, and the code that results from applying some."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

N = TypeVar("N", bound=ast.AST)
Changes = dict[ast.AST, Any]  # What replaces each node: a node or, for a statement, a list.

LIKELY, POSSIBLE, UNLIKELY = range(3)
STEP_HOOK = "__step__"  # A builtin that the editor adds.
# A `for` nearly always ends, so its rounds count for less than a `while`'s or a recursion's.
_STEP_COSTS: dict[type, int] = {ast.For: 1, ast.While: 10, ast.FunctionDef: 3}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
LOOPS = (ast.For, ast.While)


@dataclass
class Edit:
    kind: str  # feedback/diagnosis/slips.py has the words for each.
    rank: int
    line: int
    changes: Changes
    name: str = ""


def replacing(old: Any, new: Any, kind: str, rank: int, name: str = "") -> Edit:
    return Edit(kind, rank, line_of(old), {old: new}, name)


def line_of(node: Any) -> int:
    """In a chain of methods over several lines, each is on the line that has its name."""
    named: Any = node.func if isinstance(node, ast.Call) else node
    return int((isinstance(named, ast.Attribute) and named.end_lineno) or node.lineno)


def altered(node: N, **fields: Any) -> N:
    """A copy with other values in these fields. The original tree is never changed."""
    new = type(node).__new__(type(node))
    vars(new).update(vars(node), **fields)
    return new


def written(template: str, **holes: ast.AST) -> Any:
    """The statement or expression in `template`, with nodes in place of the names in `holes`."""
    return _filled(_parsed(template), holes)


@cache
def _parsed(template: str) -> ast.AST:
    statement = ast.parse(template).body[0]
    return statement.value if isinstance(statement, ast.Expr) else statement


def _filled(node: Any, holes: dict[str, ast.AST]) -> Any:
    if isinstance(node, list):
        return [_filled(each, holes) for each in node]
    if not getattr(node, "_fields", None):  # A plain value, or an operator.
        return node
    if isinstance(node, ast.Name) and node.id in holes:
        return holes[node.id]
    return type(node)(*[_filled(getattr(node, name), holes) for name in node._fields])


def edited(statement: ast.stmt, edits: Iterable[Edit]) -> list[ast.stmt]:
    """A copy with the edits made, in which each loop and function counts its steps."""
    pending: dict[ast.AST, list[Any]] = {}
    for edit in edits:
        for old, new in edit.changes.items():
            pending.setdefault(old, []).append(new)
    return _copied([statement], pending, statement.lineno)  # type: ignore[no-any-return]


def _copied(node: Any, pending: dict[ast.AST, list[Any]], line: int) -> Any:
    if isinstance(node, list):
        copies = [_copied(each, pending, line) for each in node]
        return [one for each in copies for one in (each if isinstance(each, list) else [each])]
    if not isinstance(node, ast.AST) or not (node._fields or node._attributes):
        return node
    line = getattr(node, "lineno", line)
    if pending.get(node):  # Taken out first, since what replaces a node may contain it.
        return _copied(pending[node].pop(), pending, line)
    new: Any = type(node)(
        **{name: _copied(value, pending, line) for name, value in ast.iter_fields(node)}
    )
    new.lineno = new.end_lineno = line
    new.col_offset = new.end_col_offset = 0
    if cost := _STEP_COSTS.get(type(node)):
        step = _copied(ast.Expr(_step(cost)), {}, line)
        has_docstring = isinstance(node, FUNCTIONS) and ast.get_docstring(new, False) is not None
        new.body.insert(has_docstring, step)
    elif isinstance(node, ast.comprehension):
        new.ifs.insert(0, _copied(_step(1), {}, line))
    elif getattr(new, "body", None) == []:
        new.body = _copied([ast.Pass()], {}, line)
    return new


def _step(cost: int) -> ast.Call:
    return ast.Call(ast.Name(STEP_HOOK, ast.Load()), [ast.Constant(cost)], [])
