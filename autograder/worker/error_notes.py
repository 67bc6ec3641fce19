"""The values on the line that raised an exception, and the name that may have been meant."""

import ast
import builtins
import difflib
import inspect
import re
import traceback
from collections.abc import Iterable, Iterator
from types import FrameType, ModuleType
from typing import Any

from autograder.common.statements import names_in
from autograder.common.text import counted
from autograder.worker.diagnosis_messages import MAX_NOTES, ErrorNotes
from autograder.worker.edit import FUNCTIONS
from autograder.worker.edit_scope import Scope
from autograder.worker.messages import Place

_ABSENT = object()
_LIKENESS = 0.75


def notes_on(error: Exception, scope: Scope) -> ErrorNotes | None:
    stack = list(traceback.walk_tb(error.__traceback__))
    own = [(frame, line) for frame, line in stack if frame.f_code.co_filename in scope.statements]
    if not own:
        return _misfit(error, scope)
    frame, line = own[-1]
    file = frame.f_code.co_filename
    nodes = [node for each in scope.statements[file] for node in ast.walk(each)]
    on_line = [node for node in nodes if isinstance(node, ast.expr) and node.lineno == line]
    values = dict(_values(sorted(on_line, key=lambda node: node.col_offset), frame))
    owners = {name.partition(".")[0] for name in values if "." in name}
    described = [
        (name[:100], _described(value)[:100])
        for name, value in values.items()
        if name not in owners
    ]
    notes = ErrorNotes(Place(file, line), described[:MAX_NOTES], is_at_fault=False)
    is_raised_here = stack[-1][0] is frame
    code = scope.loader.upload.sources[file].line(line)
    unknown, known = _unknown_name(error, code, frame, values.values())
    if unknown and unknown in code:
        notes.unknown, notes.meant = unknown[:100], _closest(unknown, known)[:100]
    function = next(
        (n for n in nodes if isinstance(n, FUNCTIONS) and n.name == frame.f_code.co_name), None
    )
    roots = {name.partition(".")[0] for name in values}
    uses_only_inputs = (
        function is not None
        and function.name == scope.name
        and len(own) == 1
        and roots <= {each.arg for each in function.args.args} - names_in(function, ast.Store)
    )
    is_out_of_range = isinstance(error, IndexError) and is_raised_here and "axis" not in str(error)
    notes.is_at_fault = (
        bool(notes.meant)
        or (isinstance(error, NameError) and is_raised_here)
        or uses_only_inputs
        or (is_out_of_range and len(own) == 1 and _indexes_only_inputs(on_line, function))
    )
    return notes


def _misfit(error: Exception, scope: Scope) -> ErrorNotes | None:
    """The def whose parameters a check's call does not fit."""
    called = re.match(r"(?:\w+\.)*(\w+)\(\) (?:missing|takes|got) ", str(error))
    places = [
        Place(file, node.lineno)
        for file, statement in scope
        for node in ast.walk(statement)
        if isinstance(node, FUNCTIONS) and called and node.name == called[1]
    ]
    is_clear = isinstance(error, TypeError) and len(places) == 1
    return ErrorNotes(places[0], [], is_at_fault=True) if is_clear else None


def _indexes_only_inputs(on_line: list[ast.expr], function: Any) -> bool:
    """Whether the line indexes only parameters that are never set, so the index is to blame."""
    indexed = {ast.unparse(node.value) for node in on_line if isinstance(node, ast.Subscript)}
    inputs = {each.arg for each in function.args.args} if function else set()
    return bool(indexed) and indexed <= inputs and indexed.isdisjoint(names_in(function, ast.Store))


def _values(nodes: list[ast.expr], frame: FrameType) -> Iterator[tuple[str, object]]:
    """Of each variable, and of each plain attribute of one. No code of the solution's is run."""
    names = {**frame.f_globals, **frame.f_locals}
    for node in nodes:
        match node:
            case ast.Name(name, ast.Load()):
                value = names.get(name, _ABSENT)
            case ast.Attribute(ast.Name(owner), attribute, ast.Load()) if not isinstance(
                names.get(owner), ModuleType
            ):
                value = getattr(names.get(owner), "__dict__", {}).get(attribute, _ABSENT)
            case _:
                continue
        is_code = isinstance(value, ModuleType | type) or inspect.isroutine(value)
        is_local = isinstance(node, ast.Name) and frame.f_locals is not frame.f_globals
        if value is not _ABSENT and (
            not is_code or (is_local and ast.unparse(node) in frame.f_locals and callable(value))
        ):
            yield ast.unparse(node), value


def _described(value: Any) -> str:
    kind = type(value).__name__
    if value is None or type(value) is bool:
        return str(value)
    if type(value).__module__.startswith(("numpy", "pandas", "scipy")) and hasattr(value, "shape"):
        if value.shape:
            return f"{'an array' if kind == 'ndarray' else f'a {kind}'} of shape {value.shape}"
        return _described(value.item())
    if type(value) is float or (type(value) is int and abs(value) < 10**15):
        return f"the {kind} {value:.15g}" if type(value) is int else f"the float {value:.6}"
    if type(value) in (list, tuple, dict, set, str):
        kind, unit = ("string", "character") if kind == "str" else (kind, "item")
        return f"a {kind} of {counted(len(value), unit)}" if value else f"an empty {kind}"
    return "a function" if inspect.isroutine(value) else f"an object of type {kind}"


def _unknown_name(
    error: Exception, code: str, frame: FrameType, values: Iterable[Any]
) -> tuple[str, Iterable[object]]:
    """What was asked for and is not there, and what is there."""
    if isinstance(error, NameError) and not isinstance(error, UnboundLocalError):
        built_in = vars(builtins) if f"{error.name}(" in code else {}
        return error.name or "", [*frame.f_locals, *frame.f_globals, *built_in]
    if isinstance(error, AttributeError) and error.name and error.obj is not None:
        # A model that is not fitted lacks the names that end in _, however they are spelt.
        is_unfitted = hasattr(error.obj, "get_params") and not any(
            name.endswith("_") for name in getattr(error.obj, "__dict__", ())
        )
        return error.name, [] if is_unfitted and error.name.endswith("_") else dir(error.obj)
    if isinstance(error, KeyError) and error.args and isinstance(error.args[0], str):
        tables = (each for each in values if type(each).__name__ in ("dict", "DataFrame"))
        return error.args[0], [key for table in tables for key in list(table)[:1000]]
    if found := re.search(
        r"(\w+)(?:\.__init__)?\(\) got an unexpected \w+ \w+ '(\w+)'", str(error)
    ):
        function = {**frame.f_globals, **frame.f_locals}.get(found[1])
        is_readable = inspect.isfunction(function) or hasattr(function, "get_params")
        return found[2], inspect.signature(function).parameters if is_readable else []  # type: ignore[arg-type]
    return "", []


def _closest(unknown: str, known: Iterable[object]) -> str:
    names = {
        name.lower(): name
        for name in known
        if isinstance(name, str) and name != unknown and not name.startswith("__")
    }
    return next(map(names.get, difflib.get_close_matches(unknown.lower(), names, 1, _LIKENESS)), "")  # type: ignore[return-value]
