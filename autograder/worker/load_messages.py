"""The messages with which a worker outlines an upload and loads it."""

from typing import Literal

from msgspec import Struct

from autograder.common.settings import Settings
from autograder.intake.upload import Upload
from autograder.worker.messages import Error, Message, Place, Short

MAX_TIED_VERSIONS = 5  # More than this are not each graded.

Step = tuple[Short, int]  # A file, and the position of a top-level statement in it.
# Which top-level statements to run. It narrows as workers run out of time: from all of them, to
# the definitions and what the graded parts depend on, to the definitions alone.
Scope = Literal["everything", "needed", "definitions"]


class Survey(Message):
    upload: Upload
    settings: Settings


class Load(Message):
    upload: Upload
    settings: Settings
    files: dict[str, str]  # These two are as in Surveyed.
    spelled: dict[str, str]
    scope: Scope
    skip: set[Step]  # These stopped an earlier worker.


class Lint(Message):
    upload: Upload  # Its candidates are the files to check.
    parts: dict[str, list[str]]  # The accepted names of each graded part.
    dictated: dict[str, list[str]]  # See signatures.py.


class Linted(Message):
    score: float  # Out of 10.
    count: int  # Of all the messages.
    first_messages: list[tuple[Place, str]]


class Broken(Struct, array_like=True):
    """A block that does not parse, and the function or class that it defines."""

    place: Place
    error: str
    name: str


class Redefinition(Struct, array_like=True):
    """A name that a part uses, and that is given a new meaning further down."""

    name: str
    first: Place | None  # None for a builtin.
    last: Place


class Conditional(Struct, array_like=True):
    """A name that is set in a top-level block which does not run, or may stop early."""

    name: str
    place: Place
    block: Literal["main guard", "try"]
    failing: Place | None = None  # The import in that `try` of a module that is not installed.


class Surveyed(Message):
    """An upload's outline."""

    main: str  # The first of `files`.
    files: dict[str, str]  # The file that is graded as each module of assignment.toml.
    used: list[str]  # Those, and the helper modules that they import.
    others: list[str]  # Unused files that have work on some of the parts too.
    tied: list[list[str]]  # Where no file stands out: each version, as the list of its copies.
    written: list[str]  # The parts that are more than stubs.
    spelled: dict[str, str]  # The name that each part goes by.
    broken: list[Broken]
    imports: list[tuple[str, Place]]  # Of third-party libraries.
    header: str  # The opening comments and strings.
    definitions: list[tuple[str, Place, bool]]  # With whether each is at the top level.
    ignored_stubs: list[tuple[str, Place]]  # Left below a written definition of the same name.
    conditionals: list[Conditional]
    redefinitions: dict[str, list[Redefinition]]  # By part.
    breaches: dict[str, tuple[str, Place]]  # By part: an entry of its `forbid`, and where.


class Starting(Message):
    """Sent before each top-level statement, so that the grader knows which one stops a worker."""

    step: Step
    line: int


class Stumbled(Message):
    """A top-level statement raised, and loading went on."""

    error: Error


class LeftOut(Message):
    """A top-level statement is not run, since the scope does not include it."""

    place: Place


class Loaded(Message):
    pass


LoadRequest = Survey | Load | Lint
LoadReply = Surveyed | Starting | Stumbled | LeftOut | Loaded | Linted
