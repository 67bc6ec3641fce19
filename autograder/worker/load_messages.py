"""The messages with which a worker outlines an upload and loads it."""

from typing import Literal

from msgspec import Struct

from autograder.intake.upload import Upload
from autograder.worker.messages import Error, Message, Place, Short

Step = tuple[Short, int]  # A file, and the position of a top-level statement in it.
Scope = Literal["everything", "needed", "definitions"]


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


LoadRequest = Survey | Load
LoadReply = Surveyed | Starting | Stumbled | Loaded
