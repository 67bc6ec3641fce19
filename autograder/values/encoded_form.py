"""The limits and names that encoding and decoding must agree on."""

from collections.abc import Callable
from typing import Any

from autograder.values.stand_ins import Link

# A value's room is about the memory that it takes once decoded, in bytes.
MOST_ROOM = 2**30
MAX_DEPTH = 32
MAX_KEYS = 20_000  # Keys with colliding hashes make a dict slow. Text keys are exempt.
ITEM_BYTES = 80  # About what one Python object takes.
NUMBER_BYTES = 32
TREE_BYTES = 8  # The room that one byte of the MessagePack tree counts as.
MAX_TREE = 16 * 2**20

RAW_DTYPES = frozenset(
    (
        *"b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split(),  # noqa: SIM905
        *(f"{kind}8[{unit}]" for kind in "Mm" for unit in ("D", "h", "m", "s", "ms", "us", "ns")),
    )
)
TYPECODES = {"f8": "d", "i8": "q", "u1": "B"}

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


def few_or_text(keys: list[Any]) -> list[Any]:
    """The keys of a dict or set, unless too many of them are not text."""
    if len(keys) > MAX_KEYS and sum(not isinstance(key, str) for key in keys) > MAX_KEYS:
        raise BadValue(f"is too large (over {MAX_KEYS:,} keys that are not text)")
    return keys
