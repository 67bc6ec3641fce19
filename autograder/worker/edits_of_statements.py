"""Edits that would undo a slip in a statement: misplaced, missing, extra or of the wrong kind."""

import ast
from collections.abc import Iterator
from typing import Any

from autograder.common.statements import names_in
from autograder.worker.edit import LIKELY, POSSIBLE, UNLIKELY, Edit, altered, parsed, replacing
from autograder.worker.edit_unit import LOOPS, SEQUENCES, SIZED, Unit
from autograder.worker.edits_of_expressions import OPERATORS

_MAKES_AN_OBJECT = (ast.List, ast.Dict, ast.Set, ast.Call)


def edits_of_statements(unit: Unit) -> Iterator[Edit]:
    for owner in (unit.root, *unit.nodes):
        for field in ("body", "orelse"):
            block = getattr(owner, field, None)
            if isinstance(block, list):
                own = [each for each in block if each in unit.parents]
                for statement, following in zip(own, [*own[1:], None], strict=False):
                    if unit.has_run(statement):
                        yield from _of_statement(statement, unit)
                        yield from _of_placement(statement, following)
    if unit.is_function and (body := [each for each in unit.root.body if each in unit.parents]):
        yield from _of_whole_function(body[0], body[-1], unit)
        if first := next((each for each in body if not isinstance(each, ast.Global)), None):
            yield from _of_state(first, unit)


def _of_statement(node: ast.stmt, unit: Unit) -> Iterator[Edit]:
    match node:
        case ast.AugAssign(target, operator, value):
            for new in OPERATORS.get(type(operator), ())[:2]:
                yield replacing(node, altered(node, op=new()), "operator", LIKELY)
            yield replacing(node, ast.Assign([target], value), "accumulates", POSSIBLE)
            # `a += b` becomes `a = a + b`, which leaves the old array or list unchanged.
            rebound = ast.Assign([target], ast.BinOp(_read(target), operator, value))
            yield replacing(node, rebound, "in place", LIKELY, ast.unparse(target))
            if ast.unparse(value) != "1":
                yield replacing(value, ast.Constant(1), "amount", POSSIBLE)
            if isinstance(operator, ast.Add):
                yield from _of_repeated_term(node, target, value, unit)
        case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript() as target], value):
            name = ast.unparse(target)
            is_set_again = unit.loop_around(node) and name not in unit.set_once
            if is_set_again or not isinstance(target, ast.Name):
                added = ast.AugAssign(target, ast.Add(), value)
                yield replacing(node, added, "overwrites", LIKELY, name)
            if isinstance(value, ast.BinOp):
                yield from _of_repeated_term(node, target, value, unit)
            if isinstance(value, ast.Call) and ast.unparse(value).startswith(f"{name}."):
                # `a = a.sort()` becomes `a.sort()`.
                yield replacing(node, ast.Expr(value), "result is None", LIKELY, name)
            if "self" in unit.parameters and isinstance(target, ast.Name):
                kept = ast.Assign([target, _stored(f"self.{name}")], value)
                yield replacing(node, kept, "no self", LIKELY, name)
        case ast.Expr(ast.Call(ast.Name("print"), [*_, value])) if unit.is_function:
            yield replacing(node, ast.Return(value), "printed", LIKELY)
        case ast.Expr(value):
            yield from _of_discarded(node, value, unit)
        case ast.Return(value):
            yield from _of_return(node, value, unit)
        case ast.Break():
            yield replacing(node, ast.Continue(), "loop exit", LIKELY)
        case ast.Continue() | ast.Pass() if unit.loop_around(node):
            yield replacing(node, ast.Break(), "loop exit", LIKELY)
        case ast.If() | ast.While():
            yield from _of_condition(node, unit)
    if not isinstance(node, ast.Import | ast.ImportFrom | ast.Global | ast.Pass):
        remains = node.orelse if isinstance(node, ast.If) else []
        kind = "extra branch" if isinstance(node, ast.If) else "extra line"
        yield replacing(node, remains, kind, POSSIBLE)


def _of_repeated_term(
    node: ast.stmt, total: ast.expr, value: ast.expr, unit: Unit
) -> Iterator[Edit]:
    """Each takes a term that is added in every round, and adds it once after the loop."""
    if not (loop := unit.loop_around(node)):
        return
    for each in ast.walk(value):
        if isinstance(each, ast.BinOp) and isinstance(each.op, ast.Add):
            for term, rest in ((each.left, each.right), (each.right, each.left)):
                if names_in(term, ast.Load).isdisjoint(names_in(loop, ast.Store)):
                    once = ast.Assign([total], ast.BinOp(_read(total), ast.Add(), term))
                    yield Edit(
                        "repeated term", LIKELY, node.lineno, {each: rest, loop: [loop, once]}
                    )


def _of_discarded(node: ast.stmt, value: ast.expr, unit: Unit) -> Iterator[Edit]:
    """For an expression on a line by itself, whose value was probably meant to be kept."""
    if unit.is_function:
        yield replacing(node, ast.Return(value), "discarded", POSSIBLE)
    used = [name for name in unit.variables if name in names_in(value, ast.Load)]
    for name in used[:3]:
        yield replacing(node, ast.Assign([_stored(name)], value), "discarded", LIKELY)
    match value:
        case ast.Compare(ast.Name() | ast.Attribute() | ast.Subscript() as left, [ast.Eq()], [new]):
            # `a == b` becomes `a = b`.
            assignment = ast.Assign([altered(left, ctx=ast.Store())], new)
            yield replacing(node, assignment, "discarded", LIKELY)
        case ast.Call(ast.Attribute(ast.Name(name), "sort"), [], options):
            in_order = ast.Call(parsed("sorted"), [parsed(name)], options)
            yield replacing(node, ast.Assign([_stored(name)], in_order), "in place", LIKELY, name)


def _of_return(node: ast.stmt, value: ast.expr | None, unit: Unit) -> Iterator[Edit]:
    is_literal = (
        value is None or isinstance(value, ast.Constant) or ast.unparse(value) in ("()", "[]")
    )
    for result in [*_results(unit), "None"]:
        if value is None or ast.unparse(value) != result:
            rank = POSSIBLE if is_literal else UNLIKELY
            yield replacing(node, f"return {result}", "returned value", rank)
    if value is None:
        return
    yield replacing(node, parsed("print($)", value), "not printed", UNLIKELY)
    if not isinstance(value, ast.Tuple):
        for name in unit.variables[-6:]:
            for template in (f"$, {name}", f"{name}, $"):
                yield replacing(value, template, "missing item", UNLIKELY)


def _results(unit: Unit) -> list[str]:
    """What a function might have been meant to return."""
    lengths = [f"len({name})" for name in unit.inputs_of(SIZED)]
    variables = [name for name in reversed(unit.variables) if name != "self"][:8]
    return ["0", *lengths, *variables, "[]", "''", "False", "True", "-1"]


def _of_condition(node: ast.If | ast.While, unit: Unit) -> Iterator[Edit]:
    test, last = node.test, node.body[-1]
    if not isinstance(test, ast.Compare | ast.UnaryOp):
        yield replacing(test, "not $", "reversed condition", LIKELY)
    if isinstance(node, ast.While):
        yield replacing(node, ast.If(test, node.body, []), "if or while", UNLIKELY)
        for name in sorted(names_in(node, ast.Load) & set(unit.variables_of({"number"}))):
            for sign in "+-":
                stepped = altered(node, body=[*node.body, parsed(f"{name} {sign}= 1")])
                yield replacing(node, stepped, "no progress", POSSIBLE)
        for name in unit.inputs_of(SIZED):
            for index in sorted(names_in(node, ast.Store) & set(unit.variables_of({"number"}))):
                guarded = parsed(f"{index} < len({name}) and $", test)
                yield replacing(test, guarded, "past the end", POSSIBLE)
        return
    if not node.orelse and not isinstance(last, ast.Return | ast.Raise):
        yield replacing(node, ast.While(test, node.body, []), "if or while", POSSIBLE)
    if unit.loop_around(node) and not isinstance(last, ast.Return | ast.Break | ast.Continue):
        yield Edit("no break", LIKELY, last.lineno, {last: [last, ast.Break()]})
    if node.orelse:
        # The `else` is removed, so that its lines always run.
        changes = {node: [altered(node, orelse=[]), *node.orelse]}
        yield Edit("branches", POSSIBLE, node.orelse[0].lineno, changes)
    if len(node.orelse) == 1 and isinstance(other := node.orelse[0], ast.If) and not other.orelse:
        yield replacing(other, other.body, "extra condition", POSSIBLE)  # `elif` becomes `else`.


def _of_placement(node: Any, following: Any) -> Iterator[Edit]:
    """Each moves one statement: into or out of a block, or past the one that follows it."""
    if isinstance(node, LOOPS):
        yield from _out_of_loop(node)
    elif isinstance(node, ast.If):
        yield _moved((node.orelse or node.body)[-1], "inside branch", LIKELY, after=node)
    if following is None:
        return
    if isinstance(node, (*LOOPS, ast.If)):
        kind = "outside loop" if isinstance(node, LOOPS) else "outside branch"
        yield _moved(following, kind, POSSIBLE, after=node.body[-1])
    if isinstance(following, LOOPS) and isinstance(node, ast.Assign):
        yield _moved(node, "outside loop", POSSIBLE, before=following.body[0])
    if isinstance(node, ast.If) and isinstance(following, ast.If) and not node.orelse:
        with_elif = altered(node, orelse=[altered(following)])
        yield Edit("branches", POSSIBLE, following.lineno, {node: with_elif, following: []})
    if not isinstance(following, ast.Return):
        yield _moved(node, "line order", POSSIBLE, after=following)


def _out_of_loop(loop: ast.For | ast.While) -> Iterator[Edit]:
    last = (loop.orelse or loop.body)[-1]
    kind = "one round" if isinstance(last, ast.Return) else "inside loop"
    yield _moved(last, kind, LIKELY, after=loop)
    in_else = loop.body[-1]
    while isinstance(in_else, ast.If) and in_else.orelse:
        in_else = in_else.orelse[-1]
    if isinstance(in_else, ast.Return) and in_else is not loop.body[-1]:
        yield _moved(in_else, "early return", LIKELY, after=loop)
    if isinstance(test := loop.body[0], ast.If) and isinstance(test.body[-1], ast.Return):
        yield Edit("test in loop", LIKELY, test.lineno, {loop: [altered(test, orelse=[]), loop]})
    counters = names_in(loop.target, ast.Store) if isinstance(loop, ast.For) else set()
    for each in loop.body[:3]:
        if isinstance(each, ast.Assign) and counters.isdisjoint(names_in(each, ast.Load)):
            yield _moved(each, "reset in loop", LIKELY, before=loop)


def _moved(node: ast.stmt, kind: str, rank: int, before: Any = None, after: Any = None) -> Edit:
    copy = altered(node)  # The edit removes the original wherever it appears.
    inserted = {before: [copy, before]} if before else {after: [after, copy]}
    return Edit(kind, rank, node.lineno, inserted | {node: []})


def _of_whole_function(first: ast.stmt, last: Any, unit: Unit) -> Iterator[Edit]:
    """Each adds a statement before the function's first, or after its last."""
    if not isinstance(last, ast.Return):
        ended_at = unit.seen.ended_at  # It can be past the code, at a stray docstring.
        line = ended_at if 0 < ended_at <= last.end_lineno else last.lineno
        for result in _results(unit):
            changes = {last: [last, parsed(f"return {result}")]}
            yield Edit("no return", POSSIBLE, line, changes, unit.root.name)
    for name, ended_at in unit.seen.empty.items():
        line = ended_at if ended_at <= last.end_lineno else last.lineno
        for result in ("0", name, "None", "[]", "''", "False", "True", "{}"):
            guard = parsed(f"if len({name}) == 0: return {result}")
            yield Edit("empty input", UNLIKELY, line, {first: [guard, first]}, name)
    for name in unit.inputs_of(SEQUENCES | {"collection"}):
        changes = {first: [parsed(f"{name} = {name}.copy()"), first]}
        yield Edit("changes input", UNLIKELY, _line_changing(name, unit), changes, name)


def _line_changing(name: str, unit: Unit) -> int:
    """The first line that may change a variable in place, or else the line of the `def`."""
    for node in unit.nodes:
        match node:
            case ast.AugAssign(target) | ast.Assign([ast.Subscript() as target]):
                pass
            case ast.Expr(ast.Call(ast.Attribute(target))) | ast.Delete([target]):
                pass
            case _:
                continue
        if name in names_in(target, ast.Load) | names_in(target, ast.Store):
            return int(node.lineno)
    return int(unit.root.lineno)


def _of_state(first: ast.stmt, unit: Unit) -> Iterator[Edit]:
    """Each resets, before `first`, something that otherwise lasts from one call to the next."""
    function = unit.root
    used = names_in(function, ast.Load) | names_in(function, ast.Store)
    for name, statement in unit.top_level.items():
        if name in used and name not in unit.parameters:
            kind = "hidden global" if name in unit.variables else "shared state"
            yield Edit(kind, LIKELY, statement.lineno, {first: [statement, first]}, name)
    defaults = zip(reversed(function.args.args), reversed(function.args.defaults), strict=False)
    for parameter, default in defaults:
        if isinstance(default, _MAKES_AN_OBJECT):
            fresh = parsed(f"{parameter.arg} = __import__('copy').copy({parameter.arg})")
            yield Edit(
                "shared default", LIKELY, default.lineno, {first: [fresh, first]}, parameter.arg
            )


def edits_of_class(node: ast.ClassDef) -> Iterator[Edit]:
    """Each gives every object its own copy of a class variable."""
    init = next((each for each in node.body if getattr(each, "name", "") == "__init__"), None)
    for statement in node.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) if isinstance(value, _MAKES_AN_OBJECT):
                own = parsed(f"self.{name} = $", value)
                changes: dict[ast.AST, Any]
                if isinstance(init, ast.FunctionDef):
                    changes = {init.body[0]: [own, init.body[0]]}
                else:
                    changes = {statement: altered(parsed("def __init__(self): 0"), body=[own])}
                yield Edit("class variable", LIKELY, statement.lineno, changes, name)


def _read(target: Any) -> ast.expr:
    return altered(target, ctx=ast.Load())  # type: ignore[no-any-return]


def _stored(target: str) -> ast.expr:
    return altered(parsed(target), ctx=ast.Store())  # type: ignore[no-any-return]
