"""Comparing what came back with what was expected: values must match, containers may vary."""

import cmath
import datetime as dt
import io
from collections import deque
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, NoReturn

from autograder.common.text import clip, counted, listing
from autograder.grading.forms import Mismatch, Pending, plain_scalar, settled
from autograder.values.arrays import (
    REAL_NUMBERS,
    Array,
    as_float,
    is_numpy,
    is_sparse,
    is_table,
    numeric,
    plain_numbers,
)
from autograder.values.describe import around_first_difference, brief, kind_of
from autograder.values.stand_ins import SPLITS, Fitted

# Timings differ from run to run, and only a model fitted to a DataFrame has its columns' names.
_NOT_LEARNED = ("feature_names_in_", "refit_time_", "cv_results_")
_OF_NEIGHBOURS = ("n_neighbors", "weights", "radius", "_fit_X", "_y")
# Values of one family are compared with each other. The first that fits is a value's own.
_FAMILIES = (
    *(bool, str, (bytes, bytearray), dt.datetime, dt.date, dt.time, dt.timedelta, PurePath),
    *((set, frozenset), dict, (list, tuple, deque, range), io.StringIO, io.BytesIO),
)


def assert_same(
    actual: object,
    expected: object,
    what: str = "the result",
    *,
    rtol: float = 1e-6,
    atol: float = 1e-8,
    any_shape: bool = False,
    same_type: bool = False,
    ignore_index: bool = False,
    ignore_column_order: bool = False,
    ignore_row_order: bool = False,
) -> None:
    """Whole numbers must be equal, and floats within `atol + rtol * abs(expected)`.

    assert_same(student.totals(frame), reference.totals(frame), "the table", ignore_index=True)
    """
    if type(actual) is type(expected) in (int, str) and actual == expected:
        return
    options = any_shape, same_type, ignore_index, ignore_column_order, ignore_row_order
    Comparison(rtol, atol, *options).run(actual, expected, what)


@dataclass
class Comparison:
    rtol: float
    atol: float
    any_shape: bool = False
    same_type: bool = False
    ignore_index: bool = False
    ignore_column_order: bool = False
    ignore_row_order: bool = False

    def run(self, actual: Any, expected: Any, what: str) -> None:
        if self.same_type and _container(actual) != _container(expected):
            wanted = "an iterator" if isinstance(expected, Pending) else kind_of(expected)
            raise Mismatch(what, f"should be {wanted}, but is {kind_of(actual)}", actual)
        actual, expected = settled(actual), plain_scalar(settled(expected))
        if is_numpy(expected) and expected.dtype.kind in "iufc" and not self.ignore_row_order:
            self._array(actual, expected, expected, what)
        elif isinstance(expected, Fitted):
            self._model(actual, expected, what)
        elif is_table(expected) or type(expected).__name__ == "Categorical":
            from autograder.grading.compare_tables import compare_tables

            compare_tables(self, actual, expected, what)
        elif is_sparse(expected):
            self._sparse(actual, expected, what)
        elif type(expected) in (*REAL_NUMBERS, complex):
            self._number(actual, expected, what)
        elif is_numpy(expected) or isinstance(expected, list | tuple | deque | range):
            self._sequence(actual, expected, what)
        else:
            self._other(plain_scalar(actual), expected, what)

    def _model(self, actual: Any, expected: Fitted, what: str) -> None:
        names = ["steps"] if "steps" in expected.state else list(expected.learned())
        if not isinstance(actual, Fitted) or actual.kind != expected.kind:
            problem = f"should be {kind_of(expected)}, but is {kind_of(actual)}"
            raise Mismatch(what, problem, actual)
        if names and not (actual.learned() or "steps" in actual.state):
            raise Mismatch(what, "has not been fitted", actual)
        if "_fit_X" in expected.state:  # A model of neighbours only stores its data.
            names += [name for name in _OF_NEIGHBOURS if name in expected.state]
        try:
            for name in (name for name in names if name not in _NOT_LEARNED):
                part = "the tree" if name == SPLITS else name
                self.run(actual.state.get(name), expected.state[name], f"{part} of {what}")
        except Mismatch as mismatch:
            if others := _other_settings(actual, expected):
                mismatch.args = (f"{mismatch} The model differs in {listing(others)} too.",)
            raise

    def _is_close(self, got: Any, wanted: Any) -> bool:
        if got == wanted or (got != got and wanted != wanted):
            return True
        if not isinstance(wanted, float | complex):
            return False
        got = got if isinstance(got, complex) else as_float(got)
        return cmath.isfinite(wanted) and abs(got - wanted) <= self.atol + self.rtol * abs(wanted)

    def _number(self, actual: Any, expected: Any, what: str) -> None:
        got = plain_scalar(actual)
        if type(got) not in REAL_NUMBERS and not type(got) is type(expected) is complex:
            raise Mismatch(what, f"should be a number, but is {kind_of(actual)}", actual, expected)
        if not self._is_close(got, expected):
            raise Mismatch(what, _should_be(expected, got), actual, expected)

    def _sequence(self, actual: Any, expected: Any, what: str) -> None:
        if self.ignore_row_order:
            actual, expected = _in_order(actual), _in_order(expected)
            self = replace(self, ignore_row_order=False)
        if isinstance(expected, deque | range):
            expected = list(expected)
        wanted, got = plain_numbers(expected), plain_numbers(actual)
        if wanted and got and (got[0] == wanted[0] or not self.any_shape):
            self._plain_numbers(actual, expected, what)
        elif (array := _as_one_array(expected, wanted, actual)) is not None:
            self._array(actual, expected, array, what)
        else:
            self._items(actual, expected, what)

    def _items(self, actual: Any, expected: Any, what: str) -> None:
        got, wanted = _listed(actual), _listed(expected)
        if not isinstance(got, list | tuple) or len(got) != len(wanted):
            size = counted(len(wanted), "item")
            should = f"hold {size}" if isinstance(got, list | tuple) else f"be a list of {size}"
            problem = f"should {should}, but is {kind_of(actual)}"
            raise Mismatch(what, problem, actual, expected)
        if set(map(type, wanted)) == set(map(type, got)) <= {str} and list(got) == list(wanted):
            return
        inner = replace(self, same_type=False) if is_numpy(expected) else self
        for index, pair in enumerate(zip(got, wanted, strict=True)):
            inner.run(pair[0], pair[1], f"item {index} of {what}")

    def _plain_numbers(self, actual: Any, expected: Any, what: str) -> None:
        (shape, got), (wanted_shape, wanted) = plain_numbers(actual), plain_numbers(expected)  # type: ignore[misc]
        if shape != wanted_shape:
            is_flat = len(wanted_shape) == 1 >= len(shape)
            problem = f"should have shape {wanted_shape}, but has shape {shape}"
            if is_flat or not shape:
                problem = f"should hold {counted(len(expected), 'item')}, but is {kind_of(actual)}"
            raise Mismatch(what, problem, actual, expected)
        if self.same_type and len(shape) > 1:
            self._items(actual, expected, what)
        if got == wanted:
            return
        wrong = [
            i for i, pair in enumerate(zip(got, wanted, strict=True)) if not self._is_close(*pair)
        ]
        if wrong:
            place, rest = list[int](), wrong[0]
            for length in reversed(shape):
                rest, index = divmod(rest, length)
                place.insert(0, index)
            problem = _differs(len(wrong), len(wanted), place, wanted[wrong[0]], got[wrong[0]])
            raise Mismatch(what, problem, actual, expected)

    def _array(self, actual: Any, expected: Any, wanted: Array, what: str) -> None:
        import numpy as np

        got = given = numeric(actual, "iufc" if wanted.dtype.kind == "c" else "iuf")
        if got is None or not got.ndim:
            kind = f"an array of numbers of shape {wanted.shape}"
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
        if differs.any():
            first = np.unravel_index(differs.argmax(), differs.shape)
            place = list(map(int, first))
            problem = _differs(differs.sum(), wanted.size, place, wanted[first], got[first])
            mismatch = Mismatch(what, problem, got, wanted)
            vars(mismatch)["as_returned"] = given
            raise mismatch

    def _sparse(self, actual: Any, expected: Any, what: str) -> None:
        if not is_sparse(actual):
            self.run(actual, expected.toarray(), what)
            return
        if actual.shape != expected.shape:
            problem = f"should have shape {expected.shape}, but has shape {actual.shape}"
            raise Mismatch(what, problem, actual, expected)
        got, wanted = actual.tocsr(), expected.tocsr()
        for place in zip(*(got != wanted).nonzero(), strict=True):
            self.run(got[place], wanted[place], f"entry {list(map(int, place))} of {what}")

    def _other(self, actual: Any, expected: Any, what: str) -> None:
        def fail(problem: str) -> NoReturn:
            raise Mismatch(what, problem, actual, expected)

        if _family(actual) != _family(expected):
            is_short = type(actual) in (bool, int, float, str) and len(brief(actual)) <= 40
            fail(
                f"should be {kind_of(expected)}, but is {kind_of(actual)}"
                + f", {brief(actual)}" * is_short
            )
        if isinstance(expected, io.StringIO | io.BytesIO):
            self.run(actual.getvalue(), expected.getvalue(), f"the content of {what}")
        elif isinstance(expected, dict):
            if actual.keys() != expected.keys():
                fail(lacks_and_extras(actual, expected, "key"))
            for name in expected:
                self.run(actual[name], expected[name], f"entry {brief(name)} of {what}")
        elif actual is expected or actual == expected:
            return
        elif isinstance(expected, set | frozenset):
            fail(lacks_and_extras(sorted(actual, key=repr), sorted(expected, key=repr), "item"))
        elif isinstance(expected, str | bytes) and max(len(actual), len(expected)) > 60:
            got, wanted, position = around_first_difference(actual, expected)
            line = expected[:position].count("\n") + 1 if isinstance(expected, str) else 1
            where = f"in line {line}" if line > 1 else f"at position {position}"
            fail(f"first differs {where}. It should be {wanted}, but is {got}")
        else:
            fail(f"should be {clip(brief(expected), 200)}, but is {clip(brief(actual), 200)}")


def _other_settings(actual: Fitted, expected: Fitted) -> list[str]:
    return [
        name
        for name, value in expected.state.items()
        if "_" not in (name[0], name[-1])
        and not (name in expected.defaults and name in actual.defaults)
        and brief(actual.state.get(name)) != brief(value)
    ][:4]


def lacks_and_extras(actual: Any, expected: Any, noun: str) -> str:
    """For two collections that do not hold the same things."""

    def named(ours: Any, theirs: Any) -> str:
        known = set(theirs)
        items = [item for item in ours if item not in known]
        words = [clip(brief(item), 60) for item in items[:6]]
        words += [f"{len(items) - 6:,} more"] * (len(items) > 6)
        return f"{noun}{'s' * (len(items) > 1)} {listing(words)}" if items else ""

    lacking, extra = named(expected, actual), named(actual, expected)
    return ", and ".join(
        [f"lacks the {lacking}"] * bool(lacking) + [f"should not have the {extra}"] * bool(extra)
    )


def _should_be(wanted: Any, got: Any) -> str:
    def written(number: Any, digits: int) -> str:
        is_float = isinstance(number, float | complex) or is_numpy(number, "inexact")
        return f"{number:.{digits}g}" if is_float else clip(str(number), 100)

    digits = 10 if written(wanted, 10) != written(got, 10) else 17
    return f"should be {written(wanted, digits)}, but is {written(got, digits)}"


def _differs(count: int, size: int, place: list[int], wanted: Any, got: Any) -> str:
    return f"differs in {count:,} of {size:,} entries. The first, at {place}, " + _should_be(
        wanted, got
    )


def _as_one_array(
    expected: Any, plain: tuple[Any, list[Any]] | None, actual: Any
) -> "Array | None":
    """None if its items have to be compared one by one, as whole numbers among floats do."""
    if is_numpy(expected) and expected.dtype != object:
        return numeric(expected, "iufc")
    if plain:
        is_array = is_numpy(actual) or is_table(actual) or plain_numbers(actual)
        kinds = set(map(type, plain[1]))
        return numeric(expected) if is_array and (kinds <= {int} or kinds == {float}) else None
    items = _listed(expected)
    kinds = {item.dtype.kind if is_numpy(item) else type(item) for item in items}
    is_even = len(kinds) == 1 and kinds <= {*"iufc", complex}
    return numeric(expected, "iufc") if is_even else None


def _listed(value: Any) -> Any:
    if is_table(value):
        value = value.to_numpy()
    if is_numpy(value) and value.ndim:
        return list(value) if value.dtype.kind in "Mm" else value.tolist()
    return (
        list(value)
        if isinstance(value, deque | range) or type(value).__name__ == "Categorical"
        else value
    )


def _in_order(rows: Any) -> Any:
    items = _listed(rows)
    return sorted(items, key=sorting_key) if isinstance(items, list | tuple | set) else rows


def sorting_key(value: Any) -> tuple[Any, ...]:
    """Orders anything. Numbers are rounded, so that nearly equal rows sort alike."""
    value = _listed(plain_scalar(value))
    if type(value) in REAL_NUMBERS and value == value:
        return 0, float(f"{as_float(value):.7g}") if isinstance(
            value, float
        ) and value % 1 else value
    if isinstance(value, list | tuple):
        return 1, [sorting_key(item) for item in value]
    if isinstance(value, dict):
        return 1, sorted(map(sorting_key, value.items()))
    return 2, value if isinstance(value, str) else brief(value)


def _family(value: object) -> object:
    return next((family for family in _FAMILIES if isinstance(value, family)), type(value))


def _container(value: object) -> object:
    if isinstance(value, Pending):
        return Pending
    if is_numpy(value) or is_table(value) or is_sparse(value):
        return "sparse" if is_sparse(value) else type(value)
    return next((kind for kind in (list, tuple, dict, set) if isinstance(value, kind)), None)
