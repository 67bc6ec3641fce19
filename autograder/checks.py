"""The helpers that checks are written with. docs/checks.md lists them."""

import inspect
import pickle
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from autograder.common.errors import GraderFault
from autograder.feedback.pictures import show_curve, show_images, show_points
from autograder.grading.calls import CONTEXT, current_context
from autograder.grading.compare import assert_same
from autograder.grading.forms import (
    Mismatch,
    as_array,
    as_fitted,
    as_number,
    require,
    signs_matched,
    unpack,
)
from autograder.grading.guard import unguarded
from autograder.grading.handles import Handle, Observed, Remote
from autograder.grading.linked_inputs import DataFile
from autograder.grading.solution import Definition, Solution, action
from autograder.values import codec
from autograder.values.describe import kind_of
from autograder.values.stand_ins import Fitted, Link, Pickled

__all__ = [
    "Fitted",
    "applied",
    "as_array",
    "as_fitted",
    "as_number",
    "assert_same",
    "data_file",
    "keeping_arguments",
    "keeping_result",
    "observed",
    "recorded",
    "require",
    "show_curve",
    "show_images",
    "show_points",
    "signs_matched",
    "source_of",
    "unpack",
    "unpickled",
]

F = TypeVar("F", bound=Callable[..., Any])


def data_file(name: str, content: str | bytes | None = None) -> DataFile:
    """A file for the solution's folder: from tests/grading/data, or with this content.

    As an argument, it is the file's name. The check itself can open it too.

        student.make_df(data_file("trips.csv"))
        student.count_lines(data_file("app.log", "started\\nstopped\\n"))
    """
    file = DataFile(name, content.encode() if isinstance(content, str) else content)
    if context := CONTEXT.get():
        context.files[name] = file
    return file


def observed(function: Remote, /, *args: Any, stdin: str = "", **kwargs: Any) -> Observed:
    """Make a call, and see its `result`, `stdout`, `files`, `figures`, `arguments` and `keywords`.

    seen = observed(student.report, rows, stdin="yes\\n")
    assert_same(seen.files["out.csv"], "name,total\\n")
    """
    return cast(Observed, _callable(function)._call(args, kwargs, stdin=stdin).result)


def keeping_arguments(function: Remote, /, *args: Any, **kwargs: Any) -> Any:
    """Call a student's function and return its result, failing if it changed an argument.

    assert_same(keeping_arguments(student.ranked, [3, 1, 2]), [1, 2, 3])
    """
    call = _callable(function)._call(args, kwargs, watch="arguments")
    for where, attribute in call.changed:
        argument = f"argument {where + 1}" if isinstance(where, int) else f"the argument {where}"
        what = f"the attribute {attribute} of {argument}" if attribute else argument
        problem = "was changed by the call. The caller still needs it as it was"
        raise Mismatch(what, problem, call.result)
    return call.result


def keeping_result(function: Remote, first: tuple[Any, ...], later: tuple[Any, ...]) -> Any:
    """Call twice and return the first result, failing if the later call changed it.

    model = keeping_result(student.fit, (rows,), (other_rows,))
    """
    result = _callable(function)._call(first, {}, watch="this result").result
    if function._call(later, {}, watch="earlier result").changed:
        problem = "was changed by a later call. Each call needs a result of its own"
        raise Mismatch("the first call's result", problem, None)
    return result


def unpickled(data: object) -> Any:
    """What a solution's pickle holds. It is loaded in the worker, never in the grader.

    assert_same(unpickled(student.fit_and_save(x, y)).predict(new), expected)
    """
    context = current_context()
    data = data.getvalue() if hasattr(type(data), "getvalue") else data  # type: ignore[attr-defined]
    if not isinstance(data, bytes | bytearray):
        problem = f"should be a pickle, as bytes, but is {kind_of(data)}"
        raise Mismatch("the result", problem, data)
    is_references = isinstance(data, Pickled) or context.reference.gave(data)
    side = context.side("reference" if is_references else "student")
    return side.call("unpickled", Link("import", (pickle.__name__, "loads")), (data,)).result


def applied(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call a library's function in the worker that holds its arguments: by default, the student's.

    assert_same(applied(operator.eq, student.Point(1, 2), student.Point(1, 2)), True)
    """
    objects = [each.original if isinstance(each, Fitted) else each for each in args]
    owners = [each._current_side() for each in objects if isinstance(each, Handle | Definition)]
    side = owners[0] if owners else current_context().side("student")
    return side.call(getattr(function, "__name__", "applied"), function, args, kwargs).result


def source_of(definition: Definition | Solution) -> str:
    """The text of a function, class or script, for a rule that `forbid` cannot state.

    `source_of(student)` is the whole of the main file.

    assert "SELECT" in source_of(student.query).upper()
    """
    if isinstance(definition, Solution) and definition._owner == "student":
        return str(current_context().side("student").call("source", action("source"), ("",)).result)
    if not isinstance(definition, Definition) or definition._owner != "student":
        raise GraderFault("source_of takes a function, class or script of the student's")
    side = definition._current_side()
    return str(side.call(definition._label, action("source"), (definition._label,)).result)


def _callable(function: Remote) -> Remote:
    if not isinstance(function, Remote):
        raise TypeError(f"{kind_of(function)} is not a function or method of the solution's")
    return function


def recorded(function: F) -> F:
    """Run this function only when the key is made. Its results ship, and its code does not.

    @recorded
    def held_out_labels(seed):
        return load_table().sample(50, random_state=seed)["label"]
    """
    name = f"{function.__module__}.{function.__name__}"

    def compute(*args: Any, **kwargs: Any) -> Any:
        links: list[Any] = []

        def as_it_is(value: object, is_not_data: bool) -> Link | None:
            links.append(value)
            return Link("", (len(links) - 1,)) if is_not_data else None

        token = CONTEXT.set(None)  # What it calls in turn needs no recording.
        try:
            with unguarded():
                live_args, live_kwargs = codec.decode(
                    codec.encode((args, kwargs), strict=True, link=as_it_is),
                    live=True,
                    resolve=lambda link: links[link.parts[0]],
                )
                return function(*live_args, **live_kwargs)
        finally:
            CONTEXT.reset(token)

    @wraps(function)
    def lookup(*args: Any, **kwargs: Any) -> Any:
        if context := CONTEXT.get():
            return context.answers.ask(name, args, kwargs, compute)
        return function(*args, **kwargs)

    vars(lookup)["recorded_as"] = name
    return cast(F, lookup)


def replayed(name: str) -> Callable[..., Any]:
    """What a @recorded function becomes in the key's copy of the suite."""
    return lambda *args, **kwargs: current_context().answers.ask(name, args, kwargs)


def takes(*names: str) -> Callable[[F], F]:
    """What @given becomes in the key's suite. It keeps pytest from taking these for fixtures."""

    def hide(check: F) -> F:
        signature = inspect.signature(check)
        rest = [each for each in signature.parameters.values() if each.name not in names]
        vars(check)["__signature__"] = signature.replace(parameters=rest)
        return check

    return hide
