"""Values to bytes and back, with no code in between.

An encoded value is the raw data of its arrays and long texts, then a MessagePack tree that
describes it, then the tree's length. Decoding trusts nothing: each stretch of raw data is used
once, and every item is counted against the `room` allowed, so memory stays bounded.
"""

import array
import math
import numbers
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from contextlib import suppress
from io import IOBase
from itertools import islice
from typing import Any

from msgspec import msgpack

from autograder.values import standard_types, tables
from autograder.values.arrays import is_numpy, is_table
from autograder.values.stand_ins import (
    Compiled,
    Fitted,
    Link,
    NamedItems,
    Pickled,
    Unsupported,
    as_fitted_data,
    rebuild,
    unpickled_estimator,
)

MOST_ROOM = 2**30
MAX_DEPTH = 32
MAX_KEYS = 20_000  # Except for text keys, which a sender cannot make collide.
ITEM_BYTES = 80  # About what one Python object takes.
_NUMBER_BYTES = 32
_TREE_BYTES = 8  # What one byte of the tree counts as.
_MAX_TREE = 16 * 2**20
_LONG = 64  # Longer texts and runs of whole numbers travel as raw data.

_RAW_DTYPES = frozenset(
    (
        *"b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split(),  # noqa: SIM905
        *(f"{kind}8[{unit}]" for kind in "Mm" for unit in ("D", "h", "m", "s", "ms", "us", "ns")),
    )
)
_TYPECODES = {"f8": "d", "i8": "q", "u1": "B"}
_SCALARS = frozenset((type(None), bool, int, float, str))
_SEQUENCES = {"list": list, "tuple": tuple}

# Says what stands for a value, or None to leave it to the codec. It is asked first, and asked
# again with True if the value turns out not to be data.
Linker = Callable[[Any, bool], Link | None]
Resolver = Callable[[Link], Any]


class BadValue(Exception):
    """Completes the sentence 'The value ...'."""


class TooLarge(BadValue):
    def __init__(self, room: int) -> None:
        super().__init__(
            f"is too large (over {room >> 20} MB or {room // ITEM_BYTES:,} items) or never ends"
        )


def encode(
    value: object,
    *,
    strict: bool = False,
    trusted: bool = False,
    room: int = MOST_ROOM,
    link: Linker | None = None,
) -> bytes:
    """What cannot be passed becomes Unsupported.

    `strict` is for inputs: each type is kept exactly, or else refused. `trusted` is for the
    instructor's values, whose pickles and compiled parts are made fit to pass to students.
    """
    encoder = _Encoder(strict, trusted, room, link)
    tree = msgpack.encode(encoder.node(value, 0))
    if len(tree) > min(room // _TREE_BYTES, _MAX_TREE):
        raise TooLarge(min(room, _MAX_TREE * _TREE_BYTES))
    return b"".join([*encoder.raw, tree, len(tree).to_bytes(4, "big")])


def decode(
    data: bytes, *, live: bool = False, room: int = MOST_ROOM, resolve: Resolver | None = None
) -> Any:
    """Live values have writable arrays and real estimators; never ask that of a student's bytes."""
    return _Decoder(live, room, resolve).run(data)


def needs(data: bytes) -> tuple[int, set[str]]:
    """The room that a value takes, and the modules that a worker imports to decode it."""
    decoder = _Decoder(False, MOST_ROOM, None)
    decoder.run(data)
    room = max(decoder.used + len(data), _TREE_BYTES * int.from_bytes(data[-4:], "big"))
    return room, decoder.modules


class _Encoder:
    def __init__(self, strict: bool, trusted: bool, room: int, link: Linker | None) -> None:
        self.strict, self.trusted, self.room, self.link = strict, trusted, room, link
        self.raw: list[Any] = []
        self.used = 0
        self.in_estimator = False

    def use(self, size: int) -> None:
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
            return self.text(value)
        if kind is list or kind is tuple:
            return [kind.__name__, self.sequence(list(value), depth)]
        link = value if kind is Link else self.link and self.link(value, False)
        return self.linked(link, depth) if link else self.data(value, depth)

    def linked(self, link: Link, depth: int) -> Any:
        return ["link", link.kind, [self.node(part, depth + 1) for part in link.parts]]

    def data(self, value: Any, depth: int) -> Any:
        if is_numpy(value):
            return self.array(sys.modules["numpy"].asarray(value), depth)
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
            return ["dict", self.keys(value, depth), self.sequence(list(value.values()), depth)]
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

    def other(self, value: Any, depth: int) -> Any:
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
        return self.sequence(_few_or_text(list(keys)), depth)

    def sequence(self, items: list[Any], depth: int) -> Any:
        """Rows, and runs of numbers or texts, travel as one block, which is far quicker."""
        kinds = set(map(type, items))
        kind = kinds.pop().__name__ if len(kinds) == 1 else ""
        is_long = len(items) > _LONG
        if kind in ("float", "float64", "int64") or (kind == "int" and is_long):
            dtype = "f8" if kind.startswith("f") else "i8"
            with suppress(OverflowError, TypeError):
                block = self.packed(array.array(_TYPECODES[dtype], items), [len(items)], dtype)
                self.use((_NUMBER_BYTES - 8) * len(items))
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
        is_raw = dtype in _RAW_DTYPES
        if values.size * (values.itemsize if is_raw else _NUMBER_BYTES) > self.room:
            raise TooLarge(self.room)
        if is_raw:
            flat = values.astype(dtype, copy=False).ravel()  # Copied only if it has to be.
            return self.packed(flat.view("u1").data, values.shape, dtype)
        items = self.sequence(values.ravel().tolist(), depth)
        return ["strings" if self.strict and dtype[0] == "U" else "objects", values.shape, items]


class _Decoder:
    def __init__(self, live: bool, room: int, resolve: Resolver | None) -> None:
        self.live, self.room, self.resolve = live, room, resolve
        self.offset = self.used = 0
        self.modules: set[str] = set()

    def run(self, data: bytes) -> Any:
        tree_size = int.from_bytes(data[-4:], "big")
        if tree_size > min(self.room // _TREE_BYTES, _MAX_TREE, len(data) - 4):
            raise BadValue("is garbled")
        view = memoryview(data)
        self.raw = view[: -4 - tree_size]
        try:
            return self.value(msgpack.decode(view[-4 - tree_size : -4]), 0)
        except Exception as error:  # Arbitrary bytes make NumPy and pandas raise almost anything.
            if self.live:
                raise
            raise BadValue("is garbled") from error

    def use(self, size: int) -> None:
        self.used += size
        if self.used > 2 * self.room:
            raise TooLarge(self.room)

    def value(self, node: Any, depth: int) -> Any:
        if type(node) in _SCALARS:
            return node
        match node if depth <= MAX_DEPTH else None:
            case ["array", *_]:
                return self.array(node)
            case ["list" | "tuple" as kind, items]:
                return _SEQUENCES[kind](self.sequence(items, depth))
            case ["link", str(kind), list(parts)]:
                link = Link(kind, tuple(self.sequence(["items", parts], depth)))
                self.modules.update(link.parts[:1] if kind == "import" else ())
                return self.resolve(link) if self.resolve else link
            case ["dict", keys, values]:
                return dict(zip(self.keys(keys, depth), self.sequence(values, depth), strict=True))
            case ["fitted", str(kind), str(module), str(defaults), ["dict", *_] as state]:
                fitted = Fitted(kind, module, self.value(state, depth + 1), (*defaults.split(),))
                if not all(isinstance(name, str) for name in fitted.state):
                    raise BadValue("is garbled")
                self.modules.add(module)
                return rebuild(fitted) if self.live else fitted
            case ["text", block]:
                return str(self.block(block), "utf-8")
            case ["set", keys]:
                return set(self.keys(keys, depth))
            case ["named", str(fields), items]:
                return NamedItems(fields.split(), self.sequence(items, depth))
            case ["iterator", items]:
                return iter(self.sequence(items, depth))
            case ["objects" | "strings" as kind, shape, items]:
                import numpy as np

                objects = np.fromiter(self.sequence(items, depth), object)
                if kind == "strings":  # Each takes the room of the longest.
                    self.use(4 * objects.size * max(map(len, objects), default=0))
                    objects = np.array(list(map(str.__str__, objects)), str)
                return objects.reshape(self.checked(shape))
            case ["table", parts]:
                self.modules.add("pandas")
                return tables.put_together(self.value(parts, depth + 1))
            case ["standard", str(kind), parts]:
                self.modules.update(standard_types.modules_for(kind))
                return standard_types.put_together(kind, self.value(parts, depth + 1), self.room)
            case ["bytes", block]:
                return bytes(self.block(block))
            case ["pickled", block, model]:
                data, estimator = bytes(self.block(block)), self.value(model, depth + 1)
                return pickle.dumps(estimator) if self.live else Pickled(data, estimator)
            case ["compiled", str(kind), block]:
                data = bytes(self.block(block))
                return pickle.loads(data) if self.live else Compiled(kind, data)
            case ["int", str(digits)] if len(digits) < 3000:
                return int(digits, 16)
            case ["int", _]:
                return Unsupported("enormous int")
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["unsupported", str(kind)]:
                return Unsupported(kind)
        raise BadValue("is garbled")

    def keys(self, node: Any, depth: int) -> list[Any]:
        return _few_or_text(self.sequence(node, depth))

    def sequence(self, node: Any, depth: int) -> list[Any]:
        match node:
            case ["items", list(items)]:
                self.use(ITEM_BYTES * len(items))
                return [x if type(x) in _SCALARS else self.value(x, depth + 1) for x in items]
            case ["numbers", ["array", [int(length)], "f8" | "i8"] as block]:
                self.use(_NUMBER_BYTES * max(length, 0))
                return list(self.block(block).tolist())
            case ["texts", block]:
                text = str(self.block(block), "utf-8")
                self.use(ITEM_BYTES * text.count("\0"))
                return text.split("\0")
            case ["rows", ["array", [int(length), _, *_], _] as block]:
                self.use(ITEM_BYTES * max(length, 0))
                return list(self.array(block))
        raise BadValue("is garbled")

    def take(self, size: int) -> memoryview:
        data = self.raw[self.offset : self.offset + size]
        if len(data) != size:
            raise BadValue("is garbled")
        self.offset += size + -size % 8
        return data

    def block(self, node: Any) -> Any:
        """A flat run of bytes or numbers, read without NumPy."""
        _, (length,), dtype = node
        return self.take(length * int(dtype[1:])).cast(_TYPECODES[dtype])  # type: ignore[call-overload]

    def array(self, node: Any) -> Any:
        import numpy as np

        _, shape, name = node
        self.modules.add("numpy")
        if name not in _RAW_DTYPES:
            raise BadValue("is garbled")
        size, dtype = math.prod(self.checked(shape)), np.dtype(name)
        values = np.frombuffer(self.take(size * dtype.itemsize), dtype).reshape(shape)
        if not size:  # An empty array can still be long to walk through.
            self.use(ITEM_BYTES * math.prod(max(length, 1) for length in shape))
        return values.copy() if self.live else values

    def checked(self, shape: list[int]) -> list[int]:
        valid = len(shape) <= MAX_DEPTH and set(map(type, shape)) <= {int}
        if not valid or min(shape, default=0) < 0 or math.prod(filter(None, shape)) > self.room:
            raise BadValue("is garbled")
        return shape


def _few_or_text(keys: list[Any]) -> list[Any]:
    if len(keys) > MAX_KEYS and sum(not isinstance(key, str) for key in keys) > MAX_KEYS:
        raise BadValue(f"is too large (over {MAX_KEYS:,} keys that are not text)")
    return keys
