"""Comparing DataFrames and Series."""

from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from autograder.grading.compare import Comparison, lacks_and_extras, sorting_key
from autograder.grading.forms import Mismatch, sentence
from autograder.values.arrays import is_numpy, is_table
from autograder.values.describe import brief, kind_of


def compare_tables(options: Comparison, actual: Any, expected: Any, what: str) -> None:
    """A failure names the first cell that differs, and shows the tables from near that row."""
    if isinstance(expected, pd.Categorical):
        is_column = isinstance(actual, pd.Categorical | pd.Series | list | np.ndarray)
        actual = pd.Series(actual).reset_index(drop=True) if is_column else actual
        expected = pd.Series(expected)

    def fail(problem: str) -> NoReturn:
        raise Mismatch(what, problem, actual, expected)

    if not is_table(actual) or actual.ndim != expected.ndim:
        fail(f"should be {kind_of(expected)}, but is {kind_of(actual)}")
    got, wanted = (each.to_frame(0) if each.ndim == 1 else each for each in (actual, expected))
    names, wanted_names = got.columns.tolist(), wanted.columns.tolist()
    if set(names) != set(wanted_names):
        fail(lacks_and_extras(names, wanted_names, "column"))
    if got.shape != wanted.shape:
        fail(f"should be {kind_of(expected)}, but is {kind_of(actual)}")
    if names != wanted_names:
        if not options.ignore_column_order:
            fail(f"should have its columns in the order {brief(wanted_names)}, not {brief(names)}")
        got = got[list(dict.fromkeys(wanted_names))]
    if options.ignore_row_order:
        got, wanted = (_sorted(each, not options.ignore_index) for each in (got, wanted))
    cells = Comparison(options.rtol, options.atol)
    if not options.ignore_index and not _are_equal(got.index, wanted.index):
        labels = _labels(got.index), _labels(wanted.index)
        _compare_cells(cells, labels, f"the index of {what}", got, wanted, position=0)
    for position, name in enumerate(wanted_names):
        where = f"column {brief(name)} of {what}" if expected.ndim == 2 else what
        column, wanted_column = got.iloc[:, position], wanted.iloc[:, position]
        if _is_categorical(wanted_column) and not _is_categorical(column):
            problem = f"should be categorical, but has the dtype {column.dtype}"
            raise Mismatch(where, problem, column, wanted_column)
        if _is_categorical(wanted_column) and wanted_column.cat.ordered:
            order = column.cat.categories.tolist() if column.cat.ordered else "not ordered"
            cells.run(order, wanted_column.cat.categories.tolist(), f"the categories of {where}")
        if not _are_equal(column, wanted_column):
            values = _cells(column), _cells(wanted_column)
            # A gap turns a column of whole numbers, such as ids, into floats.
            is_whole = (
                is_numpy(values[1]) and wanted_column.hasnans and not (wanted_column % 1).any()
            )
            exact = replace(cells, rtol=0) if is_whole and cells.rtol <= 1e-6 else cells
            _compare_cells(exact, values, where, got, wanted, position)


def _compare_cells(
    cells: Comparison, pair: tuple[Any, Any], what: str, got: Any, wanted: Any, position: int
) -> None:
    """For the column at this position of two tables, or for their indexes."""
    try:
        cells.run(*pair, what)
    except Mismatch as mismatch:
        row = _first_unequal(cells, *pair)
        should = f"should be {brief(pair[1][row])}, but is {brief(pair[0][row])}"
        label = brief(wanted.index[row])
        place = f"at position {row}" if what.startswith("the index") else f"in the row {label}"
        mismatch.args = (sentence(what, f"first differs {place}: it {should}"),)
        rows = slice(max(row - 2, 0), max(row - 2, 0) + 5)
        columns = sorted({0, *range(max(position - 3, 0), position + 2)} & {*range(got.shape[1])})
        vars(mismatch)["tables"] = [each.iloc[rows, columns] for each in (got, wanted)]
        raise


def _is_categorical(column: Any) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _are_equal(got: Any, wanted: Any) -> bool:
    """A quick test for exact equality. It skips mixed objects, where 1 would equal True."""
    is_plain = wanted.dtype != object or pd.api.types.infer_dtype(wanted) == "string"
    return bool(is_plain and got.dtype == wanted.dtype and got.array.equals(wanted.array))


def _labels(index: Any) -> Any:
    return index.tolist() if index.nlevels > 1 else _cells(index)


def _cells(column: Any) -> Any:
    """A column's values, with every kind of missing value as NaN.

    True is 1 here, since versions of pandas differ in which of the two they give.
    """
    if column.dtype.kind == "b":
        column = column.astype(float) if column.hasnans else column.astype("int8")
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return column.to_numpy()
    cells = np.array(column.astype(object), object)
    cells[np.asarray(column.isna())] = np.nan
    return cells.tolist()


def _first_unequal(cells: Comparison, got: Any, wanted: Any) -> int:
    low, high = 0, len(wanted)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            cells.run(got[low:middle], wanted[low:middle], "it")
            low = middle
        except Mismatch:
            high = middle
    return low


def _sorted(table: Any, by_index: bool) -> Any:
    columns = [_cells(table.iloc[:, position]) for position in range(table.shape[1])]
    columns = [_labels(table.index)] * by_index + columns
    # Floats come last, since two right answers may differ in their last digits.
    columns.sort(key=lambda column: is_numpy(column) and column.dtype.kind == "f")
    keys = list(zip(*(map(sorting_key, column) for column in columns), strict=True))
    return table.iloc[sorted(range(len(keys)), key=keys.__getitem__)] if keys else table
