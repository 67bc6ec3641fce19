"""Seeing an array of numbers in whatever container a student chose."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.values.tables import is_table

Array = NDArray[Any]


def numeric(value: object, kinds: str = "iuf") -> Array | None:
    """The value as an array whose dtype is of these kinds, or None if it is no such thing."""
    if type(value) is np.ndarray and value.dtype.kind in kinds:
        return value
    if is_table(value):
        value = np.asarray(value)
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if isinstance(value, list | tuple):
        return _stacked(value, kinds)
    if not isinstance(value, np.ndarray | np.generic | int | float | complex):
        return None
    array = np.asarray(value)
    # np.linalg.eig answers in complex numbers even when all of them are real.
    if array.dtype.kind == "c" and "c" not in kinds and np.all(abs(array.imag) < 1e-9):
        array = array.real
    return array if array.dtype.kind in kinds else None


def _stacked(items: list[Any] | tuple[Any, ...], kinds: str) -> Array | None:
    if set(map(type, items)) <= {int, float}:
        array = np.array(items)
        return array if array.dtype.kind in kinds else None
    rows: list[Array] = []
    for item in items:
        row = numeric(item, kinds)
        if row is None or row.ndim > 30 or (rows and row.shape != rows[0].shape):
            return None
        rows.append(row)
    return np.array(rows)
