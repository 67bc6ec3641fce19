"""Comparing what came back with what was expected: strict on values, easy on containers."""

from typing import Any, NoReturn

import numpy as np

from autograder.common.text import clip, counted, listing
from autograder.values.arrays import Array, numeric
from autograder.values.describe import kind_of, shown
from autograder.values.stand_ins import Fitted
from autograder.values.tables import is_table

NOTHING: Any = object()


class Mismatch(AssertionError):
    def __init__(self, what: str, problem: str, actual: object, expected: object = NOTHING) -> None:
        super().__init__(f"{what[0].upper()}{what[1:]} {problem}.")
        self.what, self.actual, self.expected = what, actual, expected


def require(condition: object, actual: object, what: str, problem: str) -> None:
    """Unless the condition holds, fail with "{what} {problem}." and show `actual`."""
    if not condition:
        raise Mismatch(what, problem, actual)


def unpack(value: object, *parts: str) -> list[Any]:
    """The parts of a result that should be, say, the pair ("rows", "targets")."""
    is_sequence = isinstance(value, list | tuple) or (
        isinstance(value, np.ndarray) and value.dtype == object and value.ndim
    )
    items: Any = value
    if not is_sequence or len(items) != len(parts):
        wanted = f"{counted(len(parts), 'value')} ({listing(parts)})"
        raise Mismatch("the result", f"should be {wanted}, but is {kind_of(value)}", value)
    return list(items)


def as_number(value: object, what: str = "the result") -> float:
    array = None if isinstance(value, list | tuple) else numeric(value)
    if array is None or array.ndim:
        raise Mismatch(what, f"should be a number, but is {kind_of(value)}", value)
    return float(array)


def as_array(
    value: object, what: str = "the result", shape: tuple[int, ...] | None = None
) -> Array:
    """Any container of numbers as an array. In `shape`, -1 stands for any length."""
    array = numeric(value)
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
    """A scikit-learn estimator of the named class, fitted so that it has these attributes."""
    if not isinstance(value, Fitted) or value.kind != kind:
        raise Mismatch(what, f"should be a fitted {kind}, but is {kind_of(value)}", value)
    if not set(attributes) <= value.state.keys() or not (value.learned() or kind == "Pipeline"):
        raise Mismatch(what, "has not been fitted", value)
    return value


def signs_matched(actual: Array, expected: Array, axis: int) -> Array:
    """`actual` with each vector that runs along `axis` turned the way the expected one points."""
    if actual.shape != expected.shape:
        return actual
    # Nudged, so that a vector at right angles to the expected one is always turned the same way.
    ramp = np.sqrt(np.indices(expected.shape, sparse=True)[axis] + 2)
    guide = expected + 1e-9 * abs(expected).max(initial=0) * ramp
    return actual * np.where((actual * guide).sum(axis, keepdims=True) < 0, -1, 1)


def assert_same(
    actual: object,
    expected: object,
    what: str = "the result",
    *,
    rtol: float = 1e-6,
    atol: float = 1e-8,
    any_shape: bool = False,
) -> None:
    """Whole numbers must be equal, and floats within `atol + rtol * abs(expected)`."""
    _Comparison(rtol, atol, any_shape).run(actual, expected, what)


class _Comparison:
    def __init__(self, rtol: float, atol: float, any_shape: bool) -> None:
        self.rtol, self.atol, self.any_shape = rtol, atol, any_shape

    def run(self, actual: Any, expected: Any, what: str) -> None:
        def fail(problem: str) -> NoReturn:
            raise Mismatch(what, problem, actual, expected)

        if isinstance(expected, Fitted):
            model = as_fitted(actual, expected.kind, *expected.learned(), what=what)
            names = ["steps"] if "steps" in expected.state else list(expected.learned())
            for name in names:
                self.run(model.state.get(name), expected.state[name], f"{name} of {what}")
        elif is_table(expected):
            self.tables(actual, expected, what)
        elif (wanted := numeric(expected, "iufc")) is not None:
            self.numbers(actual, expected, wanted, what)
        elif isinstance(expected, np.ndarray | np.generic):
            self.run(actual, expected.tolist(), what)
        elif isinstance(expected, list | tuple):
            if isinstance(actual, np.ndarray) or is_table(actual):
                actual = np.asarray(actual).tolist()
            if not isinstance(actual, list | tuple) or len(actual) != len(expected):
                fail(f"should hold {counted(len(expected), 'item')}, but is {kind_of(actual)}")
            for index, pair in enumerate(zip(actual, expected, strict=True)):
                self.run(pair[0], pair[1], f"item {index} of {what}")
        elif isinstance(expected, dict):
            if not isinstance(actual, dict):
                fail(f"should be a dict, but is {kind_of(actual)}")
            if actual.keys() != expected.keys():
                fail(f"should have the keys {shown(list(expected))}, not {shown(list(actual))}")
            for name in expected:
                self.run(actual[name], expected[name], f"entry {name!r} of {what}")
        else:
            if isinstance(actual, np.ndarray) and not actual.ndim:
                actual = actual.item()
            if type(actual) is not type(expected):
                fail(f"should be {kind_of(expected)}, but is {kind_of(actual)}")
            if actual != expected:
                fail(f"should be {clip(shown(expected), 80)}, but is {clip(shown(actual), 80)}")

    def tables(self, actual: Any, expected: Any, what: str) -> None:
        if not is_table(actual) or actual.shape != expected.shape:
            problem = f"should be {kind_of(expected)}, but is {kind_of(actual)}"
            raise Mismatch(what, problem, actual, expected)
        exact = _Comparison(self.rtol, self.atol, any_shape=False)
        exact.run(actual.index.tolist(), expected.index.tolist(), f"the index of {what}")
        if expected.ndim == 1:
            exact.run(_cells(actual), _cells(expected), what)
            return
        exact.run(actual.columns.tolist(), expected.columns.tolist(), f"the column names of {what}")
        for (name, got), (_, wanted) in zip(actual.items(), expected.items(), strict=True):
            exact.run(_cells(got), _cells(wanted), f"column {name!r} of {what}")

    def numbers(self, actual: Any, expected: Any, wanted: Array, what: str) -> None:
        got = numeric(actual, "iufc" if wanted.dtype.kind == "c" else "iuf")
        if got is None or (got.ndim == 0) != (wanted.ndim == 0):
            kind = f"an array of numbers of shape {wanted.shape}" if wanted.ndim else "a number"
            raise Mismatch(what, f"should be {kind}, but is {kind_of(actual)}", actual, expected)
        if self.any_shape and got.size == wanted.size:
            got = got.reshape(wanted.shape)
        if got.shape != wanted.shape:
            problem = f"should have shape {wanted.shape}, but has shape {got.shape}"
            raise Mismatch(what, problem, got, wanted)
        differs = got != wanted
        if wanted.dtype.kind in "fc" and differs.any():
            differs &= ~(abs(got - wanted) <= self.atol)  # Settles most, far quicker than isclose.
            if differs.any():
                differs &= ~np.isclose(got, wanted, self.rtol, self.atol, equal_nan=True)
        if not differs.any():
            return
        first = np.unravel_index(differs.argmax(), differs.shape)
        should = f"should be {wanted[first]:.10g}, but is {got[first]:.10g}"
        if not wanted.ndim:
            raise Mismatch(what, should, actual, expected)
        raise Mismatch(
            what,
            f"has the right shape, {wanted.shape}, but differs in {differs.sum():,} of "
            f"{wanted.size:,} entries. The first, at {list(map(int, first))}, {should}",
            got,
            wanted,
        )


def _cells(column: Any) -> Any:
    """A column's values, with every kind of missing value as NaN."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return column.to_numpy()
    is_time = column.dtype.kind in "Mm"
    return (column.astype(str) if is_time else column).to_numpy(object, na_value=np.nan).tolist()
