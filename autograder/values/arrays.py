"""Seeing an array of numbers in whatever container a student chose.

NumPy is imported only where an array is asked for, so that plain Python never pays for it.
"""

import sys
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

Array: TypeAlias = "NDArray[Any]"

REAL_NUMBERS = frozenset((int, float, Decimal, Fraction))


def is_numpy(value: object, *types: str) -> bool:
    """Whether it is of one of these NumPy types, by name. With none named: an array."""
    if numpy := sys.modules.get("numpy"):
        for name in types or ("ndarray",):
            if isinstance(value, getattr(numpy, name)):
                return True
    return False


def is_table(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, (pandas.DataFrame, pandas.Series))


def is_sparse(value: object) -> bool:
    return type(value).__module__.startswith("scipy.sparse") and hasattr(value, "tocoo")


def plain_numbers(value: object) -> tuple[tuple[int, ...], list[Any]] | None:
    """The shape and the entries of a real number, or of evenly nested lists of them."""
    shape: tuple[int, ...] = ()
    level: list[Any] = [value]
    while not (kinds := set(map(type, level))) <= REAL_NUMBERS:
        if not all(issubclass(kind, list | tuple) for kind in kinds):
            return None
        if len(lengths := set(map(len, level))) > 1:
            return None
        shape, level = (*shape, lengths.pop()), [item for row in level for item in row]
    return shape, level


def numeric(value: Any, kinds: str = "iuf") -> "Array | None":
    """The value as an array whose dtype is of these kinds, or None if it is no such thing."""
    import numpy as np

    if type(value) is np.ndarray and value.dtype.kind in kinds:
        return value
    if is_table(value):
        value = np.asarray(value)
    elif is_sparse(value) and np.prod(value.shape, dtype=float) < 2**22:
        value = value.toarray()
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if isinstance(value, list | tuple):
        return _stacked(value, kinds)
    if isinstance(value, Decimal | Fraction):
        value = as_float(value)
    if not isinstance(value, np.ndarray | np.generic | int | float | complex):
        return None
    array = np.asarray(value)
    # np.linalg.eig answers in complex numbers even when all of them are real.
    if array.dtype.kind == "c" and "c" not in kinds and np.all(abs(array.imag) < 1e-9):
        array = array.real
    return array if array.dtype.kind in kinds else None


def as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return float("inf" if number > 0 else "-inf")


def _stacked(items: list[Any] | tuple[Any, ...], kinds: str) -> "Array | None":
    import numpy as np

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
