"""Who handed in what."""

from msgspec import Struct, field


class Person(Struct, frozen=True):
    id: str
    name: str = ""
    email: str = ""


class Submission(Struct):
    people: list[Person]
    items: dict[str, str] = field(default_factory=dict)  # Each with the student's name for it.
    note: str = ""
    is_attributed: bool = True
    earlier_score: float | None = None  # On Gradescope.


class Roster(Struct):
    layout: str
    submissions: list[Submission]
