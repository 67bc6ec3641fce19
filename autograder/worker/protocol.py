"""The messages between the grader and a worker: MessagePack, each after its 4-byte length.

Ready and the answer to Survey come before any student code has run. Every later reply may be
forged, which gains nothing: a reply is only ever a claim about what the code returned.
"""

from typing import Annotated

from msgspec import Meta, msgpack

from autograder.worker.load_messages import LoadReply, LoadRequest
from autograder.worker.messages import MAX_REPLY_BYTES, Error, Message, Ready, Short


class Question(Message):
    serial: int

    @property
    def max_reply_bytes(self) -> int:
        return MAX_REPLY_BYTES


class Call(Question):
    function: str
    args: list[bytes]
    kwargs: dict[str, bytes]
    watch_arguments: bool


class Answer(Message):
    serial: int
    printed: Short


class Returned(Answer):
    value: bytes
    changed: Annotated[list[tuple[int | Short, Short]], Meta(max_length=20)]


class Raised(Answer):
    error: Error


class Unsendable(Answer):
    reason: Short


class Missing(Answer):
    pass


Request = LoadRequest | Call
Reply = Ready | LoadReply | Returned | Raised | Unsendable | Missing

_ENCODER = msgpack.Encoder()
# How the replies start that may be long. Their one long part is bytes, which are cheap to decode.
LONG_REPLIES = (_ENCODER.encode(Returned(0, "", b"", []))[:10],)


def framed(message: Message) -> bytearray:
    frame = bytearray(4)
    _ENCODER.encode_into(message, frame, 4)
    frame[:4] = (len(frame) - 4).to_bytes(4, "big")
    return frame
