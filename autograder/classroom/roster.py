"""Who handed in what, and when."""

from datetime import datetime

from msgspec import Struct, field

from autograder.deploy.rules import EarlierAttempt

GRADESCOPE, CANVAS, MOODLE = "Gradescope", "Canvas", "Moodle"
BLACKBOARD, BRIGHTSPACE, PLAIN = "Blackboard", "Brightspace", "plain"

# A file or folder at the top of the export: its name there, and the name that its student gave it.
Item = tuple[str, str]


class Person(Struct, frozen=True):
    id: str
    name: str = ""
    email: str = ""
    other_ids: tuple[str, ...] = ()  # This and the next two come from the gradebook.
    gradebook_row: int | None = None
    extension: datetime | None = None

    @property
    def label(self) -> str:
        return self.name or self.id

    @property
    def name_and_id(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


class Submission(Struct):
    people: list[Person]
    items: list[Item] = field(default_factory=list)  # A later file replaces one of its name.
    earlier_items: list[Item] = field(default_factory=list)  # Brightspace's older uploads.
    notes: list[str] = field(default_factory=list)  # For the instructor.
    is_attributed: bool = True  # False if the id is not one that the LMS knows.
    absence: str = ""  # "missing" or "unclear", for someone who is only in the gradebook.
    team: Person | None = None  # A Moodle group, whose members all get one page in feedback.zip.
    canvas_group: str = ""  # The name on Canvas's files, if it is not the student's own.
    time: datetime | None = None
    is_flagged_late: bool = False
    attempts: int = 1
    return_as: str = ""  # The path of its page in feedback.zip.
    gradescope_score: float | None = None
    gradescope_checks: float | None = None  # That score before the course rules.
    history: list[EarlierAttempt] = field(default_factory=list)


class Roster(Struct):
    layout: str
    submissions: list[Submission]
    title: str = ""  # The assignment's title in the LMS, if the export gives it.
