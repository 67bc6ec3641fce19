"""The helpers that checks are written with. docs/authoring.md shows each in use."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from autograder.feedback.pictures import show_curve, show_images, show_points
from autograder.grading.calls import CONTEXT, Function, current_context
from autograder.grading.compare import (
    Mismatch,
    as_array,
    as_fitted,
    as_number,
    assert_same,
    require,
    signs_matched,
    unpack,
)
from autograder.values import codec
from autograder.values.stand_ins import Fitted

__all__ = [
    "Fitted",
    "as_array",
    "as_fitted",
    "as_number",
    "assert_same",
    "keeping_arguments",
    "recorded",
    "require",
    "show_curve",
    "show_images",
    "show_points",
    "signs_matched",
    "unpack",
]

F = TypeVar("F", bound=Callable[..., Any])


def keeping_arguments(function: Function, *args: Any, **kwargs: Any) -> Any:
    """Call a student's function and return its result, failing if it changed an argument."""
    context = current_context()
    call = context.call_student(function.name, args, kwargs, watch=True)
    for where, attribute in call.changed:
        argument = f"argument {where + 1}" if isinstance(where, int) else f"the argument {where}"
        what = f"the attribute {attribute} of {argument}" if attribute else argument
        problem = "was changed by the call. The caller still needs it as it was"
        raise Mismatch(what, problem, call.result)
    return call.result


def recorded(function: F) -> F:
    """Run this function only when the key is made. Its results ship, and its code does not."""
    name = f"{function.__module__}.{function.__name__}"

    def compute(*args: Any, **kwargs: Any) -> Any:
        live_args, live_kwargs = codec.decode(codec.encode((args, kwargs)), live=True)
        context = CONTEXT.set(None)  # What it calls in turn needs no recording.
        try:
            return function(*live_args, **live_kwargs)
        finally:
            CONTEXT.reset(context)

    @wraps(function)
    def lookup(*args: Any, **kwargs: Any) -> Any:
        context = CONTEXT.get()
        return (
            context.answers.ask(name, args, kwargs, compute)
            if context
            else function(*args, **kwargs)
        )

    vars(lookup)["recorded_as"] = name
    return cast(F, lookup)


def replayed(name: str) -> Callable[..., Any]:
    """What a @recorded function becomes in the key's copy of the suite."""
    return lambda *args, **kwargs: current_context().answers.ask(name, args, kwargs)


def takes(*names: str) -> Callable[[F], F]:
    """What @given becomes there: it hides these parameters from pytest's search for fixtures."""

    def hide(check: F) -> F:
        signature = inspect.signature(check)
        rest = [each for each in signature.parameters.values() if each.name not in names]
        vars(check)["__signature__"] = signature.replace(parameters=rest)
        return check

    return hide
