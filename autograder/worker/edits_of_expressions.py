"""Edits that would undo a slip in an operator, a constant, a name or an index."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from autograder.common.statements import names_in
from autograder.worker.edit import LIKELY, POSSIBLE, UNLIKELY, Edit, altered, replacing, written
from autograder.worker.edit_site import ARRAYS, NUMERIC, SEQUENCES, SIZED, Site

_BOUNDARY: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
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
# A step that may have been left out: how to put it in, the values that it suits, and its kind.
_MISSING_STEPS = (
    ("x.T", {"matrix"}, "orientation"),
    ("x[0]", SEQUENCES, "nesting"),
    ("x.ravel()", {"matrix"}, "shape"),
    ("x.reshape(1, -1)", {"vector"}, "shape"),
    ("x.reshape(-1, 1)", {"vector"}, "shape"),
    ("x[::-1]", SEQUENCES | {"text"}, "order"),
    ("x[:, ::-1]", {"matrix"}, "order"),
    ("sorted(x)", {"list", "collection"}, "order"),
    ("x[(-x).argsort()]", {"vector"}, "order"),
    ("x.copy()", SEQUENCES | {"collection"}, "no copy"),
    ("x ** 2", NUMERIC, "power"),
    ("x ** 0.5", NUMERIC, "power"),
    ("abs(x)", NUMERIC, "sign"),
    ("-x", NUMERIC, "sign"),
    ("1 - x", NUMERIC, "complement"),
    ("x - x.mean(axis=0)", {"matrix"}, "missing step"),
    ("x / x.sum()", {"vector"}, "missing step"),
    ("x.cumsum()", {"vector"}, "missing step"),
    ("x + (x == 0)", {"vector"}, "zero"),
    ("x[:, 1]", {"matrix"}, "nesting"),
    ("x[:, :-1]", {"matrix"}, "extra part"),
    ("x[:, 1:]", {"matrix"}, "extra part"),
    ("x.mean(axis=0)", {"matrix"}, "missing step"),
    ("x.sum(axis=0)", {"matrix"}, "missing step"),
    ("len(x)", SIZED, "missing step"),
    ("sum(x)", SEQUENCES, "missing step"),
    ("x.mean()", ARRAYS, "missing step"),
    ("list(x)", {"other", "collection", "list"}, "type"),
    ("int(x)", {"text", "number"}, "type"),
    ("float(x)", {"text"}, "type"),
    ("str(x)", {"number"}, "type"),
    ("x.strip()", {"text"}, "text"),
    ("x.lower()", {"text"}, "text"),
)


def edits_of_expression(node: ast.expr, site: Site) -> Iterator[Edit]:
    match node:
        case ast.Compare():
            yield from _of_comparison(node)
        case ast.BoolOp():
            yield from _of_logic(node)
        case ast.BinOp():
            yield from _of_arithmetic(node, site)
        case ast.UnaryOp(ast.USub(), operand):
            yield replacing(node, operand, "sign", LIKELY)
        case ast.UnaryOp(_, operand):
            yield replacing(node, operand, "reversed condition", LIKELY)
        case ast.Constant():
            yield from _of_constant(node, site)
            yield from _of_fixed_number(node, site)
        case ast.Name(ctx=ast.Load()) if site.is_a_value(node):
            yield from _of_variable(node, site)
        case ast.Name(name, ast.Load()) if "self" in site.parameters and name not in site.globals:
            if name not in site.globals.get("__builtins__", ()):
                yield replacing(node, written(f"self.{name}"), "no self", LIKELY, name)
        case ast.Name(name, ast.Load()) if site.is_a_result(node):
            yield replacing(node, written("x()", x=node), "not called", LIKELY, name)
        case ast.Subscript():
            yield from _of_subscript(node, site)
        case ast.Tuple(items) | ast.List(items):
            yield from _of_items(node, items, site)
        case ast.IfExp(body=body, orelse=other):
            swapped = altered(node, body=other, orelse=body)
            yield replacing(node, swapped, "reversed condition", LIKELY)
    if site.is_a_value(node):
        yield from _of_nested_steps(node, site)
        yield from _missing_steps(node, site)
        if isinstance(node, ast.Constant | ast.List) and not site.is_a_result(node):
            for name in site.unused_inputs:
                yield replacing(node, written(name), "unused parameter", LIKELY, name)


def _of_nested_steps(outer: ast.expr, site: Site) -> Iterator[Edit]:
    """Takes two steps in the other order, as for the square of a sum and the sum of squares."""
    if (inner := _operand(outer, site)) and (start := _operand(inner, site)):
        exchanged = _applied(inner, _applied(outer, start, site), site)
        are_arithmetic = all(
            isinstance(step, ast.BinOp) or called_name(step) in _ARITHMETIC_STEPS
            for step in (outer, inner)
        )
        yield replacing(outer, exchanged, "brackets", LIKELY if are_arithmetic else UNLIKELY)


def called_name(node: ast.AST) -> str:
    function = getattr(node, "func", None)
    return function.id if isinstance(function, ast.Name) else getattr(function, "attr", "")


def _operand(step: ast.expr, site: Site) -> ast.expr | None:
    match step:
        case ast.Call(ast.Attribute(owner)) if site.is_a_value(owner):
            return owner
        case ast.Call(_, [value, *_]) | ast.BinOp(value, _, ast.Constant()) | ast.Subscript(value):
            return value
    return None


def _applied(step: Any, value: ast.expr, site: Site) -> Any:
    """The same step, with another operand."""
    if not isinstance(step, ast.Call):
        return altered(step, **{"left" if isinstance(step, ast.BinOp) else "value": value})
    if _operand(step, site) in step.args:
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
            yield replacing(node, written(f"len(x) {sign} 0", x=node.left), "empty test", LIKELY)


def _of_logic(node: ast.BoolOp) -> Iterator[Edit]:
    match node.values:
        case [ast.Compare() as first, ast.Constant() | ast.List() | ast.Tuple() as lone]:
            both = altered(node, values=[first, altered(first, comparators=[lone])])
            yield replacing(node, both, "lone operand", LIKELY)
    other = ast.Or() if isinstance(node.op, ast.And) else ast.And()
    yield replacing(node, altered(node, op=other), "logic", LIKELY)
    for dropped in node.values:
        rest = [each for each in node.values if each is not dropped]
        fewer = altered(node, values=rest) if rest[1:] else rest[0]
        yield replacing(node, fewer, "extra condition", POSSIBLE)


def _of_arithmetic(node: ast.BinOp, site: Site) -> Iterator[Edit]:
    left, right, operator = node.left, node.right, type(node.op)
    others = OPERATORS.get(operator, ())
    if operator in (ast.Mult, ast.BitXor) and ast.unparse(right) in ("2", "3", "0.5"):
        others = (ast.Pow, *others)  # Any other power could be too large to work out.
    is_by_one = operator in (ast.Add, ast.Sub) and ast.unparse(right) == "1"
    if is_by_one or operator is ast.Pow:
        yield replacing(node, left, "off by one" if is_by_one else "power", LIKELY)
    for new in others:
        if new is not ast.MatMult or site.has_arrays:
            kind = "off by one" if is_by_one else "operator"
            yield replacing(node, altered(node, op=new()), kind, LIKELY)
    if operator in (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.MatMult, ast.Add):
        yield replacing(node, altered(node, left=right, right=left), "swapped", POSSIBLE)
    if operator is not ast.Pow:
        for kept, dropped in ((left, right), (right, left))[is_by_one:]:
            rank = LIKELY if isinstance(dropped, ast.Constant) else POSSIBLE
            yield replacing(node, kept, "extra term", rank)
    if operator is ast.Add and isinstance(getattr(site.parents[node], "op", None), ast.Mult):
        yield replacing(node, written("x + 1", x=node), "missing term", POSSIBLE)
    if isinstance(left, ast.Call) and left.args and not isinstance(right, ast.Constant):
        inside = altered(left, args=[altered(node, left=left.args[0]), *left.args[1:]])
        yield replacing(node, inside, "brackets", LIKELY)
    call = site.parents[node]
    if isinstance(call, ast.Call) and call.args[:1] == [node]:
        outside = altered(node, left=altered(call, args=[left, *call.args[1:]]))
        yield replacing(call, outside, "brackets", POSSIBLE)
    if isinstance(left, ast.BinOp) and ast.Pow not in (operator, type(left.op)):
        regrouped = altered(left, right=altered(node, left=left.right))
        yield replacing(node, regrouped, "brackets", LIKELY)
    if isinstance(right, ast.BinOp) and operator is not ast.Pow:
        regrouped = altered(right, left=altered(node, right=right.left))
        yield replacing(node, regrouped, "brackets", LIKELY)


def _of_constant(node: ast.Constant, site: Site) -> Iterator[Edit]:
    value, parent = node.value, site.parents[node]
    likely: list[Any] = []
    possible: list[Any] = []
    kind = "constant"
    if isinstance(value, bool):
        likely = [not value]
    elif isinstance(value, int | float):
        named = [int(each) for each in re.findall(r"\d{1,4}", getattr(site.root, "name", ""))]
        possible = [0, 1, 2, -value, *named]
        if isinstance(value, int):
            likely = [value + 1, value - 1]
            possible += range(13) if isinstance(parent, ast.arguments) else []
        else:
            likely = [1 - value, *(each / 100 for each in named)]
            possible += [value + gap for gap in (0.05, -0.05, 0.1, -0.1, 1, -1)]
            possible += [value * 100, value * 10, value / 10]
        likely += [value / 100] * (value > 10)
        if isinstance(parent, ast.Assign) and value in (0, 1, -1):
            kind, possible = "start", [*possible, float("inf"), float("-inf")]
        elif isinstance(parent, ast.keyword) and parent.arg == "axis":
            kind, likely, possible = "axis", [int(not value), None], []
        elif site.is_a_position(node):
            kind = "loop range" if isinstance(parent, ast.Call) else "index"
        elif isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow):
            kind, possible = "power", [0.5, 2]
    elif isinstance(value, str):
        kind = "text"
        likely = [value.lower(), value.capitalize(), value.upper(), value.strip(), f"{value} "]
        likely += [value.rstrip(".!:"), f"{value}\n", "", " ", ","]
        texts = (each.value for each in site.nodes if isinstance(each, ast.Constant))
        possible = [each for each in texts if isinstance(each, str)][:6]
        possible += {"w": ["a"], "a": ["w"], "left": ["right"], "right": ["left"]}.get(value, [])
        if site.is_a_position(node) or getattr(parent, "arg", "end") not in ("end", "sep"):
            likely, possible = [], [*likely[:4], *possible]  # A key or an option, not a message.
    tried = {value}
    for rank, values in ((LIKELY, likely), (POSSIBLE, possible)):
        for each in values:
            if (new := round(each, 10) if isinstance(each, float) else each) not in tried:
                tried.add(new)
                yield replacing(node, ast.Constant(new), kind, rank)


def _of_fixed_number(node: ast.Constant, site: Site) -> Iterator[Edit]:
    """Each puts something worked out from the input in the place of a number."""
    parent = site.parents[node]
    if type(node.value) not in (int, float) or isinstance(parent, ast.arguments | ast.Return):
        return
    if isinstance(parent, ast.Subscript | ast.Tuple) and site.is_a_position(node):
        for counter in site.counters_around(node):
            yield replacing(node, written(counter), "index", POSSIBLE)
    is_compared = isinstance(parent, ast.Compare)
    if not (is_compared or node.value > 2 or isinstance(parent, ast.Assign)):  # type: ignore[operator]
        return
    others = [f"len({name})" for name in site.variables_of(SIZED)] + site.inputs_of({"number"})
    others += [f"{name}.shape[1]" for name in site.variables_of({"matrix"})]
    others += [f"{name}.mean()" for name in site.variables_of({"vector"}) if is_compared]
    others += [f"{name}[0]" for name in site.inputs_of({"list"})]
    for other in others:
        yield replacing(node, written(other), "fixed number", POSSIBLE if node.value else UNLIKELY)


def _of_variable(node: ast.Name, site: Site) -> Iterator[Edit]:
    name, kinds = node.id, site.kinds_of(node)
    counters = site.counters_around(node)
    for other in counters:
        if other != name and other in site.inner:
            yield replacing(node, written(other), "variable", POSSIBLE)
    if name not in (*site.variables, *site.inner):
        for other in site.inputs:
            rank = LIKELY if other in site.unused else POSSIBLE
            yield replacing(node, written(other), "top-level variable", rank, name)
        return
    for other in site.variables:
        if other != name and other in site.seen.kinds and other != "self":
            is_alike = site.seen.kinds[other] in kinds
            rank = (POSSIBLE if is_alike else UNLIKELY) - (other in site.unused)
            if is_alike and _is_made_from(other, node, site):
                rank = LIKELY
            if other in site.inputs and name in site.set_once and site.reads[name] == 1:
                line = site.set_once[name].lineno  # It is read only here, so blame where it is set.
                yield Edit("set wrongly", rank, line, {node: written(other)}, name)
            elif is_alike or other in site.unused or _is_source_of_a_result(node, site):
                yield replacing(node, written(other), "variable", rank)
    for held in site.seen.vectors if "vector" in kinds and name in site.inputs else ():
        yield replacing(node, written(held), "variable", POSSIBLE)
        yield replacing(node, written(f"{name} - {held}"), "missing term", POSSIBLE)
    if "self" in site.parameters and name != "self":
        yield replacing(node, written(f"self.{name}"), "no self", POSSIBLE, name)
    if name in counters:
        for sequence in site.inputs_of(SEQUENCES):
            yield replacing(node, written(f"{sequence}[{name}]"), "position or item", POSSIBLE)


def _is_source_of_a_result(node: ast.Name, site: Site) -> bool:
    """Whether it is a result, or is what a result is selected from, as in `return data[keep]`."""
    parent = site.parents[node]
    is_indexed = isinstance(parent, ast.Subscript) and parent.value is node
    return site.is_a_result(parent if is_indexed else node)


def _is_made_from(variable: str, use: ast.Name, site: Site) -> bool:
    """Whether it was made from this input earlier on, as a group is from the whole table."""
    value = site.set_once.get(variable)
    if not value or use.id not in site.inputs or (value.end_lineno or 0) >= use.lineno:
        return False
    return use.id in names_in(value, ast.Load)


def _of_subscript(node: ast.Subscript, site: Site) -> Iterator[Edit]:
    def indexed(new: ast.AST) -> ast.Subscript:
        return altered(node, slice=new)

    index = node.slice
    if isinstance(index, ast.Tuple):
        yield replacing(node, indexed(altered(index, elts=index.elts[::-1])), "axis", LIKELY)
    elif "matrix" in site.kinds_of(node.value) and not isinstance(getattr(index, "value", 0), str):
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


def _of_items(node: ast.expr, items: list[ast.expr], site: Site) -> Iterator[Edit]:
    if len(items) > 5 or getattr(site.parents[node], "slice", None) is node:
        return
    for line, new in neighbours_swapped(items):
        yield Edit("swapped", LIKELY, line, {node: altered(node, elts=new)})
    for dropped in items:
        rest = [each for each in items if each is not dropped]
        is_returned = len(rest) == 1 and isinstance(site.parents[node], ast.Return)
        fewer = rest[0] if is_returned else altered(node, elts=rest)
        yield Edit("extra item", POSSIBLE, dropped.lineno, {node: fewer})


def neighbours_swapped(items: list[ast.expr]) -> Iterator[tuple[int, list[ast.expr]]]:
    """Each new order, after the line of the first item that moves."""
    for at in range(len(items) - 1):
        yield items[at].lineno, [*items[:at], items[at + 1], items[at], *items[at + 2 :]]


def adjustments_by_one(node: ast.expr, site: Site) -> Iterator[Edit]:
    """These are to be tried after the others, since they may only make up for another slip."""
    if not site.is_a_value(node):
        return
    if isinstance(node, ast.Constant | ast.Tuple) or "number" not in site.kinds_of(node):
        return
    parent = site.parents[node]
    is_divisor = isinstance(getattr(parent, "op", None), ast.Div) and parent.right is node
    is_length = ast.unparse(node).startswith("len(")
    if site.is_a_position(node) or isinstance(parent, ast.Return) or is_divisor or is_length:
        rank = POSSIBLE if site.seen.empty else LIKELY  # One more round can hide an empty input.
    elif site.is_a_result(node) or isinstance(parent, ast.Call | ast.keyword | ast.Compare):
        rank = POSSIBLE
    else:
        return
    for template in ("x + 1", "x - 1"):
        yield replacing(node, written(template, x=node), "off by one", rank)


def _missing_steps(node: ast.expr, site: Site) -> Iterator[Edit]:
    if isinstance(node, ast.Constant | ast.Tuple | ast.Compare | ast.BoolOp):
        return
    parent, kinds = site.parents[node], site.kinds_of(node)
    is_result = site.is_a_result(node)
    if isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple):
        kinds &= {"list"}  # It is unpacked, so it is not one array or number.
    if isinstance(parent, ast.For | ast.comprehension) and "list" in kinds:
        yield replacing(node, written("range(len(x))", x=node), "position or item", POSSIBLE)
    if isinstance(getattr(parent, "op", None), ast.MatMult) and "matrix" in kinds:
        yield replacing(node, written("x.T", x=node), "orientation", LIKELY)
    if not (is_result or isinstance(node, ast.Name | ast.Attribute)):
        for template, suited, kind in _MISSING_STEPS[:2]:
            if kinds & suited:
                yield replacing(node, written(template, x=node), kind, UNLIKELY)
        return
    rank = POSSIBLE if is_result else UNLIKELY
    for template, suited, kind in _MISSING_STEPS:
        if kinds & suited:
            yield replacing(node, written(template, x=node), kind, rank)
    if is_result:
        yield from _missing_steps_with_variables(node, site)
    for name in site.unused_inputs:
        for template, suited in ((f"x[:{name}]", SEQUENCES), (f"x[:, :{name}]", {"matrix"})):
            if kinds & suited:
                yield replacing(node, written(template, x=node), "unused parameter", rank, name)
    if is_result and kinds & NUMERIC:
        items = [f"{name}[{at}]" for name in site.unused for at in site.counters_around(node)]
        for name in site.unused + items:
            for sign in "+-*/":
                yield replacing(
                    node, written(f"x {sign} {name}", x=node), "missing term", rank, name
                )
        for name in site.inputs_of(SIZED):
            for template in (f"x / len({name})", f"x / (len({name}) - 1)"):
                yield replacing(node, written(template, x=node), "missing step", UNLIKELY)
        for term in site.seen.vectors + site.variables_of(ARRAYS):
            yield replacing(node, written(f"x + {term}", x=node), "missing term", UNLIKELY)
        for factor in site.variables_of({"vector"}):
            for template in (f"x * {factor}", f"x * {factor}[: x.shape[-1]]"):
                yield replacing(node, written(template, x=node), "missing term", UNLIKELY)


def _missing_steps_with_variables(node: ast.expr, site: Site) -> Iterator[Edit]:
    """A result that has not been selected from, or that a model has not been applied to."""
    kinds, tables = site.kinds_of(node), site.inputs_of({"matrix"})
    templates: list[str] = []
    if isinstance(node, ast.Name) and kinds & ARRAYS:
        templates += [f"x[{name}]" for name in site.variables_of({"vector", "list"})]
    if "matrix" in kinds:
        for model in site.variables_of({"other"}):
            templates += [f"{model}.transform(x)", f"{model}.inverse_transform(x)"]
            for name in tables:
                yield replacing(node, written(f"{model}.transform({name})"), "value", POSSIBLE)
    if "other" in kinds:
        templates += [f"x.fit({name})" for name in tables[:1]]
    for template in templates:
        yield replacing(node, written(template, x=node), "missing step", POSSIBLE)
