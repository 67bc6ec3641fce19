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
from autograder.worker.diagnosis_messages import MAX_NOTES, MAX_WORD, ErrorNotes
from autograder.worker.edit import FUNCTIONS
from autograder.worker.edited_part import EditedPart
from autograder.worker.messages import Place

_ABSENT = object()
_MIN_SIMILARITY = 0.75  # Of a name that is offered as the one that was meant.


def notes_on(error: Exception, part: EditedPart) -> ErrorNotes | None:
    stack = list(traceback.walk_tb(error.__traceback__))
    own = [(frame, line) for frame, line in stack if frame.f_code.co_filename in part.statements]
    if not own:
        return _unsuited_def(error, part)
    frame, line = own[-1]
    file = frame.f_code.co_filename
    nodes = [node for each in part.statements[file] for node in ast.walk(each)]
    on_line = [node for node in nodes if isinstance(node, ast.expr) and node.lineno == line]
    values = dict(_values(sorted(on_line, key=lambda node: node.col_offset), frame))
    # `model.mean_` is described, so `model` itself need not be.
    owners = {name.partition(".")[0] for name in values if "." in name}
    described = [
        (name[:MAX_WORD], _described(value)[:MAX_WORD])
        for name, value in values.items()
        if name not in owners
    ]
    notes = ErrorNotes(Place(file, line), described[:MAX_NOTES], is_at_fault=False)
    is_raised_here = stack[-1][0] is frame
    code = part.loader.upload.sources[file].line(line)
    unknown, known = _unknown_name(error, code, frame, values.values())
    if unknown and unknown in code:
        notes.unknown, notes.meant = unknown[:MAX_WORD], _closest(unknown, known)[:MAX_WORD]
    function: Any = next(
        (n for n in nodes if isinstance(n, FUNCTIONS) and n.name == frame.f_code.co_name), None
    )
    # No earlier line can have spoilt a parameter that is never assigned, in the outermost call.
    inputs: set[str] = set()
    if is_outermost := function is not None and len(own) == 1:
        inputs = {each.arg for each in function.args.args} - names_in(function, ast.Store)
    used = {name.partition(".")[0] for name in values}
    indexed = {ast.unparse(node.value) for node in on_line if isinstance(node, ast.Subscript)}
    is_out_of_range = isinstance(error, IndexError) and is_raised_here and "axis" not in str(error)
    notes.is_at_fault = (
        bool(notes.meant)
        or (isinstance(error, NameError) and is_raised_here)
        or (is_outermost and function.name == part.name and used <= inputs)
        or (is_out_of_range and bool(indexed) and indexed <= inputs)
    )
    return notes


def _unsuited_def(error: Exception, part: EditedPart) -> ErrorNotes | None:
    """The def whose parameters a check's call does not fit."""
    called = re.match(r"(?:\w+\.)*(\w+)\(\) (?:missing|takes|got) ", str(error))
    places = [
        Place(file, node.lineno)
        for file, statements in part.statements.items()
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, FUNCTIONS) and called and node.name == called[1]
    ]
    is_clear = isinstance(error, TypeError) and len(places) == 1
    return ErrorNotes(places[0], [], is_at_fault=True) if is_clear else None


def _values(nodes: list[ast.expr], frame: FrameType) -> Iterator[tuple[str, object]]:
    """The value of each variable and stored attribute, read without running the solution's code."""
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
        # A function is worth describing only if a local variable holds it.
        is_local = frame.f_locals is not frame.f_globals and ast.unparse(node) in frame.f_locals
        if value is not _ABSENT and (not is_code or (is_local and callable(value))):
            yield ast.unparse(node), value


def _described(value: Any) -> str:
    kind = type(value).__name__
    if value is None or type(value) is bool:
        return str(value)
    if type(value).__module__.startswith(("numpy", "pandas", "scipy")) and hasattr(value, "shape"):
        if value.shape:
            return f"{'an array' if kind == 'ndarray' else f'a {kind}'} of shape {value.shape}"
        return _described(value.item())
    if type(value) is float:
        return f"the float {value:.6}"
    if type(value) is int and abs(value) < 10**15:
        return f"the int {value}"
    if type(value) in (list, tuple, dict, set, str):
        kind, unit = ("string", "character") if kind == "str" else (kind, "item")
        return f"a {kind} of {counted(len(value), unit)}" if value else f"an empty {kind}"
    return "a function" if inspect.isroutine(value) else f"an object of type {kind}"


def _unknown_name(
    error: Exception, code: str, frame: FrameType, values: Iterable[Any]
) -> tuple[str, Iterable[object]]:
    """The name, attribute, key or keyword that does not exist, and those that do."""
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
    matches = difflib.get_close_matches(unknown.lower(), names, 1, _MIN_SIMILARITY)
    return names[matches[0]] if matches else ""
