"""From a value to its tree and raw data. codec.py describes the format."""

import array
import numbers
import pickle
import sys
from collections.abc import Iterator, Mapping, MappingView, Sequence
from contextlib import suppress
from io import IOBase
from itertools import islice
from typing import Any

from autograder.values import standard_types, tables
from autograder.values.arrays import is_numpy, is_table
from autograder.values.encoded_form import (
    ITEM_BYTES,
    MAX_DEPTH,
    NUMBER_BYTES,
    RAW_DTYPES,
    TYPECODES,
    BadValue,
    Linker,
    TooLarge,
    few_or_text,
)
from autograder.values.stand_ins import (
    Compiled,
    Fitted,
    Link,
    Pickled,
    Unsupported,
    as_fitted_data,
    unpickled_estimator,
)

_LONG = 64  # Longer texts and runs of whole numbers travel as raw data.


class Encoder:
    def __init__(self, strict: bool, trusted: bool, room: int, link: Linker | None) -> None:
        self.strict, self.trusted, self.room, self.link = strict, trusted, room, link
        self.raw: list[Any] = []
        self.used = 0
        self.in_estimator = False

    def use(self, size: int) -> None:
        """Count this much towards the room allowed."""
        self.used += size
        if self.used > self.room:
            raise TooLarge(self.room)

    def node(self, value: Any, depth: int) -> Any:
        self.use(ITEM_BYTES)
        if depth > MAX_DEPTH:
            raise BadValue(f"contains itself, or is nested more than {MAX_DEPTH} deep")
        kind = type(value)
        if value is None or kind in (bool, float):
            return value
        if kind is int:
            return self.number(value)
        if kind is str:
            return value if len(value) <= _LONG and value.isascii() else self.text(value)
        if kind is list or kind is tuple:
            return [kind.__name__, self.sequence(list(value), depth)]
        link = value if kind is Link else self.link and self.link(value, False)
        return self.linked(link, depth) if link else self.data(value, depth)

    def linked(self, link: Link, depth: int) -> Any:
        return ["link", link.kind, [self.node(part, depth + 1) for part in link.parts]]

    def data(self, value: Any, depth: int) -> Any:
        if is_numpy(value):
            return self.array(sys.modules["numpy"].asarray(value), depth)
        if type(value) is dict:
            return self.mapping(value, depth)
        if type(value) is Fitted:
            return self.other(value, depth)
        if isinstance(value, str):
            return self.text(value)
        if type(value) is Pickled:
            return ["pickled", self.bytes(value), self.data(value.model, depth + 1)]
        if self.trusted and type(value) is bytes and (model := unpickled_estimator(value)):
            return ["pickled", self.bytes(value), self.data(model, depth + 1)]
        if found := standard_types.take_apart(value, self.strict, self.room):
            return ["standard", found[0], self.node(found[1], depth + 1)]
        if isinstance(value, numbers.Number) or is_numpy(value, "bool_"):
            return self.number(value)
        if isinstance(value, bytes | bytearray):
            return ["bytes", self.bytes(value)]
        if isinstance(value, Mapping):
            return self.mapping(value, depth)
        if isinstance(value, set | frozenset):
            return ["set", self.keys(sorted(value, key=repr), depth)]
        if isinstance(value, tuple):
            items = self.sequence(list(value), depth)
            fields = getattr(value, "_fields", None)
            return ["named", " ".join(fields), items] if fields else ["tuple", items]
        if isinstance(value, Sequence | Iterator | MappingView) and not isinstance(value, IOBase):
            listed = list(islice(value, self.room // ITEM_BYTES + 1))  # type: ignore[arg-type]
            if len(listed) > self.room // ITEM_BYTES:
                raise TooLarge(self.room)
            is_iterator = self.strict and isinstance(value, Iterator)
            return ["iterator" if is_iterator else "list", self.sequence(listed, depth)]
        if is_table(value):
            return ["table", self.node(tables.take_apart(value), depth + 1)]
        return self.other(value, depth)

    def mapping(self, value: Mapping[Any, Any], depth: int) -> Any:
        return ["dict", self.keys(value, depth), self.sequence(list(value.values()), depth)]

    def other(self, value: Any, depth: int) -> Any:
        """Estimators and their parts, and last whatever is not data at all."""
        if type(value).__module__.startswith("pandas") and hasattr(value, "to_numpy"):
            return self.node(value.to_numpy(), depth + 1)
        if fitted := value if isinstance(value, Fitted) else as_fitted_data(value):
            outer, self.in_estimator = self.in_estimator, True
            state = self.node(fitted.state, depth + 1)
            self.in_estimator = outer
            return ["fitted", fitted.kind, fitted.module, " ".join(fitted.defaults), state]
        if isinstance(value, Compiled):
            return ["compiled", value.kind, self.bytes(value.pickle)]
        kind = value.kind if isinstance(value, Unsupported) else type(value).__name__
        if (
            self.in_estimator
            and (self.trusted or self.strict)
            and not isinstance(value, Unsupported)
        ):
            with suppress(pickle.PickleError, TypeError, AttributeError):
                return ["compiled", kind, self.bytes(pickle.dumps(value, 4))]
        if not self.in_estimator and self.link and (link := self.link(value, True)):
            return self.linked(link, depth)
        if self.strict:
            raise BadValue(f"holds a {kind}, a type that cannot be passed")
        return ["unsupported", kind]

    def number(self, value: Any) -> Any:
        if isinstance(value, int | numbers.Integral):
            whole = int(value)
            return whole if whole.bit_length() < 64 else ["int", hex(whole)]
        if is_numpy(value, "bool_"):
            return bool(value)
        if isinstance(value, complex) or is_numpy(value, "complexfloating"):
            return ["complex", float(value.real), float(value.imag)]
        return float(value)

    def text(self, value: str) -> Any:
        data = str.encode(value, errors="replace")
        return data.decode() if len(data) <= _LONG else ["text", self.bytes(data)]

    def bytes(self, data: Any) -> Any:
        return self.packed(data, [len(data)], "u1")

    def packed(self, data: Any, shape: Sequence[int], dtype: str) -> Any:
        size = memoryview(data).nbytes
        self.use(size)
        self.raw += [data, b"\0" * (-size % 8)]
        return ["array", shape, dtype]

    def keys(self, keys: Any, depth: int) -> Any:
        return self.sequence(few_or_text(list(keys)), depth)

    def sequence(self, items: list[Any], depth: int) -> Any:
        """Rows, and runs of numbers or texts, travel as one block, which is far quicker."""
        kinds = set(map(type, items))
        kind = kinds.pop().__name__ if len(kinds) == 1 else ""
        is_long = len(items) > _LONG
        if kind in ("float", "float64", "int64") or (kind == "int" and is_long):
            dtype = "f8" if kind.startswith("f") else "i8"
            with suppress(OverflowError, TypeError):
                block = self.packed(array.array(TYPECODES[dtype], items), [len(items)], dtype)
                self.use((NUMBER_BYTES - 8) * len(items))
                return ["numbers", block]
        if kind == "str" and is_long and (text := "\0".join(items)).count("\0") < len(items):
            self.use(ITEM_BYTES * len(items))
            return ["texts", self.bytes(text.encode(errors="replace"))]
        if kind == "ndarray" and len({(row.shape, row.dtype) for row in items}) == 1:
            first = items[0]
            if first.ndim and first.dtype.kind in "iuf" and first.nbytes * len(items) < self.room:
                self.use(ITEM_BYTES * len(items))
                return ["rows", self.array(sys.modules["numpy"].array(items), depth)]
        return ["items", [self.node(item, depth + 1) for item in items]]

    def array(self, values: Any, depth: int) -> Any:
        dtype = values.dtype.str[1:]
        is_raw = dtype in RAW_DTYPES
        if values.size * (values.itemsize if is_raw else NUMBER_BYTES) > self.room:
            raise TooLarge(self.room)
        if is_raw:
            flat = values.astype(dtype, copy=False).ravel()  # Copied only if it has to be.
            return self.packed(flat.view("u1").data, values.shape, dtype)
        items = self.sequence(values.ravel().tolist(), depth)
        return ["strings" if self.strict and dtype[0] == "U" else "objects", values.shape, items]
