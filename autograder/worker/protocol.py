"""The messages between the grader and a worker: MessagePack, each after its 4-byte length.

Ready and the answer to Survey come before any student code has run. Every later reply may be
forged, which gains nothing: a reply is only ever a claim about what the code returned.

Values are encoded by values/codec.py. Where one is not data, a Link stands for it:

    name      (module, name)     a top-level name in the solution
    object    (number, class)    something that the worker keeps until the case ends
    iterator  (number, class)    the same, for a result that is to be read one item at a time
    model     (object, Fitted)   an estimator that is kept, and is sent as data too
    import    (module, name)     a library's function or class
    function  (number, name)     a function of the check's, which the worker has to call back
    callback  (number, args, kwargs)   such a call: it comes as a result, and Resume answers it
    file      (name,)            a data file, which the solution gets by name
    items     (list,)            what was left in an iterator of the other side's
    raised    (reply,)           only in a key: the reference's Raised reply, encoded
    action    (name,)            one of the worker's own operations, in worker/calls.py
"""

from typing import Annotated, Literal

from msgspec import Meta, field, msgpack

from autograder.worker.diagnosis_messages import DiagnosisReply, DiagnosisRequest
from autograder.worker.load_messages import LoadReply, LoadRequest
from autograder.worker.messages import Answer as Answer
from autograder.worker.messages import Error, Message, Ready, Short
from autograder.worker.messages import Question as Question

MAX_DETAILS_BYTES = 2**16

Watch = Literal["nothing", "arguments", "this result", "earlier result"]


class Call(Question):
    case: int  # When this changes, the worker drops what it kept for the last case.
    target: bytes
    args: list[bytes]
    kwargs: dict[str, bytes]
    # Whether what is not data stays in the worker, as an object. If not, it comes as Unsupported.
    keeps: bool = False
    callbacks_keep: bool = False
    watch: Watch = "nothing"
    stdin: str | None = None  # If given, the result comes with all else that the call did.
    files: dict[str, bytes] = field(default_factory=dict)
    is_reference: bool = False


class Calls(Message):
    """The only calls of several cases. Each is answered in turn, as if it had come alone."""

    calls: list[Call]


class Resume(Question):
    """What the check's function gave: a value, or a built-in exception and its message."""

    value: bytes
    error: tuple[str, str] | None = None


class Returned(Answer):
    value: bytes
    changed: Annotated[list[tuple[int | Short, Short]], Meta(max_length=20)]


class Raised(Answer):
    error: Error
    details: Annotated[bytes, Meta(max_length=MAX_DETAILS_BYTES)] = b""  # Its args and attributes.


class Unsendable(Answer):
    reason: Short


class Missing(Answer):
    name: Short


Request = LoadRequest | Call | Calls | Resume | DiagnosisRequest
Reply = Ready | LoadReply | Returned | Raised | Unsendable | Missing | DiagnosisReply

_ENCODER = msgpack.Encoder()
# How the replies start that may be long. Their one long part is bytes, which are cheap to decode.
LONG_REPLIES = (_ENCODER.encode(Returned(0, "", b"", []))[:10],)


def framed(message: Message) -> bytearray:
    frame = bytearray(4)
    _ENCODER.encode_into(message, frame, 4)
    frame[:4] = (len(frame) - 4).to_bytes(4, "big")
    return frame
