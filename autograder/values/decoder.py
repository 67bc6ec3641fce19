"""From bytes that may be forged to a value. codec.py describes the format."""

import math
import pickle
from typing import Any

from msgspec import msgpack

from autograder.values import standard_types, tables
from autograder.values.encoded_form import (
    ITEM_BYTES,
    MAX_DEPTH,
    MAX_TREE,
    NUMBER_BYTES,
    RAW_DTYPES,
    TREE_BYTES,
    TYPECODES,
    BadValue,
    Resolver,
    TooLarge,
    few_or_text,
)
from autograder.values.stand_ins import (
    Compiled,
    Fitted,
    Link,
    NamedItems,
    Pickled,
    Unsupported,
    rebuild,
)

_SCALARS = frozenset((type(None), bool, int, float, str))
_SEQUENCES = {"list": list, "tuple": tuple}


class Decoder:
    def __init__(self, live: bool, room: int, resolve: Resolver | None) -> None:
        self.live, self.room, self.resolve = live, room, resolve
        self.offset = self.used = 0
        self.modules: set[str] = set()

    def run(self, data: bytes) -> Any:
        tree_size = int.from_bytes(data[-4:], "big")
        if tree_size > min(self.room // TREE_BYTES, MAX_TREE, len(data) - 4):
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
            case ["array", _, _]:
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
                if not set(map(type, fitted.state)) <= {str}:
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
        return few_or_text(self.sequence(node, depth))

    def sequence(self, node: Any, depth: int) -> list[Any]:
        match node:
            case ["items", list(items)]:
                self.use(ITEM_BYTES * len(items))
                return [x if type(x) in _SCALARS else self.value(x, depth + 1) for x in items]
            case ["numbers", ["array", [int(length)], "f8" | "i8"] as block]:
                self.use(NUMBER_BYTES * max(length, 0))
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
        return self.take(length * int(dtype[1:])).cast(TYPECODES[dtype])  # type: ignore[call-overload]

    def array(self, node: Any) -> Any:
        import numpy as np

        _, shape, name = node
        self.modules.add("numpy")
        if name not in RAW_DTYPES or type(shape) is not list:
            raise BadValue("is garbled")
        values = np.ndarray(shape, name, self.raw, self.offset)  # This checks that it all fits.
        self.offset += values.nbytes + -values.nbytes % 8
        # An empty array can still be long to walk through. `checked` refuses too many dimensions.
        if not values.size or values.ndim > MAX_DEPTH:
            self.use(ITEM_BYTES * math.prod(max(length, 1) for length in self.checked(shape)))
        return values.copy() if self.live else values

    def checked(self, shape: list[int]) -> list[int]:
        valid = len(shape) <= MAX_DEPTH and set(map(type, shape)) <= {int}
        if not valid or min(shape, default=0) < 0 or math.prod(filter(None, shape)) > self.room:
            raise BadValue("is garbled")
        return shape
