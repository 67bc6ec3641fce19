"""Requiring a result to have some form, and the Mismatch that says how it does not."""

from typing import Any

from autograder.common.text import counted, listing
from autograder.values.arrays import (
    REAL_NUMBERS,
    Array,
    as_float,
    is_numpy,
    numeric,
)
from autograder.values.describe import kind_of
from autograder.values.stand_ins import Fitted

NOTHING: Any = object()


def sentence(what: str, problem: str) -> str:
    is_a_name = "_" in what.partition(" ")[0]
    return f"{what if is_a_name else what[0].upper() + what[1:]} {problem}."


class Mismatch(AssertionError):
    def __init__(self, what: str, problem: str, actual: object, expected: object = NOTHING) -> None:
        super().__init__(sentence(what, problem))
        self.what, self.actual, self.expected = what, actual, expected


class Pending:
    """A result whose items are still to be read from the worker."""

    def _drained(self) -> list[Any]:
        raise NotImplementedError


def settled(value: object) -> Any:
    return value._drained() if isinstance(value, Pending) else value


def require(condition: object, actual: object, what: str, problem: str) -> None:
    """Unless the condition holds, fail with "{what} {problem}." and show `actual`.

    require(len(rows) <= 5, rows, "the sample", "should have at most 5 rows")
    """
    if not condition:
        raise Mismatch(what, problem, actual)


def unpack(value: object, *parts: str) -> list[Any]:
    """The parts of a result, or a failure that says how many there should be.

    rows, targets = unpack(student.select(data), "rows", "targets")
    """
    items = settled(value)
    is_sequence = isinstance(items, list | tuple) or (
        is_numpy(items) and items.dtype == object and items.ndim
    )
    if not is_sequence or len(items) != len(parts):
        wanted = f"{counted(len(parts), 'value')} ({listing(parts)})"
        raise Mismatch("the result", f"should be {wanted}, but is {kind_of(items)}", items)
    return list(items)


def as_number(value: object, what: str = "the result") -> float:
    """Any real number as a float, or a failure that says what came instead.

    require(as_number(student.error(x)) < 0.1, ...)
    """
    number = plain_scalar(value)
    if type(number) not in REAL_NUMBERS:
        raise Mismatch(what, f"should be a number, but is {kind_of(value)}", value)
    return as_float(number)


def as_array(
    value: object, what: str = "the result", shape: tuple[int, ...] | None = None
) -> Array:
    """Any container of numbers as an array. In `shape`, -1 stands for any length.

    points = as_array(student.project(data), "the points", shape=(-1, 2))
    """
    array = numeric(value := settled(value))
    if array is None or not array.ndim:
        raise Mismatch(what, f"should be an array of numbers, but is {kind_of(value)}", value)
    if shape is not None and (
        len(shape) != array.ndim
        or any(wanted not in (-1, got) for wanted, got in zip(shape, array.shape, strict=True))
    ):
        wanted = str(shape).replace("-1", "any")
        raise Mismatch(what, f"should have shape {wanted}, but has shape {array.shape}", array)
    return array


def as_fitted(value: object, kind: str, *attributes: str, what: str = "the model") -> Fitted:
    """A scikit-learn estimator of the named class, fitted so that it has these attributes.

    model = as_fitted(student.fit(x, y), "LinearRegression", "coef_")
    """
    if not isinstance(value, Fitted) or value.kind != kind:
        raise Mismatch(what, f"should be a fitted {kind}, but is {kind_of(value)}", value)
    if not set(attributes) <= value.state.keys() or not (value.learned() or kind == "Pipeline"):
        raise Mismatch(what, "has not been fitted", value)
    return value


def signs_matched(actual: Array, expected: Array, axis: int) -> Array:
    """`actual` with each vector that runs along `axis` turned the way the expected one points.

    assert_same(signs_matched(as_array(vectors), expected, axis=0), expected)
    """
    import numpy as np

    if actual.shape != expected.shape:
        return actual
    # Nudged, so that a vector at right angles to the expected one is always turned the same way.
    ramp = np.sqrt(np.indices(expected.shape, sparse=True)[axis] + 2)
    guide = expected + 1e-9 * abs(expected).max(initial=0) * ramp
    return actual * np.where((actual * guide).sum(axis, keepdims=True) < 0, -1, 1)


def plain_scalar(value: Any) -> Any:
    """A lone NumPy value as Python's own."""
    if is_numpy(value, "ndarray", "generic") and not value.ndim:
        is_time = value.dtype.kind in "Mm" and value.dtype.name.endswith("[ns]")
        value = (value.astype(f"{value.dtype.kind}8[us]") if is_time else value).item()
    # np.linalg.eig answers in complex numbers even when all of them are real.
    return value.real if type(value) is complex and abs(value.imag) < 1e-9 else value
