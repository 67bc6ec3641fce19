"""Edits that would undo a slip in an operator, a constant, a name or an index."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from autograder.common.statements import names_in
from autograder.worker.edit import LIKELY, POSSIBLE, UNLIKELY, Edit, altered, parsed, replacing
from autograder.worker.edit_unit import SEQUENCES, SIZED, Unit, called_name, neighbours_swapped
from autograder.worker.edits_of_missing_steps import missing_steps

_BOUNDARY: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
# What may have been meant in the place of each operator, the likeliest first.
_COMPARISONS: dict[type, tuple[type, ...]] = {
    **dict.fromkeys((ast.Lt, ast.LtE), (ast.Gt, ast.GtE, ast.Eq)),
    **dict.fromkeys((ast.Gt, ast.GtE), (ast.Lt, ast.LtE, ast.Eq)),
    ast.Eq: (ast.NotEq, ast.LtE, ast.GtE, ast.Lt, ast.Gt, ast.In),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt, ast.NotIn),
    ast.In: (ast.NotIn, ast.Eq),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.Eq, ast.IsNot),
    ast.IsNot: (ast.NotEq, ast.Is),
}
OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add, ast.Div),
    ast.Mult: (ast.Div, ast.Add, ast.MatMult),
    ast.Div: (ast.FloorDiv, ast.Mult, ast.Sub),
    ast.FloorDiv: (ast.Div, ast.Mod),
    ast.Mod: (ast.FloorDiv,),
    ast.MatMult: (ast.Mult,),
    ast.Pow: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
}
_ARITHMETIC_STEPS = {"sum", "mean", "cumsum", "max", "min", "sqrt", "square", "pow", "abs", "round"}
_MEANT_AS_EMPTY = ("()", "[]", "''", "{}", "None", "False", "0")


def edits_of_expression(node: ast.expr, unit: Unit) -> Iterator[Edit]:
    match node:
        case ast.Compare():
            yield from _of_comparison(node)
        case ast.BoolOp():
            yield from _of_logic(node)
        case ast.BinOp():
            yield from _of_arithmetic(node, unit)
        case ast.UnaryOp(ast.USub(), operand):
            yield replacing(node, operand, "sign", LIKELY)
        case ast.UnaryOp(_, operand):
            yield replacing(node, operand, "reversed condition", LIKELY)
        case ast.Constant():
            yield from _of_constant(node, unit)
            yield from _of_fixed_number(node, unit)
        case ast.Name(ctx=ast.Load()) if unit.is_a_value(node):
            yield from _of_variable(node, unit)
        case ast.Name(name, ast.Load()) if "self" in unit.parameters and name not in unit.globals:
            if name not in unit.globals.get("__builtins__", ()):
                yield replacing(node, f"self.{name}", "no self", LIKELY, name)
        case ast.Name(name, ast.Load()) if unit.is_a_result(node):
            yield replacing(node, "$()", "not called", LIKELY, name)
        case ast.Subscript():
            yield from _of_subscript(node, unit)
        case ast.Tuple(items) | ast.List(items):
            yield from _of_items(node, items, unit)
        case ast.IfExp(body=body, orelse=other):
            swapped = altered(node, body=other, orelse=body)
            yield replacing(node, swapped, "reversed condition", LIKELY)
    if unit.is_a_value(node):
        yield from _of_nested_steps(node, unit)
        yield from missing_steps(node, unit)
        if isinstance(node, ast.Constant | ast.List) and not unit.is_a_result(node):
            for name in unit.unused_inputs:
                yield replacing(node, name, "unused parameter", LIKELY, name)


def _of_nested_steps(outer: ast.expr, unit: Unit) -> Iterator[Edit]:
    """Takes two steps in the other order: the square of a sum becomes the sum of squares."""
    if (inner := _operand(outer, unit)) and (start := _operand(inner, unit)):
        exchanged = _applied(inner, _applied(outer, start, unit), unit)
        are_arithmetic = all(
            isinstance(step, ast.BinOp) or called_name(step) in _ARITHMETIC_STEPS
            for step in (outer, inner)
        )
        yield replacing(outer, exchanged, "brackets", LIKELY if are_arithmetic else UNLIKELY)


def _operand(step: ast.expr, unit: Unit) -> ast.expr | None:
    """The value that a step works on: the `a` of `a.sum()`, `sum(a)`, `a ** 2` or `a[0]`."""
    match step:
        case ast.Call(ast.Attribute(owner)) if unit.is_a_value(owner):
            return owner
        case ast.Call(_, [value, *_]) | ast.BinOp(value, _, ast.Constant()) | ast.Subscript(value):
            return value
    return None


def _applied(step: Any, value: ast.expr, unit: Unit) -> Any:
    """The same step, with another operand."""
    if not isinstance(step, ast.Call):
        return altered(step, **{"left" if isinstance(step, ast.BinOp) else "value": value})
    if _operand(step, unit) in step.args:
        return altered(step, args=[value, *step.args[1:]])
    return altered(step, func=altered(step.func, value=value))


def _of_comparison(node: ast.Compare) -> Iterator[Edit]:
    def with_operator(index: int, new: type) -> ast.Compare:
        return altered(node, ops=[*node.ops[:index], new(), *node.ops[index + 1 :]])

    for index, operator in enumerate(map(type, node.ops)):
        if operator in _BOUNDARY:
            yield replacing(node, with_operator(index, _BOUNDARY[operator]), "boundary", LIKELY)
        for position, new in enumerate(_COMPARISONS[operator]):
            rank = LIKELY if position < 2 else POSSIBLE
            yield replacing(node, with_operator(index, new), "comparison", rank)
    match node.ops:
        case [ast.Eq() | ast.Is() | ast.NotEq() | ast.IsNot() as test] if (
            ast.unparse(node.comparators[0]) in _MEANT_AS_EMPTY
        ):
            sign = "==" if isinstance(test, ast.Eq | ast.Is) else "!="
            yield replacing(node, parsed(f"len($) {sign} 0", node.left), "empty test", LIKELY)


def _of_logic(node: ast.BoolOp) -> Iterator[Edit]:
    match node.values:
        case [ast.Compare() as first, ast.Constant() | ast.List() | ast.Tuple() as lone]:
            # `a == 1 or 2` becomes `a == 1 or a == 2`.
            both = altered(node, values=[first, altered(first, comparators=[lone])])
            yield replacing(node, both, "lone operand", LIKELY)
    other = ast.Or() if isinstance(node.op, ast.And) else ast.And()
    yield replacing(node, altered(node, op=other), "logic", LIKELY)
    for dropped in node.values:
        rest = [each for each in node.values if each is not dropped]
        fewer = altered(node, values=rest) if rest[1:] else rest[0]
        yield replacing(node, fewer, "extra condition", POSSIBLE)


def _of_arithmetic(node: ast.BinOp, unit: Unit) -> Iterator[Edit]:
    left, right, operator = node.left, node.right, type(node.op)
    others = OPERATORS.get(operator, ())
    if operator in (ast.Mult, ast.BitXor) and ast.unparse(right) in ("2", "3", "0.5"):
        others = (ast.Pow, *others)  # Only these: a larger power could take too long to work out.
    is_by_one = operator in (ast.Add, ast.Sub) and ast.unparse(right) == "1"
    if is_by_one or operator is ast.Pow:
        yield replacing(node, left, "off by one" if is_by_one else "power", LIKELY)
    for new in others:
        if new is not ast.MatMult or unit.has_arrays:
            kind = "off by one" if is_by_one else "operator"
            yield replacing(node, altered(node, op=new()), kind, LIKELY)
    if operator in (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.MatMult, ast.Add):
        yield replacing(node, altered(node, left=right, right=left), "swapped", POSSIBLE)
    if operator is not ast.Pow:
        for kept, dropped in [(right, left)] if is_by_one else [(left, right), (right, left)]:
            rank = LIKELY if isinstance(dropped, ast.Constant) else POSSIBLE
            yield replacing(node, kept, "extra term", rank)
    yield from _of_brackets(node, unit)


def _of_brackets(node: ast.BinOp, unit: Unit) -> Iterator[Edit]:
    left, right, operator = node.left, node.right, type(node.op)
    if isinstance(left, ast.Call) and left.args and not isinstance(right, ast.Constant):
        # `f(a) - b` becomes `f(a - b)`.
        inside = altered(left, args=[altered(node, left=left.args[0]), *left.args[1:]])
        yield replacing(node, inside, "brackets", LIKELY)
    call = unit.parents[node]
    if isinstance(call, ast.Call) and call.args[:1] == [node]:
        # `f(a - b)` becomes `f(a) - b`.
        outside = altered(node, left=altered(call, args=[left, *call.args[1:]]))
        yield replacing(call, outside, "brackets", POSSIBLE)
    if isinstance(left, ast.BinOp) and ast.Pow not in (operator, type(left.op)):
        # `(a + b) * c` becomes `a + (b * c)`.
        regrouped = altered(left, right=altered(node, left=left.right))
        yield replacing(node, regrouped, "brackets", LIKELY)
    if isinstance(right, ast.BinOp) and operator is not ast.Pow:
        # `a + (b * c)` becomes `(a + b) * c`.
        regrouped = altered(right, left=altered(node, right=right.left))
        yield replacing(node, regrouped, "brackets", LIKELY)


def _of_constant(node: ast.Constant, unit: Unit) -> Iterator[Edit]:
    value, parent = node.value, unit.parents[node]
    likely: list[Any] = []
    possible: list[Any] = []
    kind = "constant"
    if isinstance(value, bool):
        likely = [not value]
    elif isinstance(value, int | float):
        # A number in the function's name may be the one meant, as 85 is in top_85.
        named = [int(each) for each in re.findall(r"\d{1,4}", getattr(unit.root, "name", ""))]
        possible = [0, 1, 2, -value, *named]
        if isinstance(value, int):
            likely = [value + 1, value - 1]
            possible += range(13) if isinstance(parent, ast.arguments) else []  # A default.
        else:
            likely = [1 - value, *(each / 100 for each in named)]
            possible += [value + gap for gap in (0.05, -0.05, 0.1, -0.1, 1, -1)]
            possible += [value * 100, value * 10, value / 10]
        if value > 10:  # It may be a percentage.
            likely.append(value / 100)
        if isinstance(parent, ast.Assign) and value in (0, 1, -1):
            kind, possible = "start", [*possible, float("inf"), float("-inf")]
        elif isinstance(parent, ast.keyword) and parent.arg == "axis":
            kind, likely, possible = "axis", [int(not value), None], []
        elif unit.is_a_position(node):
            kind = "loop range" if isinstance(parent, ast.Call) else "index"
        elif isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow):
            kind, possible = "power", [0.5, 2]
    elif isinstance(value, str):
        kind = "text"
        likely = [value.lower(), value.capitalize(), value.upper(), value.strip(), f"{value} "]
        likely += [value.rstrip(".!:"), f"{value}\n", "", " ", ","]
        texts = (each.value for each in unit.nodes if isinstance(each, ast.Constant))
        possible = [each for each in texts if isinstance(each, str)][:6]
        possible += {"w": ["a"], "a": ["w"], "left": ["right"], "right": ["left"]}.get(value, [])
        if unit.is_a_position(node) or getattr(parent, "arg", "end") not in ("end", "sep"):
            likely, possible = [], [*likely[:4], *possible]  # A key or an option, not a message.
    tried = {value}
    for rank, values in ((LIKELY, likely), (POSSIBLE, possible)):
        for each in values:
            if (new := round(each, 10) if isinstance(each, float) else each) not in tried:
                tried.add(new)
                yield replacing(node, ast.Constant(new), kind, rank)


def _of_fixed_number(node: ast.Constant, unit: Unit) -> Iterator[Edit]:
    """Each replaces a number with a loop's counter, or with something taken from the input."""
    parent = unit.parents[node]
    if type(node.value) not in (int, float) or isinstance(parent, ast.arguments | ast.Return):
        return
    if isinstance(parent, ast.Subscript | ast.Tuple) and unit.is_a_position(node):
        for counter in unit.counters_around(node):
            yield replacing(node, counter, "index", POSSIBLE)
    is_compared = isinstance(parent, ast.Compare)
    if not (is_compared or node.value > 2 or isinstance(parent, ast.Assign)):  # type: ignore[operator]
        return
    others = [f"len({name})" for name in unit.variables_of(SIZED)] + unit.inputs_of({"number"})
    others += [f"{name}.shape[1]" for name in unit.variables_of({"matrix"})]
    others += [f"{name}.mean()" for name in unit.variables_of({"vector"}) if is_compared]
    others += [f"{name}[0]" for name in unit.inputs_of({"list"})]
    for other in others:
        yield replacing(node, other, "fixed number", POSSIBLE if node.value else UNLIKELY)


def _of_variable(node: ast.Name, unit: Unit) -> Iterator[Edit]:
    name, kinds = node.id, unit.kinds_of(node)
    counters = unit.counters_around(node)
    for other in counters:
        if other != name and other in unit.inner:
            yield replacing(node, other, "variable", POSSIBLE)
    if name not in (*unit.variables, *unit.inner):  # So it is a global.
        for other in unit.inputs:
            rank = LIKELY if other in unit.unused else POSSIBLE
            yield replacing(node, other, "top-level variable", rank, name)
        return
    for other in unit.variables:
        if other != name and other in unit.seen.kinds and other != "self":
            is_alike = unit.seen.kinds[other] in kinds
            rank = POSSIBLE if is_alike else UNLIKELY
            if other in unit.unused:
                rank -= 1
            if is_alike and _is_made_from(other, node, unit):
                rank = LIKELY
            if other in unit.inputs and name in unit.set_once and unit.reads[name] == 1:
                line = unit.set_once[name].lineno  # It is read only here, so blame where it is set.
                yield Edit("set wrongly", rank, line, {node: parsed(other)}, name)
            elif is_alike or other in unit.unused or _is_source_of_a_result(node, unit):
                yield replacing(node, other, "variable", rank)
    for held in unit.seen.vectors if "vector" in kinds and name in unit.inputs else ():
        yield replacing(node, held, "variable", POSSIBLE)
        yield replacing(node, f"{name} - {held}", "missing term", POSSIBLE)
    if "self" in unit.parameters and name != "self":
        yield replacing(node, f"self.{name}", "no self", POSSIBLE, name)
    if name in counters:
        for sequence in unit.inputs_of(SEQUENCES):
            yield replacing(node, f"{sequence}[{name}]", "position or item", POSSIBLE)


def _is_source_of_a_result(node: ast.Name, unit: Unit) -> bool:
    """Whether it is a result, or is what a result is selected from, as in `return data[keep]`."""
    parent = unit.parents[node]
    is_indexed = isinstance(parent, ast.Subscript) and parent.value is node
    return unit.is_a_result(parent if is_indexed else node)


def _is_made_from(variable: str, use: ast.Name, unit: Unit) -> bool:
    """Whether `variable` was made, on an earlier line, from the input that `use` reads.

    If a table has been filtered, for example, later lines probably mean the filtered one.
    """
    value = unit.set_once.get(variable)
    if not value or use.id not in unit.inputs or (value.end_lineno or 0) >= use.lineno:
        return False
    return use.id in names_in(value, ast.Load)


def _of_subscript(node: ast.Subscript, unit: Unit) -> Iterator[Edit]:
    def indexed(new: ast.AST) -> ast.Subscript:
        return altered(node, slice=new)

    index = node.slice
    if isinstance(index, ast.Tuple):
        yield replacing(node, indexed(altered(index, elts=index.elts[::-1])), "axis", LIKELY)
    elif "matrix" in unit.kinds_of(node.value) and not isinstance(getattr(index, "value", 0), str):
        yield replacing(node, indexed(ast.Tuple([ast.Slice(), index], ast.Load())), "axis", LIKELY)
    if isinstance(node.ctx, ast.Load):
        yield replacing(node, node.value, "extra index", POSSIBLE)
        if isinstance(index, ast.Name):
            yield replacing(node, index, "position or item", POSSIBLE)
    for part in index.elts if isinstance(index, ast.Tuple) else [index]:
        if not isinstance(part, ast.Slice):
            yield replacing(part, ast.Slice(upper=part), "slice", POSSIBLE)
        elif end := part.lower or part.upper:
            negated = ast.UnaryOp(ast.USub(), end)
            ends = [ast.Slice(part.upper, part.lower, part.step), ast.Slice(negated), end]
            ends += [ast.Slice(upper=negated), altered(part, lower=None), altered(part, upper=None)]
            yield from (replacing(part, each, "slice", POSSIBLE) for each in ends)
        elif part.step:
            yield replacing(part, ast.Slice(), "order", LIKELY)


def _of_items(node: ast.expr, items: list[ast.expr], unit: Unit) -> Iterator[Edit]:
    is_index = getattr(unit.parents[node], "slice", None) is node
    if len(items) > 5 or is_index:
        return
    for line, new in neighbours_swapped(items):
        yield Edit("swapped", LIKELY, line, {node: altered(node, elts=new)})
    for dropped in items:
        rest = [each for each in items if each is not dropped]
        is_returned = len(rest) == 1 and isinstance(unit.parents[node], ast.Return)
        fewer = rest[0] if is_returned else altered(node, elts=rest)
        yield Edit("extra item", POSSIBLE, dropped.lineno, {node: fewer})


def adjustments_by_one(node: ast.expr, unit: Unit) -> Iterator[Edit]:
    """Each adds or subtracts 1. They are tried last, since they may only hide another slip."""
    may_be_a_number = unit.is_a_value(node) and "number" in unit.kinds_of(node)
    if not may_be_a_number or isinstance(node, ast.Constant | ast.Tuple):
        return
    parent = unit.parents[node]
    is_divisor = isinstance(getattr(parent, "op", None), ast.Div) and parent.right is node
    is_length = ast.unparse(node).startswith("len(")
    if unit.is_a_position(node) or isinstance(parent, ast.Return) or is_divisor or is_length:
        # If an input was empty, the real slip is more likely that this is not handled.
        rank = POSSIBLE if unit.seen.empty else LIKELY
    elif unit.is_a_result(node) or isinstance(parent, ast.Call | ast.keyword | ast.Compare):
        rank = POSSIBLE
    else:
        return
    for template in ("$ + 1", "$ - 1"):
        yield replacing(node, template, "off by one", rank)
