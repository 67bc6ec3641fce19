"""Values to bytes and back, with no code in between.

An encoded value is the raw data of its arrays, then a MessagePack tree that describes it, then
the tree's length. Decoding trusts nothing: each stretch of raw data is used once, so memory
stays in proportion to the bytes received.
"""

import math
import numbers
from collections.abc import Iterator, Mapping, MappingView, Sequence
from itertools import islice
from typing import Any

import numpy as np
from msgspec import msgpack

from autograder.values import tables
from autograder.values.stand_ins import Fitted, Unsupported, as_stand_in, rebuild

MAX_BYTES = 16 * 2**20
MAX_TREE_BYTES = 2 * 2**20
MAX_ITEMS = 200_000
MAX_KEYS = 20_000
MAX_DEPTH = 32

_TOO_LARGE = f"is too large (over {MAX_BYTES >> 20} MB or {MAX_ITEMS:,} items) or never ends"
_RAW_DTYPES = {
    name: np.dtype(name)
    for name in (
        *"b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split(),  # noqa: SIM905
        *(f"{kind}8[{unit}]" for kind in "Mm" for unit in ("D", "h", "m", "s", "ms", "us", "ns")),
    )
}
_PACKED = {float: "f8", np.float64: "f8", np.int64: "i8"}
_SCALARS = frozenset((type(None), bool, int, float, str))
_SEQUENCES = {"list": list, "tuple": tuple}


class BadValue(Exception):
    """Completes the sentence 'The value ...'."""


def encode(value: object, *, strict: bool = False) -> bytes:
    """A type that cannot be passed becomes Unsupported or, if strict, an error."""
    encoder = _Encoder(strict)
    tree = msgpack.encode(encoder.node(value, 0))
    if len(tree) > MAX_TREE_BYTES:
        raise BadValue(_TOO_LARGE)
    return b"".join([*encoder.raw, tree, len(tree).to_bytes(4, "big")])


def decode(data: bytes, *, live: bool = False) -> Any:
    """Live values have writable arrays and real estimators; never ask that of a student's bytes."""
    tree_size = int.from_bytes(data[-4:], "big")
    if tree_size > min(MAX_TREE_BYTES, len(data) - 4):
        raise BadValue("is garbled")
    view = memoryview(data)
    try:
        tree = msgpack.decode(view[-4 - tree_size : -4])
        return _Decoder(view[: -4 - tree_size], live).value(tree, 0)
    except Exception as error:  # Arbitrary bytes make NumPy and pandas raise almost anything.
        if live:
            raise
        raise BadValue("is garbled") from error


class _Encoder:
    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.raw: list[bytes] = []
        self.size = self.items = 0

    def node(self, value: Any, depth: int) -> Any:
        self.items += 1
        if self.items > MAX_ITEMS:
            raise BadValue(_TOO_LARGE)
        if depth > MAX_DEPTH:
            raise BadValue(f"contains itself, or is nested more than {MAX_DEPTH} deep")
        if value is None or type(value) in (bool, float):
            return value
        if type(value) is int:
            return self.number(value)
        if isinstance(value, np.ndarray | np.datetime64 | np.timedelta64):
            return self.array(np.asarray(value), depth)
        if isinstance(value, str):
            return value.encode(errors="replace").decode()
        if isinstance(value, np.bool_ | numbers.Number):
            return self.number(value)
        if isinstance(value, bytes | bytearray):
            return ["bytes", self.array(np.frombuffer(value, "u1"), depth)]
        if isinstance(value, Mapping):
            return ["dict", self.keys(value, depth), self.sequence(list(value.values()), depth)]
        if isinstance(value, set | frozenset):
            return ["set", self.keys(sorted(value, key=repr), depth)]
        if isinstance(value, Sequence | Iterator | MappingView):
            items = list(islice(value, MAX_ITEMS + 1))  # type: ignore[arg-type]
            return ["tuple" if isinstance(value, tuple) else "list", self.sequence(items, depth)]
        if tables.is_table(value):
            return ["table", self.node(tables.take_apart(value), depth + 1)]
        return self.other(value, depth)

    def other(self, value: Any, depth: int) -> Any:
        if type(value).__module__.startswith("pandas") and hasattr(value, "to_numpy"):
            return self.node(value.to_numpy(), depth + 1)
        stand_in = value if isinstance(value, Fitted | Unsupported) else as_stand_in(value)
        if isinstance(stand_in, Fitted):
            state = self.node(stand_in.state, depth + 1)
            return ["fitted", stand_in.kind, stand_in.module, " ".join(stand_in.defaults), state]
        if self.strict:
            raise BadValue(f"holds a {stand_in.kind}, a type that cannot be passed")
        return ["unsupported", stand_in.kind]

    def number(self, value: Any) -> Any:
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, int | numbers.Integral):
            whole = int(value)
            return whole if whole.bit_length() < 64 else ["int", hex(whole)]
        if isinstance(value, complex | np.complexfloating):
            return ["complex", float(value.real), float(value.imag)]
        return float(value)

    def keys(self, keys: Any, depth: int) -> Any:
        if len(keys) > MAX_KEYS:
            raise BadValue(f"is too large (over {MAX_KEYS:,} keys)")
        return self.sequence(list(keys), depth)

    def sequence(self, items: list[Any], depth: int) -> Any:
        """Rows and runs of numbers travel as one array, which is far quicker."""
        if len(items) > MAX_ITEMS:
            raise BadValue(_TOO_LARGE)
        kinds = set(map(type, items))
        kind = kinds.pop() if len(kinds) == 1 else None
        if kind in _PACKED:
            return ["numbers", self.array(np.array(items, _PACKED[kind]), depth)]
        if kind is np.ndarray and len({(row.shape, row.dtype) for row in items}) == 1:
            first = items[0]
            if first.ndim and first.dtype.kind in "iuf" and first.nbytes * len(items) < MAX_BYTES:
                return ["rows", self.array(np.array(items), depth)]
        return ["items", [self.node(item, depth + 1) for item in items]]

    def array(self, array: Any, depth: int) -> Any:
        dtype = array.dtype.str[1:]
        self.size += array.nbytes
        if self.size > MAX_BYTES or (dtype not in _RAW_DTYPES and array.size > MAX_ITEMS):
            raise BadValue(_TOO_LARGE)
        if dtype not in _RAW_DTYPES:
            return ["objects", array.shape, self.sequence(array.ravel().tolist(), depth)]
        self.raw += [array.astype(dtype, copy=False).tobytes(), bytes(-array.nbytes % 8)]
        return ["array", array.shape, dtype]


class _Decoder:
    def __init__(self, raw: memoryview, live: bool) -> None:
        self.raw = raw
        self.live = live
        self.offset = self.items = 0

    def count(self, items: int) -> None:
        self.items += items
        if self.items > 2 * MAX_ITEMS:
            raise BadValue(_TOO_LARGE)

    def value(self, node: Any, depth: int) -> Any:
        if type(node) in _SCALARS:
            return node
        match node if depth <= MAX_DEPTH else None:
            case ["array", *_]:
                return self.array(node)
            case ["list" | "tuple" as kind, items]:
                return _SEQUENCES[kind](self.sequence(items, depth))
            case ["dict", keys, values]:
                return dict(zip(self.keys(keys, depth), self.sequence(values, depth), strict=True))
            case ["set", keys]:
                return set(self.keys(keys, depth))
            case ["fitted", str(kind), str(module), str(defaults), ["dict", *_] as state]:
                fitted = Fitted(kind, module, self.value(state, depth + 1), (*defaults.split(),))
                if not all(isinstance(name, str) for name in fitted.state):
                    raise BadValue("is garbled")
                return rebuild(fitted) if self.live else fitted
            case ["objects", shape, items]:
                objects = np.fromiter(self.sequence(items, depth), object)
                return objects.reshape(_checked(shape))
            case ["table", parts]:
                return tables.put_together(self.value(parts, depth + 1))
            case ["bytes", array]:
                return self.array(array).tobytes()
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
        keys = self.sequence(node, depth)
        if len(keys) > MAX_KEYS:
            raise BadValue(_TOO_LARGE)
        return keys

    def sequence(self, node: Any, depth: int) -> list[Any]:
        match node:
            case ["items", list(items)]:
                self.count(len(items))
                return [x if type(x) in _SCALARS else self.value(x, depth + 1) for x in items]
            case ["numbers", ["array", [_], "f8" | "i8"] as array]:
                return list(self.array(array).tolist())
            case ["rows", ["array", [int(length), _, *_], _] as array]:
                self.count(length)
                return list(self.array(array))
        raise BadValue("is garbled")

    def array(self, node: Any) -> Any:
        _, shape, dtype = node
        size = math.prod(_checked(shape))
        array = np.frombuffer(self.raw, _RAW_DTYPES[dtype], size, self.offset).reshape(shape)
        self.offset += array.nbytes + -array.nbytes % 8
        if not size:  # An empty array can still be long to walk through.
            self.count(math.prod(max(length, 1) for length in shape))
        return array.copy() if self.live else array


def _checked(shape: list[int]) -> list[int]:
    valid = len(shape) <= MAX_DEPTH and set(map(type, shape)) <= {int}
    if not valid or min(shape, default=0) < 0 or math.prod(filter(None, shape)) > MAX_BYTES:
        raise BadValue("is garbled")
    return shape
