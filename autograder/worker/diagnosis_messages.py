"""The messages with which a worker edits a solution, and tells what it saw of the calls.

They are sent only after all scoring is done. The replies hold no sentences: only places, short
descriptions and the names of slips, which feedback/diagnosis/ puts into words.
"""

from typing import Annotated

from msgspec import Meta, Struct

from autograder.worker.messages import Answer, Place, Question

MAX_EDITS = 1500
MAX_NOTES = 6
MAX_WORD = 100

Word = Annotated[str, Meta(max_length=MAX_WORD)]
Count = Annotated[int, Meta(ge=0)]


class Apply(Question):
    """Run the definitions of a part, and of all that it uses, again with these edits."""

    part: str
    edits: list[int]
    steps: int  # The limit for each call. The worker adds to it for a large input.
    watches: bool  # Whether to note what the calls do, which slows them.


class Applied(Answer):
    is_valid: bool  # An edit may leave something that is not Python.


class Review(Question):
    """Tell what the latest watched calls did."""


class Suggest(Question):
    """List the edits that could change what the watched calls did."""

    other_parts: list[str]  # Their code is not to be edited.


class Slip(Struct, array_like=True, frozen=True):
    kind: Word
    place: Place
    name: Word = ""  # The student's own name that the slip is about.


def slip_at(place: Place, kind: str, name: str) -> Slip:
    return Slip(kind, place, name[:MAX_WORD])


class Suggestion(Struct, array_like=True, frozen=True):
    """An edit, which stays in the worker. `Apply` asks for it by its number."""

    number: Count
    rank: Count  # 0 for the likeliest slips.
    slip: Slip


class Suggested(Answer):
    edits: Annotated[list[Suggestion], Meta(max_length=MAX_EDITS)]
    facts: Annotated[list[Slip], Meta(max_length=MAX_NOTES)]
    calls: Annotated[list[Word], Meta(max_length=MAX_NOTES)]  # The other parts that ran.


class ErrorNotes(Struct, array_like=True):
    """About the solution's innermost line at an exception."""

    place: Place
    values: Annotated[list[tuple[Word, Word]], Meta(max_length=MAX_NOTES)]  # Name and description.
    is_at_fault: bool  # Whether the slip must be on this line, and not on an earlier one.
    unknown: Word = ""  # A name that does not exist...
    meant: Word = ""  # ...and a similar one that does.


class Reviewed(Answer):
    work: Count  # Functions called and lines run: a measure of time that is the same in every run.
    steps: Count  # The most steps that one call took.
    raised: ErrorNotes | None
    endless: Place | None  # The loop in which a call ran out of steps.
    ending: Slip | None  # Where and how the last function to return did so.


DiagnosisRequest = Apply | Review | Suggest
DiagnosisReply = Applied | Reviewed | Suggested
