"""The parts that the messages of a worker share. protocol.py lists the messages."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

MAX_REPLY_BYTES = 20 * 2**20
MAX_PRINTED = 1000
MAX_FRAMES = 6
MAX_LINEAGE = 16

Short = Annotated[str, Meta(max_length=2 * MAX_PRINTED)]


class Message(Struct, tag=True, array_like=True):
    pass


class Question(Message):
    serial: int
    room: int  # For the value in the reply.

    @property
    def max_reply_bytes(self) -> int:
        return self.room + self.room // 4


class Answer(Message):
    serial: int
    printed: Short


class Place(Struct, frozen=True, array_like=True):
    file: Short
    line: int


class Error(Struct, array_like=True):
    kind: Short
    message: Short
    frames: Annotated[tuple[Place, ...], Meta(max_length=MAX_FRAMES)]
    builtin: Short = ""  # The nearest built-in exception class.
    # What ran out. Time has not yet, but would: the code was in a loop that can never end.
    exhausts: Literal["memory", "threads", "disk", "time"] | None = None
    lineage: Annotated[tuple[Short, ...], Meta(max_length=MAX_LINEAGE)] = ()  # Each "module:class".


class Ready(Message):
    pid: int
    layers: list[str]
    fault: str = ""
