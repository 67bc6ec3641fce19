"""The source of a function that a check passed, for a snippet."""

import ast
import inspect
import linecache
from types import CodeType, FunctionType, ModuleType

from autograder.values.literal import TooLong, Written, source_for


def function_source(function: object) -> Written | None:
    """None if it, or something that it uses, cannot be written out."""
    if not isinstance(function, FunctionType) or not (node := _node_of(function.__code__)):
        return None
    lines: list[str] = []
    used = inspect.getclosurevars(function)
    for name, value in {**used.globals, **used.nonlocals}.items():
        if isinstance(value, ModuleType):
            lines.append(f"import {value.__name__}" + f" as {name}" * (name != value.__name__))
            continue
        if callable(value):
            return None
        try:
            lines += source_for(name, value)
        except TooLong:
            return None
    if any(
        " object" in line for line in lines
    ):  # A repr such as <Thing object at 0x1> is not source.
        return None
    if isinstance(node, ast.Lambda):
        return Written(ast.unparse(node), tuple(lines))
    return Written(node.name, (*lines, ast.unparse(node)))


def _node_of(code: CodeType) -> ast.Lambda | ast.FunctionDef | None:
    """Its definition. Lambdas on one line are told apart by column, which Python 3.10 lacks."""
    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Lambda | ast.FunctionDef)
        and (node.lineno, getattr(node, "name", "<lambda>")) == (code.co_firstlineno, code.co_name)
    ]
    if len(found) > 1 and hasattr(code, "co_positions"):
        columns = [column for _, _, column, end in code.co_positions() if column and end]
        found = [
            node
            for node in found
            if node.col_offset <= min(columns, default=-1) <= (node.end_col_offset or 0)
        ]
    return found[0] if len({ast.dump(node) for node in found}) == 1 else None
