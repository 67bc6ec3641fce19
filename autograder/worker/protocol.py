"""The messages between the grader and a worker: MessagePack, each after its 4-byte length.

Ready and the answer to Survey come before any student code has run. Every later reply may be
forged, which gains nothing: a reply is only ever a claim about what the code returned.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct, msgpack

from autograder.intake.upload import Upload

MAX_REPLY_BYTES = 20 * 2**20
MAX_PRINTED = 1000
MAX_FRAMES = 6

Short = Annotated[str, Meta(max_length=2 * MAX_PRINTED)]
Step = tuple[Short, int]  # A file, and the position of a top-level statement in it.
Scope = Literal["everything", "needed", "definitions"]


class Message(Struct, tag=True, array_like=True):
    pass


class Place(Struct, frozen=True, array_like=True):
    file: Short
    line: int


class Error(Struct, array_like=True):
    kind: Short
    message: Short
    frames: Annotated[tuple[Place, ...], Meta(max_length=MAX_FRAMES)]
    builtin: Short = ""  # The nearest built-in exception class.
    exhausts: Literal["memory", "threads", "disk"] | None = None  # It means that this ran out.


class Survey(Message):
    upload: Upload
    module: str
    names: dict[str, list[str]]


class Load(Message):
    upload: Upload
    main: str
    names: dict[str, list[str]]
    libraries: list[str]
    scope: Scope
    skip: set[Step]  # These stopped an earlier worker.
    harmless: set[Step]  # These ran quickly before, so they run even if they seem unneeded.


class Call(Message):
    serial: int
    function: str
    args: list[bytes]
    kwargs: dict[str, bytes]
    watch_arguments: bool


class Ready(Message):
    pid: int
    layers: list[str]
    fault: str = ""


class Broken(Struct, array_like=True):
    """A block that does not parse, and the function or class that it defines."""

    place: Place
    error: str
    name: str


class Surveyed(Message):
    main: str
    rivals: list[str]  # Other files with as many of the functions, written differently.
    is_tie: bool
    written: list[str]  # The functions that are more than stubs.
    spelled: dict[str, str]  # The name that each function goes by.
    broken: list[Broken]
    imports: list[tuple[str, Place]]
    header: str
    definitions: list[tuple[str, Place, bool]]  # Every def, and whether it is at the top level.
    guarded: list[str]  # The names that are set under the main guard.


class Starting(Message):
    step: Step
    line: int


class Stumbled(Message):
    """A top-level statement raised, and loading went on."""

    error: Error


class Loaded(Message):
    pass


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


Request = Survey | Load | Call
Reply = Ready | Surveyed | Starting | Stumbled | Loaded | Returned | Raised | Unsendable | Missing

_ENCODER = msgpack.Encoder()


def framed(message: Message) -> bytearray:
    frame = bytearray(4)
    _ENCODER.encode_into(message, frame, 4)
    frame[:4] = (len(frame) - 4).to_bytes(4, "big")
    return frame
