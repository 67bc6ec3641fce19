"""The outcome of grading one submission. Every output is a rendering of a Report."""

from typing import Literal

from msgspec import Struct, field

from autograder.common.grouping import grouped

Visibility = Literal["visible", "hidden", "after_due_date", "after_published"]


class Images(Struct, tag=True):
    """Grids of pixels by their captions. The last is the returned one less the expected one."""

    panels: dict[str, list[list[float]]]

    def bounds(self) -> tuple[float, float]:
        """The ends of the one scale that every panel is drawn on. It includes zero."""
        pixels = [pixel for panel in self.panels.values() for row in panel for pixel in row]
        return min(0, *pixels), max(0, *pixels)

    def reach(self) -> float:
        """The largest absolute value of a pixel, which is drawn in the strongest shade."""
        return max(map(abs, self.bounds())) or 1


class Curve(Struct, tag=True):
    """Values against a threshold, where the answer is a position among them, counted from 1."""

    label: str
    values: list[float]
    threshold: float
    expected: int
    returned: float


class Points(Struct, tag=True):
    """Scatter plots by their captions, "expected" and "returned"."""

    panels: dict[str, list[list[float]]]


Figure = Images | Curve | Points


class Failure(Struct):
    kind: Literal["fault", "missing", "stopped", "raised", "wrong"]
    summary: str
    advice: str = ""
    call: str = ""
    expected: str = ""
    returned: str = ""
    trace: str = ""
    printed: str = ""
    reproduce: str = ""  # Code that the student can paste to see the failure.
    is_withheld: bool = False  # By @hide_errors.
    figure: Figure | None = None
    depends_on: str = ""  # Another graded function, whose fault makes this one fail.
    cause: str = ""  # Failures with the same cause are explained once.


class Hint(Struct):
    mistake: str
    text: str


class Diagnosis(Struct):
    """The kind and the place of a slip, as found from the student's code."""

    kind: str
    text: str
    line: int | None = None  # In the graded file.
    code: str = ""  # The student's own text of that line.
    place: str = ""  # The line as its author would look for it: in a notebook, by its cell.


class CheckReport(Struct, kw_only=True):
    id: str
    number: str
    title: str
    function: str
    score: float
    max_score: float
    visibility: Visibility = "visible"
    tags: list[str] = field(default_factory=list)
    failure: Failure | None = None
    hint: Hint | None = None
    diagnosis: Diagnosis | None = None
    printed: str = ""  # By the first of its cases that printed, whether or not it passed.
    skipped: str = ""
    leaderboard: tuple[str, str, float | str] | None = None  # The column, its order, the value.


class Adjustment(Struct):
    """A change to the score by a course rule or by the instructor."""

    reason: str
    points: float


class Report(Struct, kw_only=True):
    title: str
    student: str = ""  # Whose work this is, when a class is graded.
    results: list[CheckReport] = field(default_factory=list)
    file: str = ""
    hand_in: list[str] = field(default_factory=list)  # The files that the graded work consists of.
    only: str = ""  # The one function that was graded, if the others were left out.
    unwritten: list[str] = field(default_factory=list)  # Functions that are absent, or only stubs.
    refusal: str = ""  # Why the upload could not be graded.
    fault: str = ""  # Why the grader could not do its work.
    has_no_work: bool = False  # Then there is no score, unless the instructor sets one.
    notes: list[str] = field(default_factory=list)
    adjustments: list[Adjustment] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)  # The times of attempts that do not count.
    left_out: dict[str, float] = field(default_factory=dict)  # Hidden points that a kit lacks.
    # By function, a text that is equal for two submissions if they fail in the same way.
    behaviours: dict[str, str] = field(default_factory=dict)
    key: str = ""
    confinement: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    seconds: float = 0

    @property
    def earned(self) -> float:
        return total(self.results)[0]

    @property
    def max_score(self) -> float:
        return total(self.results)[1]

    @property
    def score(self) -> float:
        return max(0, round(self.earned + sum(each.points for each in self.adjustments), 6))

    @property
    def has_fault(self) -> bool:
        failures = [result.failure for result in self.results if result.failure]
        return bool(self.fault) or any(failure.kind == "fault" for failure in failures)

    def restrict_to(self, function: str) -> None:
        """Drop the results of every other function, as --only asks."""
        self.only = function
        self.results = [result for result in self.results if result.function == function]
        self.left_out = {name: each for name, each in self.left_out.items() if name == function}

    def by_function(self) -> dict[str, list[CheckReport]]:
        return grouped(self.results, lambda result: result.function)


def total(results: list[CheckReport]) -> tuple[float, float]:
    """The points earned, and the points possible."""
    earned = sum(result.score for result in results)
    return round(earned, 6), round(sum(result.max_score for result in results), 6)
