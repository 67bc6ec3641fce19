"""What the text of a `while` loop says, for endless_loops.py."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

_COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp
_CLOCKS = ("now", "today", "utcnow")


class WhileLoop(NamedTuple):
    lines: range
    tallies: set[str]  # Variables that it only adds to or prints, which cannot make it end.
    is_empty: bool  # As `while True: pass`, in which Python may report no lines at all.


def while_loops(statements: Iterable[ast.stmt]) -> list[WhileLoop]:
    """Those whose rounds can be told apart."""
    return [
        WhileLoop(_lines(node), _tallies(node), _is_empty(node))
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, ast.While) and not _has_comprehension_at_top(node)
    ]


def names_a_clock(statements: Iterable[ast.stmt]) -> bool:
    """NumPy and pandas read the clock without a call that Python would report."""
    nodes = (node for statement in statements for node in ast.walk(statement))
    return any(getattr(node, "attr", getattr(node, "value", "")) in _CLOCKS for node in nodes)


def _lines(loop: ast.While) -> range:
    return range(loop.lineno, (loop.end_lineno or loop.lineno) + 1)


def _has_comprehension_at_top(loop: ast.While) -> bool:
    """Each of its steps would pass for a round of the loop."""
    return any(
        isinstance(node, _COMPREHENSIONS) and node.lineno == loop.lineno for node in ast.walk(loop)
    )


def _is_empty(loop: ast.While) -> bool:
    is_idle = all(ast.unparse(each) in ("pass", "continue", "...") for each in loop.body)
    return is_idle and isinstance(loop.test, ast.Constant) and bool(loop.test.value)


def _tallies(loop: ast.While) -> set[str]:
    harmless: list[ast.expr] = []
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(target, ast.Add() | ast.Sub() | ast.Mult()):
                harmless.append(target)
            case ast.Assign([ast.Name(name) as target], ast.BinOp(a, ast.Add() | ast.Sub(), b)):
                harmless += [each for each in (target, a, b) if getattr(each, "id", "") == name]
            case ast.Expr(ast.Call(ast.Attribute(receiver, "append"))):
                harmless.append(receiver)
            case ast.Expr(ast.Call(ast.Name("print"), arguments)):
                texts = (each for each in arguments if isinstance(each, ast.JoinedStr))
                fields = (part for text in texts for part in text.values)
                harmless += arguments
                harmless += [each.value for each in fields if isinstance(each, ast.FormattedValue)]
    names = [node for node in ast.walk(loop) if isinstance(node, ast.Name)]
    return {node.id for node in names} - {node.id for node in names if node not in harmless}
