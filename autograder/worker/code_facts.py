"""What is plainly amiss in a function's code, whether or not any edit would repair it."""

import ast
from collections.abc import Iterator

from autograder.common.statements import names_in
from autograder.worker.diagnosis_messages import Slip, slip_at
from autograder.worker.edit import FUNCTIONS
from autograder.worker.edit_unit import LOOPS, Unit, called_name, is_left_out
from autograder.worker.edited_part import EditedPart
from autograder.worker.messages import Place
from autograder.worker.names import changed_by

Fact = tuple[str, ast.stmt | ast.expr, str]  # Its kind, where it is, and the name that it is about.


def facts_about(unit: Unit, is_graded: bool) -> Iterator[Fact]:
    """`is_graded` says that the function is the graded part itself, and not a helper."""
    for name in sorted(changed_by(unit.root) & unit.top_level.keys()):
        yield "shared state", unit.top_level[name], name
    for loop in unit.nodes:
        if isinstance(loop, LOOPS) and unit.has_run(loop):
            may_skip = any(isinstance(node, ast.Continue) for node in ast.walk(loop))
            if not may_skip and (end := _always_returns(loop.body)):
                yield "one round", end, ""
            yield from _overwritten(loop, unit)
    if is_graded:
        for name in unit.unused_inputs:
            yield "unused parameter", unit.root, name
        data = [name for name in unit.inputs if unit.seen.kinds.get(name) != "number"]
        uses = [node for node in unit.nodes if isinstance(node, ast.Name) and node.id in data]
        if uses and all(_is_only_measured(use, unit) for use in uses):
            yield "only size", uses[0], uses[0].id
    yield from _refitted(unit)


def _is_only_measured(use: ast.expr, unit: Unit) -> bool:
    """Whether only the size is taken, as in len(x), x.shape and len(x.items)."""
    while isinstance(parent := unit.parents[use], ast.Attribute):
        if parent.attr in ("shape", "size"):
            return True
        use = parent
    return called_name(parent) == "len"


def _refitted(unit: Unit) -> Iterator[Fact]:
    """A model that came fitted is fitted again, or one class of model is fitted to two inputs."""
    first_data: dict[str, str] = {}  # By the model's class.
    for node in unit.nodes:
        match node:
            case ast.Call(ast.Attribute(model, "fit" | "fit_transform"), [data, *_]) if (
                unit.has_run(node)
            ):
                name, rows = ast.unparse(model), ast.unparse(data)
                kind = called_name(unit.set_once.get(name, model))
                if name in unit.seen.fitted and name not in names_in(unit.root, ast.Store):
                    yield "refitted", node, name
                elif kind and rows in unit.inputs and first_data.setdefault(kind, rows) != rows:
                    yield "fitted twice", node, rows


def _overwritten(loop: ast.For | ast.While, unit: Unit) -> Iterator[Fact]:
    """A variable that every round replaces and no round reads, but that is used afterwards."""
    if any(isinstance(node, ast.Break | ast.Return | ast.Continue) for node in ast.walk(loop)):
        return
    later = (node for node in unit.nodes if getattr(node, "lineno", 0) > (loop.end_lineno or 0))
    used = {node.id for node in later if isinstance(node, ast.Name)} - names_in(loop, ast.Load)
    counters = names_in(loop.target, ast.Store) if isinstance(loop, ast.For) else set()
    for statement in loop.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) if name in used and (
                not isinstance(value, ast.Name | ast.Constant)
                and counters & names_in(value, ast.Load)
            ):
                yield "last round", statement, name


def _always_returns(block: list[ast.stmt]) -> ast.stmt | None:
    """The return that ends the block, if every way through it ends in one."""
    match block:
        case [*_, ast.Return() as last]:
            return last
        case [*_, ast.If(body=body, orelse=otherwise)] if _always_returns(body):
            return _always_returns(otherwise)
    return None


def ending_of(part: EditedPart, last_return: tuple[Place, str, bool] | None) -> Slip | None:
    """How the last function to return ended: with a value, with `return None`, or at its end."""
    if not last_return:
        return None
    place, name, gave_none = last_return
    functions = (
        node
        for statement in part.statements.get(place.file, [])
        for node in ast.walk(statement)
        if isinstance(node, FUNCTIONS) and node.name == name
        if node.lineno <= place.line <= (node.end_lineno or 0)
    )
    if not (function := next(functions, None)):
        return None
    for node in ast.walk(function):
        if isinstance(node, ast.Return) and node.lineno == place.line:
            if not gave_none:
                return slip_at(place, "result form", name)
            # If an expression gave the None, the slip may be on an earlier line.
            is_literal = node.value is None or isinstance(node.value, ast.Constant)
            return slip_at(place, "returns None", name) if is_literal else None
    code = [each for each in function.body if not is_left_out(each)]
    if code and place.line > (code[-1].end_lineno or 0):  # It ended at a stray docstring.
        place = Place(place.file, code[-1].lineno)
    return slip_at(place, "no return", name) if gave_none else None
