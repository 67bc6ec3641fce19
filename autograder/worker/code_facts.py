"""What is plainly amiss in a function's code, whether or not any edit would repair it."""

import ast
from collections.abc import Iterator

from autograder.common.statements import names_in
from autograder.worker.diagnosis_messages import Slip
from autograder.worker.edit import FUNCTIONS, LOOPS
from autograder.worker.edit_scope import Scope
from autograder.worker.edit_site import Site, is_inert
from autograder.worker.edits_of_expressions import called_name
from autograder.worker.messages import Place
from autograder.worker.names import changed_by


def facts_about(site: Site, file: str, is_graded: bool) -> Iterator[Slip]:
    def slip(kind: str, node: ast.stmt | ast.expr, name: str = "") -> Slip:
        return Slip(kind, Place(file, node.lineno), name[:100])

    if not site.is_function:
        return
    for name in sorted(changed_by(site.root) & site.top_level.keys()):
        yield slip("shared state", site.top_level[name], name)
    for loop in site.nodes:
        if isinstance(loop, LOOPS) and site.has_run(loop):
            may_skip = any(isinstance(node, ast.Continue) for node in ast.walk(loop))
            if not may_skip and (end := _always_returns(loop.body)):
                yield slip("one round", end)
            for node, name in _overwritten(loop, site):
                yield slip("last round", node, name)
    if is_graded:
        for name in site.unused_inputs:
            yield slip("unused parameter", site.root, name)
        data = [name for name in site.inputs if site.seen.kinds.get(name) != "number"]
        uses = [node for node in site.nodes if isinstance(node, ast.Name) and node.id in data]
        if uses and all(_is_only_measured(use, site) for use in uses):
            yield slip("only size", uses[0], uses[0].id)
    for call, kind, name in _refitted(site):
        yield slip(kind, call, name)


def _is_only_measured(use: ast.expr, site: Site) -> bool:
    """As in len(x), x.shape and len(x.items)."""
    while isinstance(parent := site.parents[use], ast.Attribute):
        if parent.attr in ("shape", "size"):
            return True
        use = parent
    return called_name(parent) == "len"


def _refitted(site: Site) -> Iterator[tuple[ast.expr, str, str]]:
    """A model that came fitted is fitted again, or one sort of model is fitted to two inputs."""
    first_data: dict[str, str] = {}
    for node in site.nodes:
        match node:
            case ast.Call(ast.Attribute(model, "fit" | "fit_transform"), [data, *_]) if (
                site.has_run(node)
            ):
                name, rows = ast.unparse(model), ast.unparse(data)
                sort = called_name(site.set_once.get(name, model))
                if name in site.seen.fitted and name not in names_in(site.root, ast.Store):
                    yield node, "refitted", name
                elif sort and rows in site.inputs and first_data.setdefault(sort, rows) != rows:
                    yield node, "fitted twice", rows


def _overwritten(loop: ast.For | ast.While, site: Site) -> Iterator[tuple[ast.stmt, str]]:
    """What each round sets anew, no round reads, and the code after the loop uses."""
    if any(isinstance(node, ast.Break | ast.Return | ast.Continue) for node in ast.walk(loop)):
        return
    later = (node for node in site.nodes if getattr(node, "lineno", 0) > (loop.end_lineno or 0))
    used = {node.id for node in later if isinstance(node, ast.Name)} - names_in(loop, ast.Load)
    counters = names_in(loop.target, ast.Store) if isinstance(loop, ast.For) else set()
    for statement in loop.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) if name in used and (
                not isinstance(value, ast.Name | ast.Constant)
                and counters & names_in(value, ast.Load)
            ):
                yield statement, name


def _always_returns(block: list[ast.stmt]) -> ast.stmt | None:
    """The return that ends the block, if every way through it ends in one."""
    match block:
        case [*_, ast.Return() as last]:
            return last
        case [*_, ast.If(body=body, orelse=otherwise)] if _always_returns(body):
            return _always_returns(otherwise)
    return None


def ending_of(scope: Scope, last_return: tuple[Place, str, bool] | None) -> Slip | None:
    """Where the function that returned last did so: with a value, with None, or at its end."""
    if not last_return:
        return None
    place, name, gave_none = last_return
    for statement in scope.statements.get(place.file, []):
        for function in ast.walk(statement):
            if not isinstance(function, FUNCTIONS) or function.name != name:
                continue
            if not function.lineno <= place.line <= (function.end_lineno or 0):
                continue
            for node in ast.walk(function):
                if isinstance(node, ast.Return) and node.lineno == place.line:
                    if not gave_none:
                        return Slip("result form", place, name[:100])
                    is_plain = node.value is None or isinstance(node.value, ast.Constant)
                    return Slip("returns None", place, name[:100]) if is_plain else None
            if not gave_none:
                return None
            last = [each for each in function.body if not is_inert(each)][-1:]
            if last and place.line > (last[0].end_lineno or 0):  # At a stray docstring.
                place = Place(place.file, last[0].lineno)
            return Slip("no return", place, name[:100])
    return None
