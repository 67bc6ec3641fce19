"""Making a right result wrong, to see what a check does with a wrong one of the right form."""

from dataclasses import replace
from datetime import date, timedelta
from numbers import Number
from typing import Any

from autograder.values.arrays import is_numpy, is_table
from autograder.values.stand_ins import Fitted, Link, NamedItems


def spoiled(value: Any) -> Any:
    if isinstance(value, Link):
        if value.kind != "model":
            return value
        original, model = value.parts
        return Link(value.kind, (original, spoiled(model)))
    if isinstance(value, NamedItems):
        return NamedItems(value._fields, map(spoiled, value))
    if isinstance(value, list | tuple | set):
        return type(value)(map(spoiled, value))
    if isinstance(value, date | timedelta):
        return value + timedelta(days=1)
    if isinstance(value, dict):
        return type(value)({key: spoiled(item) for key, item in value.items()})
    if isinstance(value, Fitted):
        # A model's settings are part of its form, but the models inside it are not.
        holders = {name: each for name, each in value.state.items() if isinstance(each, list)}
        inner = {name: list(map(_with_models_spoiled, each)) for name, each in holders.items()}
        return replace(value, state=value.state | inner | spoiled(value.learned()))
    if is_table(value):
        return value.map(spoiled)
    if isinstance(value, bool) or (is_numpy(value) and value.dtype.kind == "b"):
        return value ^ True
    if isinstance(value, Number) or (is_numpy(value) and value.dtype.kind in "iuf"):
        return value * 3 + 1
    if isinstance(value, str):
        return value[::-1] * 2 or "?"
    if isinstance(value, bytes):
        return value[::-1] * 2
    return value


def _with_models_spoiled(step: Any) -> Any:
    """A step of a pipeline or the like, which may be a tuple of a name and a model."""
    if isinstance(step, tuple):
        return tuple(map(_with_models_spoiled, step))
    return spoiled(step) if isinstance(step, Fitted) else step
