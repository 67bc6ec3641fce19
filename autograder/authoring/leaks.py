"""Refusing a kit whose copy of the suite cannot be shown to be free of the answers.

strip.py chooses what to keep by names. This looks at its result from the other side: at the
functions that really were recorded or hidden, and at what only they and the strategies use.
"""

import ast
import gc
import inspect
from collections.abc import Iterable, Iterator
from types import FunctionType

from autograder import checks
from autograder.authoring.strip import SuiteModule, stripped_modules
from autograder.common.errors import GraderFault
from autograder.common.statements import DEFINITIONS, IMPORTS, bound_and_read
from autograder.grading.suite import Suite

Place = tuple[str, int, str]  # Of a function: its file, its first line and its name.
_RECORDED_ADVICE = (
    "Write @recorded as the only decorator of a `def` at the top level of a file, and call the "
    "function by that name alone."
)


def refuse_leaks(suite: Suite, kept: set[str]) -> None:
    modules = stripped_modules(suite, kept)
    shipped = {module: module.kept() for module in modules}
    for module, line, problem in (
        *_secret_functions(shipped, _secret_places(suite, kept)),
        *_uses_of_recorded(shipped),
        *_carried_along(shipped),
    ):
        file = module.path.relative_to(suite.folder).as_posix()
        raise GraderFault(f"tests/grading/{file}, line {line}: {problem}")


Shipped = dict[SuiteModule, list[ast.stmt]]
Leak = tuple[SuiteModule, int, str]


def _nodes(shipped: Shipped) -> Iterator[tuple[SuiteModule, ast.AST]]:
    for module, statements in shipped.items():
        for statement in statements:
            yield from ((module, node) for node in ast.walk(statement))


def _place(function: FunctionType) -> Place | None:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return (code.co_filename, code.co_firstlineno, code.co_name) if code else None


def _secret_places(suite: Suite, kept: set[str]) -> dict[Place | None, str]:
    """Where each function that must not ship is defined, and what to tell its author."""
    functions = [each for each in gc.get_objects() if type(each) is FunctionType]
    secret = {
        _place(function): f"is recorded, but its source would ship in the kit. {_RECORDED_ADVICE}"
        for function in functions
        if hasattr(function, "recorded_as")
    }
    visible = {_place(item.function) for name, item in suite.items.items() if name in kept}
    for item in suite.items.values():
        if (place := _place(item.function)) not in visible:
            secret[place] = (
                "is a hidden check, but its source would ship in the kit. Define it with a plain "
                "`def test_...` that nothing else refers to."
            )
    return secret


def _secret_functions(shipped: Shipped, secret: dict[Place | None, str]) -> Iterator[Leak]:
    # A code object starts at its first decorator, and stripping may have removed that.
    first_lines = {
        (module, node.lineno): node.decorator_list[0].lineno
        for module in shipped
        for node in ast.walk(module.original)
        if isinstance(node, ast.FunctionDef) and node.decorator_list
    }
    for module, node in _nodes(shipped):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            name = getattr(node, "name", "<lambda>")
            line = first_lines.get((module, node.lineno), node.lineno)
            if problem := secret.get((str(module.path), line, name)):
                yield module, node.lineno, f"{name} {problem}"


def _uses_of_recorded(shipped: Shipped) -> Iterator[Leak]:
    """Each proper use has been replaced by now, so any other would record what it ships."""
    problem = f"what is recorded here would ship in the kit. {_RECORDED_ADVICE}"
    for module, node in _nodes(shipped):
        if isinstance(node, ast.Name | ast.Attribute):
            is_by_name = isinstance(node, ast.Attribute) and node.attr == "recorded"
            if module.value_of(node) is checks.recorded or (
                is_by_name and ast.unparse(node).endswith("checks.recorded")
            ):
                yield module, node.lineno, problem
    for module, node in _nodes(shipped):
        if isinstance(node, ast.alias) and node.name == "recorded":  # Imported in a function.
            yield module, node.lineno, problem


def _carried_along(shipped: Shipped) -> Iterator[Leak]:
    """What only the removed code needs, but shares a statement with something that stays."""
    statements = [statement for each in shipped.values() for statement in each]
    originals = [statement for module in shipped for statement in module.original.body]
    roots = {name for module in shipped for name in module.roots or ()}
    definitions = {each.name for each in originals if isinstance(each, DEFINITIONS)}
    for_visible_checks = roots | _reached(statements, roots)
    files = {module.path.stem for module in shipped}
    from_other_files = {
        node.attr
        for statement in originals
        for node in ast.walk(statement)
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in files
    }
    for_recording = (from_other_files | _reached(originals, definitions)) - for_visible_checks
    for module, kept in shipped.items():
        imports = [node for node in ast.walk(module.original) if isinstance(node, IMPORTS)]
        imported = {name for each in imports for name in bound_and_read(each)[0]}
        for statement in kept:
            for name in sorted((bound_and_read(statement)[0] & for_recording) - imported):
                yield (
                    module,
                    statement.lineno,
                    f"no visible check needs {name}, but it would ship in the kit, because a "
                    "top-level statement uses it together with something that a visible check "
                    "needs. Give it a statement of its own, or move that code into a function.",
                )


def _reached(statements: Iterable[ast.stmt], roots: set[str]) -> set[str]:
    """The names that the roots use, directly or not, where they are set or plainly filled in."""
    uses = [
        (bound | _filled_in(statement), read)
        for statement in statements
        for bound, read in [bound_and_read(statement)]
    ]
    reached: set[str] = set()
    while True:
        more = {name for sets, reads in uses if sets & (roots | reached) for name in reads}
        if more <= reached:
            return reached
        reached |= more


def _filled_in(statement: ast.stmt) -> set[str]:
    """The x of `x.append(...)`, `x[key] = ...`, `x.name = ...` and `setattr(x, ...)`."""
    targets: list[ast.expr] = []
    for node in [] if isinstance(statement, DEFINITIONS) else ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            targets.append(call.args[0] if ast.unparse(call.func) == "setattr" else call.func)
        elif isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            targets.append(node)
    names = set()
    for target in targets:
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        names.add(getattr(target, "id", ""))
    return names
