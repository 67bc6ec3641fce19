"""Values to bytes and back. Decoding a student's bytes runs none of their code.

An encoded value is the raw data of its arrays and long texts, then a MessagePack tree that
describes it, then the tree's length. Decoding trusts nothing: each stretch of raw data is used
once, and every item is counted against the `room` allowed, so memory stays bounded.
"""

from typing import Any

from msgspec import msgpack

from autograder.values.decoder import Decoder
from autograder.values.encoded_form import (
    MAX_TREE,
    MOST_ROOM,
    TREE_BYTES,
    BadValue,
    Linker,
    Resolver,
    TooLarge,
)
from autograder.values.encoder import Encoder

__all__ = ["MOST_ROOM", "BadValue", "Linker", "Resolver", "decode", "encode", "needs"]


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
    encoder = Encoder(strict, trusted, room, link)
    tree = msgpack.encode(encoder.node(value, 0))
    if len(tree) > min(room // TREE_BYTES, MAX_TREE):
        raise TooLarge(min(room, MAX_TREE * TREE_BYTES))
    return b"".join([*encoder.raw, tree, len(tree).to_bytes(4, "big")])


def decode(
    data: bytes, *, live: bool = False, room: int = MOST_ROOM, resolve: Resolver | None = None
) -> Any:
    """Live values have writable arrays and real estimators; never ask that of a student's bytes."""
    return Decoder(live, room, resolve).run(data)


def needs(data: bytes) -> tuple[int, set[str]]:
    """The room that a value takes, and the modules that a worker imports to decode it."""
    decoder = Decoder(False, MOST_ROOM, None)
    decoder.run(data)
    room = max(decoder.used + len(data), TREE_BYTES * int.from_bytes(data[-4:], "big"))
    return room, decoder.modules
