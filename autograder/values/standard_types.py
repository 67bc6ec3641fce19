"""Dates, exact numbers, paths, streams and other well-known types, as plain parts.

A library is imported only once one of its values turns up.
"""

import collections
import datetime as dt
import importlib
import io
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePath
from typing import IO, Any, cast

from autograder.values import tables
from autograder.values.arrays import is_numpy, is_sparse

_FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, set, dict)}
_MAX_DIGITS = 4000


def take_apart(value: Any, exactly: bool, room: int) -> tuple[str, Any] | None:
    """A name and parts, or None for any other type. Containers count only if `exactly`."""
    if found := tables.take_apart_lone_value(value, exactly):
        return f"pandas {found[0]}", found[1]
    if is_numpy(value, "datetime64", "timedelta64"):
        return "numpy time", sys.modules["numpy"].asarray(value)
    if is_sparse(value):
        entries, is_array = value.tocoo(), "array" in type(value).__name__
        return "sparse", [
            value.format,
            is_array,
            value.shape,
            entries.data,
            entries.row,
            entries.col,
        ]
    match value:
        case dt.datetime():
            return "datetime", [dt.datetime.isoformat(value), getattr(value.tzinfo, "key", None)]
        case dt.date():
            return "date", [value.isoformat()]
        case dt.time():
            return "time", [value.isoformat()]
        case dt.timedelta():
            return "timedelta", [value.days, value.seconds, value.microseconds]
        case Decimal():
            return "decimal", [str(value)]
        case Fraction():
            return "fraction", [value.numerator, value.denominator]
        case PurePath():
            return "path", [value.as_posix()]
        case slice():
            return "slice", [value.start, value.stop, value.step]
        case io.StringIO() | io.BytesIO() if not value.closed:
            return "stream", [value.getvalue(), value.tell()]
        case io.IOBase() if not value.closed and value.readable() and value.seekable():
            position, content = value.tell(), cast(IO[Any], value).read(room)
            value.seek(position)
            return "stream", [content, 0]
    return _container(value) if exactly else None


def _container(value: Any) -> tuple[str, Any] | None:
    match value:
        case range():
            return "range", [value.start, value.stop, value.step]
        case collections.deque():
            return "deque", [list(value), value.maxlen]
        case collections.defaultdict() if value.default_factory in _FACTORIES.values():
            return "defaultdict", [value.default_factory.__name__, dict(value)]  # type: ignore[union-attr]
        case collections.Counter():
            return "counter", [dict(value)]
        case collections.OrderedDict():
            return "ordered", [dict(value)]
        case frozenset():
            return "frozenset", [set(value)]
        case bytearray():
            return "bytearray", [bytes(value)]
    return None


def modules_for(name: str) -> list[str]:
    return ["pandas"] if name.startswith("pandas ") else ["scipy.sparse"] * (name == "sparse")


def put_together(name: str, parts: Any, room: int) -> Any:
    """The parts may be forged, so nothing here makes a large value from small ones."""
    if name.startswith("pandas "):
        return tables.put_together_lone_value(name.removeprefix("pandas "), parts)
    if name == "numpy time":
        return parts.reshape(())[()]
    if name == "sparse":
        return _sparse(room, *parts)
    if name == "range" and len(range(*parts)) > room:
        raise ValueError("too long")
    return _MAKERS[name](*parts)


def _datetime(text: str, zone: str | None) -> dt.datetime:
    time = dt.datetime.fromisoformat(text)
    return time.astimezone(tables.zone_named(zone)) if zone else time


def _decimal(text: str) -> Decimal:
    number = Decimal(str.strip(text))
    if len(text) > _MAX_DIGITS or abs(number.adjusted()) > _MAX_DIGITS or number.is_snan():
        raise ValueError("too long")
    return number


def _stream(content: str | bytes, position: int) -> io.IOBase:
    stream = io.StringIO(content, "") if isinstance(content, str) else io.BytesIO(content)
    stream.seek(min(position, len(content)))
    return stream


def _sparse(room: int, form: str, is_array: bool, shape: Any, data: Any, *places: Any) -> Any:
    sparse = importlib.import_module("scipy.sparse")

    if sum(shape) > room // 64 or form not in ("coo", "csr", "csc", "lil", "dok", "dia", "bsr"):
        raise ValueError("too large")
    make = sparse.coo_array if is_array else sparse.coo_matrix
    entries = make((data, places[-len(shape) :]), shape=shape, copy=True)
    # These two forms can take far more memory than their entries do.
    return entries.asformat("csr" if form in ("dia", "bsr") else form)


_MAKERS: dict[str, Callable[..., Any]] = {
    "datetime": _datetime,
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
    "timedelta": dt.timedelta,
    "decimal": _decimal,
    "fraction": lambda top, bottom: Fraction(top, int(bottom)),
    "path": Path,
    "slice": slice,
    "stream": _stream,
    "range": range,
    "deque": lambda items, most: collections.deque(list.copy(items), most),
    "defaultdict": lambda factory, items: collections.defaultdict(_FACTORIES[factory], items),
    "counter": lambda items: collections.Counter(dict.copy(items)),
    "ordered": lambda items: collections.OrderedDict(dict.copy(items)),
    "frozenset": lambda items: frozenset(set.copy(items)),
    "bytearray": lambda data: bytearray(memoryview(data)),
}
