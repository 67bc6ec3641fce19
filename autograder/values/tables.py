"""DataFrames and Series as plain parts. pandas is imported only once one turns up."""

from contextlib import suppress
from functools import cache
from typing import Any

_MANY_ROWS = 1000


def take_apart_lone_value(value: Any, exactly: bool) -> tuple[str, Any] | None:
    """For what pandas has besides tables. An index or a column counts only if `exactly`."""
    if not type(value).__module__.startswith("pandas"):
        return None
    import pandas as pd

    if value is pd.NaT or value is pd.NA:
        return "missing", value is pd.NaT
    if isinstance(value, pd.Period):
        return "period", [value.ordinal, value.freqstr]
    if isinstance(value, pd.Interval):
        return "interval", [value.left, value.right, value.closed]
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return "time", _column(pd.Series([value]))
    if isinstance(value, pd.api.extensions.ExtensionArray if exactly else pd.Categorical):
        return "column", _column(pd.Series(value))
    return ("index", _labels(value)) if exactly and isinstance(value, pd.Index) else None


def put_together_lone_value(name: str, parts: Any) -> Any:
    import pandas as pd

    if name == "missing":
        return pd.NaT if parts else pd.NA
    if name == "period":
        return pd.Period(ordinal=parts[0], freq=parts[1])
    if name == "interval":
        return pd.Interval(*parts)
    if name == "index":
        return _index(*parts)
    column = pd.Series(_array(*parts)).array
    return column[0] if name == "time" else column


def take_apart(table: Any) -> list[Any]:
    if table.ndim == 1:
        return [_row_labels(table), None, table.name, [_column(table)]]
    columns = [_column(column) for _, column in table.items()]
    return [_row_labels(table), _labels(table.columns), None, columns]


def put_together(parts: list[Any]) -> Any:
    import pandas as pd

    row_labels, column_labels, name, columns = parts
    arrays = [_array(*column) for column in columns]
    if isinstance(start := row_labels[1], int):
        index = pd.RangeIndex(start, start + len(arrays[0]), name=row_labels[0][0])
    else:
        index = _index(*row_labels)
    if column_labels is None:
        return pd.Series(arrays[0], index=index, name=name)
    # A long table is not copied again, unless its columns are views of a message.
    is_own = len(index) > _MANY_ROWS and all(column[1].flags.writeable for column in columns)
    frame = pd.DataFrame(dict(enumerate(arrays)), index=index, copy=not is_own)
    frame.columns = _index(*column_labels)
    return frame


def _row_labels(table: Any) -> list[Any]:
    """For a long table with consecutive row numbers, only the first number is sent."""
    index = table.index
    is_numbered = type(index).__name__ == "RangeIndex" and index.step == 1
    is_long = len(index) > _MANY_ROWS and table.size
    return [[index.name], index.start] if is_numbered and is_long else _labels(index)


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
    import numpy as np
    import pandas as pd

    dtype = column.dtype
    if dtype.name == "category":
        codes = np.asarray(column.array.codes)
        return ["category", codes, [dtype.categories.to_numpy(), bool(dtype.ordered)]]
    if zone := getattr(dtype, "tz", None):
        return ["zoned", column.array.tz_convert(None).to_numpy(), str(zone)]
    if len(column) > _MANY_ROWS and pd.api.types.infer_dtype(column) == "string":
        codes, texts = pd.factorize(column)  # Long columns of text repeat themselves.
        return ["coded", codes.astype("i4"), texts.tolist()]
    if isinstance(dtype, np.dtype):
        return ["plain", column.to_numpy(), None]
    if dtype.name.startswith("Sparse"):
        return ["plain", np.asarray(column), None]
    return [dtype.name, column.to_numpy(dtype=object, na_value=None), None]


def _array(kind: str, values: Any, detail: Any) -> Any:
    import numpy as np
    import pandas as pd

    # A scalar would be broadcast to any length that the sender likes.
    if not isinstance(values, np.ndarray) or values.ndim != 1:
        raise ValueError("a column must be a flat array")
    if kind == "coded":
        return np.fromiter([*detail, np.nan], object)[values]
    if kind.startswith(("period", "interval")):
        return pd.array(values)
    if values.dtype.kind in "Mm":
        values = _in_usual_unit(values)
    if kind == "category":
        return pd.Categorical.from_codes(values, detail[0], ordered=detail[1])
    if kind == "zoned":
        return pd.DatetimeIndex(values, tz="UTC").tz_convert(zone_named(detail)).array
    if kind.lower().startswith(("int", "uint", "float", "boolean")) and kind.isalnum():
        return pd.array(values, dtype=kind)
    return values


def _in_usual_unit(times: Any) -> Any:
    """Versions of pandas differ in the unit that they give times, and its asserts compare units."""
    import numpy as np

    with suppress(OverflowError):
        converted = times.astype(f"{times.dtype.kind}8[{_usual_unit()}]")
        if np.array_equal(converted.astype(times.dtype), times, equal_nan=True):
            return converted
    return times


@cache
def _usual_unit() -> str:
    import pandas as pd

    return str(pd.DatetimeIndex(["2000-01-01"]).unit)


def zone_named(name: str) -> Any:
    from datetime import datetime, timezone
    from zoneinfo import ZoneInfo  # Unlike pandas, it never takes a name for a path.

    if name.startswith(("UTC+", "UTC-")):
        return datetime.strptime(name[3:], "%z").tzinfo
    return timezone.utc if name == "UTC" else ZoneInfo(name)
