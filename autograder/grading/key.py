"""The answer key: everything that grading needs, as data that any library version can read."""

import hashlib
from typing import Literal

import msgspec
from msgspec import Struct, field

from autograder.common.errors import GraderFault
from autograder.common.settings import Settings
from autograder.report.model import Visibility

FORMAT = 2
KEY_FILE = "answers.key"


class Question(Struct, frozen=True, array_like=True):
    """A call of the reference, of a @recorded function or of a reading's adapter.

    Its arguments, like its answer in Key.answers, are positions in Key.values.
    """

    name: str
    args: tuple[int, ...]
    kwargs: tuple[tuple[str, int], ...]
    after: int = 0  # A digest of what the case did to the reference before.


class Case(Struct, array_like=True):
    values: dict[str, int]  # Each input's position in Key.values.
    is_generated: bool = False  # Drawn by Hypothesis, and not a fixed example.
    # Set if the case makes exactly one plain call of the student's code, so that the call can be
    # sent before the case begins. Its first argument is the function that is called.
    only_call: Question | None = None


class Check(Struct):
    id: str
    title: str
    weight: float
    visibility: Visibility
    tags: list[str]
    number: str = ""
    function: str = ""
    hide_errors: str = ""
    leaderboard: tuple[str, str] | None = None  # The column and its order.
    skipped: str = ""
    cases: list[Case] = field(default_factory=list)

    @property
    def is_secret(self) -> bool:
        return self.visibility != "visible" or bool(self.hide_errors)


class Allowance(Struct):
    """What a student's calls may bring back, judged from what the reference's did."""

    room: int = 16 * 2**20  # For one value.
    requests: int = 20_000  # In one case: calls, and calls back.
    # The functions and methods, by name, whose results stay in the worker.
    kept: list[str] = field(default_factory=list)


class Symptom(Struct, frozen=True, array_like=True):
    """How one case went, in enough detail to recognise and too little to rebuild the value."""

    kind: Literal["passed", "wrong", "printed", "none", "raised", "stopped"]
    form: str = ""  # The exception's built-in class, or a digest of the wrong value's shape.
    # The wrong value's length as a vector, and two projections of it. Equal values agree on these.
    sketch: tuple[float, ...] = ()
    message: int = 0  # A digest of the exception's message.


Trace = dict[str, list[Symptom]]  # For each check, a symptom for each case.


class Mistake(Struct):
    name: str
    function: str
    hint: str
    variants: list[Trace]


class Key(Struct, kw_only=True):
    format: int = FORMAT
    settings: Settings
    suite: dict[str, str]  # The checks' source, without what only recording needs.
    checks: list[Check]
    values: list[bytes]
    answers: list[tuple[Question, int]]
    recipes: dict[int, str]  # Source for the values that are too long to write out.
    parameters: dict[str, list[str]]  # The reference's names for them, which feedback uses.
    provided: dict[str, bytes] = field(default_factory=dict)  # The template's data files.
    files: dict[str, bytes] = field(default_factory=dict)  # From tests/grading/data.
    allowance: Allowance = field(default_factory=Allowance)
    # For each module, the reference's names that checks use: "function", "class", "variable" or
    # "exception". A graded part that is not listed is a function.
    kinds: dict[str, dict[str, str]] = field(default_factory=dict)
    signatures: dict[str, list[str]] = field(default_factory=dict)  # See worker/signatures.py.
    mistakes: list[Mistake] = field(default_factory=list)
    left_out: dict[str, float] = field(default_factory=dict)  # The kit's hidden points.
    fingerprint: str = ""


class _Versioned(Struct):
    format: int


def key_bytes(key: Key) -> bytes:
    content = msgspec.msgpack.encode(msgspec.structs.replace(key, fingerprint=""))
    key.fingerprint = hashlib.sha256(content).hexdigest()[:16]
    return msgspec.msgpack.encode(key)


def read_key(content: bytes, name: str = KEY_FILE) -> Key:
    try:
        if msgspec.msgpack.decode(content, type=_Versioned).format > FORMAT:
            raise GraderFault(f"{name} was made by a newer release of the autograder.")
        return msgspec.msgpack.decode(content, type=Key)
    except msgspec.DecodeError as error:
        raise GraderFault(f"{name} is damaged: {error}") from error
