"""Edits that put in a step that was left out, such as a transpose, a square or a term."""

import ast
from collections.abc import Iterator

from autograder.worker.edit import LIKELY, POSSIBLE, UNLIKELY, Edit, replacing
from autograder.worker.edit_unit import ARRAYS, NUMERIC, SEQUENCES, SIZED, Unit

# Each step's source, the sorts of value that it suits, and the kind of slip.
_STEPS = (
    ("$.T", {"matrix"}, "orientation"),
    ("$[0]", SEQUENCES, "nesting"),
    ("$.ravel()", {"matrix"}, "shape"),
    ("$.reshape(1, -1)", {"vector"}, "shape"),
    ("$.reshape(-1, 1)", {"vector"}, "shape"),
    ("$[::-1]", SEQUENCES | {"text"}, "order"),
    ("$[:, ::-1]", {"matrix"}, "order"),
    ("sorted($)", {"list", "collection"}, "order"),
    ("$[(-$).argsort()]", {"vector"}, "order"),
    ("$.copy()", SEQUENCES | {"collection"}, "no copy"),
    ("$ ** 2", NUMERIC, "power"),
    ("$ ** 0.5", NUMERIC, "power"),
    ("abs($)", NUMERIC, "sign"),
    ("-$", NUMERIC, "sign"),
    ("1 - $", NUMERIC, "complement"),
    ("$ - $.mean(axis=0)", {"matrix"}, "missing step"),
    ("$ / $.sum()", {"vector"}, "missing step"),
    ("$.cumsum()", {"vector"}, "missing step"),
    ("$ + ($ == 0)", {"vector"}, "zero"),
    ("$[:, 1]", {"matrix"}, "nesting"),
    ("$[:, :-1]", {"matrix"}, "extra part"),
    ("$[:, 1:]", {"matrix"}, "extra part"),
    ("$.mean(axis=0)", {"matrix"}, "missing step"),
    ("$.sum(axis=0)", {"matrix"}, "missing step"),
    ("len($)", SIZED, "missing step"),
    ("sum($)", SEQUENCES, "missing step"),
    ("$.mean()", ARRAYS, "missing step"),
    ("list($)", {"other", "collection", "list"}, "type"),
    ("int($)", {"text", "number"}, "type"),
    ("float($)", {"text"}, "type"),
    ("str($)", {"number"}, "type"),
    ("$.strip()", {"text"}, "text"),
    ("$.lower()", {"text"}, "text"),
)

_STEPS_FOR_ANY_EXPRESSION = _STEPS[
    :2
]  # The others are tried only on results, names and attributes.


def missing_steps(node: ast.expr, unit: Unit) -> Iterator[Edit]:
    if isinstance(node, ast.Constant | ast.Tuple | ast.Compare | ast.BoolOp):
        return
    parent, kinds = unit.parents[node], unit.kinds_of(node)
    is_result = unit.is_a_result(node)
    if isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple):
        kinds &= {"list"}  # The value is unpacked, so it is not one array or number.
    if isinstance(parent, ast.For | ast.comprehension) and "list" in kinds:
        yield replacing(node, "range(len($))", "position or item", POSSIBLE)
    if isinstance(getattr(parent, "op", None), ast.MatMult) and "matrix" in kinds:
        yield replacing(node, "$.T", "orientation", LIKELY)
    takes_any_step = is_result or isinstance(node, ast.Name | ast.Attribute)
    rank = POSSIBLE if is_result else UNLIKELY
    for template, suited, kind in _STEPS if takes_any_step else _STEPS_FOR_ANY_EXPRESSION:
        if kinds & suited:
            yield replacing(node, template, kind, rank)
    if is_result:
        yield from _selections_and_models(node, unit)
    for name in unit.unused_inputs if takes_any_step else []:
        for template, suited in ((f"$[:{name}]", SEQUENCES), (f"$[:, :{name}]", {"matrix"})):
            if kinds & suited:
                yield replacing(node, template, "unused parameter", rank, name)
    if is_result and kinds & NUMERIC:
        yield from _terms_and_factors(node, unit)


def _selections_and_models(result: ast.expr, unit: Unit) -> Iterator[Edit]:
    """For a result that has not been selected from, or that a model has not been applied to."""
    kinds, tables = unit.kinds_of(result), unit.inputs_of({"matrix"})
    templates: list[str] = []
    if isinstance(result, ast.Name) and kinds & ARRAYS:
        templates += [f"$[{name}]" for name in unit.variables_of({"vector", "list"})]
    if "matrix" in kinds:
        for model in unit.variables_of({"other"}):
            templates += [f"{model}.transform($)", f"{model}.inverse_transform($)"]
            for name in tables:
                yield replacing(result, f"{model}.transform({name})", "value", POSSIBLE)
    if "other" in kinds and tables:
        templates.append(f"$.fit({tables[0]})")
    for template in templates:
        yield replacing(result, template, "missing step", POSSIBLE)


def _terms_and_factors(result: ast.expr, unit: Unit) -> Iterator[Edit]:
    """Each brings another variable into a calculation. An unused one is the likeliest."""
    items = [f"{name}[{at}]" for name in unit.unused for at in unit.counters_around(result)]
    for name in unit.unused + items:
        for sign in "+-*/":
            yield replacing(result, f"$ {sign} {name}", "missing term", POSSIBLE, name)
    for name in unit.inputs_of(SIZED):
        for template in (f"$ / len({name})", f"$ / (len({name}) - 1)"):
            yield replacing(result, template, "missing step", UNLIKELY)
    for term in unit.seen.vectors + unit.variables_of(ARRAYS):
        yield replacing(result, f"$ + {term}", "missing term", UNLIKELY)
    for factor in unit.variables_of({"vector"}):
        for template in (f"$ * {factor}", f"$ * {factor}[: $.shape[-1]]"):
            yield replacing(result, template, "missing term", UNLIKELY)
