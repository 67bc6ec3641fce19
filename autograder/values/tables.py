"""DataFrames and Series as plain parts. pandas is imported only once one turns up."""

import sys
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np


def is_table(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def take_apart(table: Any) -> list[Any]:
    if table.ndim == 1:
        return [_labels(table.index), None, table.name, [_column(table)]]
    columns = [_column(column) for _, column in table.items()]
    return [_labels(table.index), _labels(table.columns), None, columns]


def put_together(parts: list[Any]) -> Any:
    import pandas as pd

    row_labels, column_labels, name, columns = parts
    index, arrays = _index(*row_labels), [_array(*column) for column in columns]
    if column_labels is None:
        return pd.Series(arrays[0], index=index, name=name)
    frame = pd.DataFrame(dict(enumerate(arrays)), index=index)
    frame.columns = _index(*column_labels)
    return frame


def _labels(index: Any) -> list[Any]:
    levels = [_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return [list(index.names), levels]


def _index(names: list[Any], levels: list[Any]) -> Any:
    import pandas as pd

    arrays = [_array(*level) for level in levels]
    if len(arrays) == 1:
        return pd.Index(arrays[0], name=names[0])
    return pd.MultiIndex.from_arrays(arrays, names=names)


def _column(column: Any) -> list[Any]:
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return ["plain", column.to_numpy(), None]
    if dtype.name == "category":
        codes = np.asarray(column.array.codes)
        return ["category", codes, [dtype.categories.to_numpy(), bool(dtype.ordered)]]
    if zone := getattr(dtype, "tz", None):
        return ["zoned", column.array.tz_convert(None).to_numpy(), str(zone)]
    return [dtype.name, column.to_numpy(dtype=object, na_value=None), None]


def _array(kind: str, values: Any, detail: Any) -> Any:
    import pandas as pd

    # A scalar would be broadcast to any length that the sender likes.
    if not isinstance(values, np.ndarray) or values.ndim != 1:
        raise ValueError("a column must be a flat array")
    if values.dtype.kind in "Mm":
        values = _in_usual_unit(values)
    if kind == "category":
        return pd.Categorical.from_codes(values, detail[0], ordered=detail[1])
    if kind == "zoned":
        return pd.DatetimeIndex(values, tz="UTC").tz_convert(_zone(detail)).array
    if kind.lower().startswith(("int", "uint", "float", "boolean")) and kind.isalnum():
        return pd.array(values, dtype=kind)
    return values


def _in_usual_unit(times: Any) -> Any:
    """Versions of pandas differ in the unit that they give times, and its asserts mind that."""
    with suppress(OverflowError):
        converted = times.astype(f"{times.dtype.kind}8[{_usual_unit()}]")
        if np.array_equal(converted.astype(times.dtype), times, equal_nan=True):
            return converted
    return times


@cache
def _usual_unit() -> str:
    import pandas as pd

    return str(pd.DatetimeIndex(["2000-01-01"]).unit)


def _zone(name: str) -> Any:
    from zoneinfo import ZoneInfo  # Unlike pandas, it never takes a name for a path.

    return "UTC" if name.startswith("UTC") else ZoneInfo(name)
