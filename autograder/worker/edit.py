"""One small edit to a solution's syntax tree, and the code that results from applying some.

The solution's own tree is never changed. An edit only says which nodes to replace in a copy.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

N = TypeVar("N", bound=ast.AST)

LIKELY, POSSIBLE, UNLIKELY = range(3)  # An edit's rank: how likely it is to be the repair.
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# Edited code calls this builtin in each loop and function, so that the editor can count its steps
# and stop an edit that never ends. A `for` nearly always ends, so its rounds count for least.
STEP_HOOK = "__step__"
_STEP_COSTS: dict[type, int] = {ast.For: 1, ast.While: 10, ast.FunctionDef: 3}
_PLACEHOLDER = "__placeholder__"


@dataclass
class Edit:
    kind: str  # Of the slip that it undoes. feedback/diagnosis/slips.py has the words for each.
    rank: int
    line: int  # Where the student is told to look.
    changes: dict[Any, Any]  # What replaces each node: a node or, for a statement, a list.
    name: str = ""  # The student's own name that the slip is about.


def replacing(old: Any, new: Any, kind: str, rank: int, name: str = "") -> Edit:
    """An edit of one node. If `new` is source text, a `$` in it stands for the old node."""
    # In a chain of methods over several lines, each method is on the line that has its name.
    named: Any = old.func if isinstance(old, ast.Call) else old
    line = (isinstance(named, ast.Attribute) and named.end_lineno) or old.lineno
    return Edit(kind, rank, line, {old: parsed(new, old) if isinstance(new, str) else new}, name)


def altered(node: N, **fields: Any) -> N:
    """A shallow copy with other values in these fields."""
    new = type(node).__new__(type(node))
    vars(new).update(vars(node), **fields)
    return new


def parsed(template: str, operand: ast.AST | None = None) -> Any:
    """The statement or expression in `template`, with `operand` in the place of each `$`."""
    return _filled(_tree_of(template), operand)


@cache
def _tree_of(template: str) -> ast.AST:
    statement = ast.parse(template.replace("$", _PLACEHOLDER)).body[0]
    return statement.value if isinstance(statement, ast.Expr) else statement


def _filled(node: Any, operand: ast.AST | None) -> Any:
    if isinstance(node, list):
        return [_filled(each, operand) for each in node]
    if not getattr(node, "_fields", None):  # A plain value, or an operator.
        return node
    if isinstance(node, ast.Name) and node.id == _PLACEHOLDER:
        return operand
    return type(node)(*[_filled(getattr(node, name), operand) for name in node._fields])


def edited(statement: ast.stmt, edits: Iterable[Edit]) -> list[ast.stmt]:
    """A copy with the edits made, in which each loop and function counts its steps."""
    pending: dict[ast.AST, list[Any]] = {}
    for edit in edits:
        for old, new in edit.changes.items():
            pending.setdefault(old, []).append(new)
    return _copied([statement], pending, statement.lineno)  # type: ignore[no-any-return]


def _copied(node: Any, pending: dict[ast.AST, list[Any]], line: int) -> Any:
    """A node that an edit made has no line number, so it gets `line`, which is its parent's."""
    if isinstance(node, list):
        copies = [_copied(each, pending, line) for each in node]
        return [one for each in copies for one in (each if isinstance(each, list) else [each])]
    if not isinstance(node, ast.AST) or not (node._fields or node._attributes):
        return node
    line = getattr(node, "lineno", line)
    if pending.get(node):  # The replacement is removed first, since it may contain the old node.
        return _copied(pending[node].pop(), pending, line)
    new: Any = type(node)(
        *[_copied(getattr(node, name, None), pending, line) for name in node._fields]
    )
    new.lineno = new.end_lineno = line
    new.col_offset = new.end_col_offset = 0
    if cost := _STEP_COSTS.get(type(node)):
        step = _copied(ast.Expr(parsed(f"{STEP_HOOK}({cost})")), {}, line)
        has_docstring = isinstance(node, FUNCTIONS) and ast.get_docstring(new, False) is not None
        new.body.insert(has_docstring, step)
    elif isinstance(node, ast.comprehension):
        new.ifs.insert(0, _copied(parsed(f"{STEP_HOOK}(1)"), {}, line))
    elif getattr(new, "body", None) == []:  # An edit removed the block's only statement.
        new.body = _copied([ast.Pass()], {}, line)
    return new
