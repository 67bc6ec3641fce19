"""The messages with which a worker outlines an upload and loads it."""

from typing import Literal

from msgspec import Struct

from autograder.common.settings import Settings
from autograder.intake.upload import Upload
from autograder.worker.messages import Error, Message, Place, Short

Step = tuple[Short, int]  # A file, and the position of a top-level statement in it.
Scope = Literal["everything", "needed", "definitions"]


class Survey(Message):
    upload: Upload
    settings: Settings


class Load(Message):
    upload: Upload
    settings: Settings
    files: dict[str, str]
    spelled: dict[str, str]
    scope: Scope
    skip: set[Step]  # These stopped an earlier worker.


class Broken(Struct, array_like=True):
    """A block that does not parse, and the function or class that it defines."""

    place: Place
    error: str
    name: str


class Surveyed(Message):
    main: str
    files: dict[str, str]  # The file that is graded as each module of assignment.toml.
    rivals: list[str]  # Other files with as many of the parts, written differently.
    is_tie: bool
    written: list[str]  # The parts that are more than stubs.
    spelled: dict[str, str]  # The name that each part goes by.
    broken: list[Broken]
    imports: list[tuple[str, Place]]
    header: str
    definitions: list[tuple[str, Place, bool]]  # With whether each is at the top level.
    guarded: list[str]  # The names that are set under the main guard.


class Starting(Message):
    step: Step
    line: int


class Stumbled(Message):
    """A top-level statement raised, and loading went on."""

    error: Error


class Loaded(Message):
    pass


LoadRequest = Survey | Load
LoadReply = Surveyed | Starting | Stumbled | Loaded
