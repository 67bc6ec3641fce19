"""What is kept of each Report for the class's tables: small, so that memory stays flat."""

from dataclasses import dataclass

from msgspec import Struct

from autograder.classroom.roster import Person, Submission
from autograder.common.settings import FILE
from autograder.common.text import clip
from autograder.report.model import Report, total


class Unexplained(Struct, frozen=True):
    function: str
    behaviour: str
    check: str
    summary: str


class StudentResult(Struct):
    score: float | None  # None if the grader was at fault.
    max_score: float
    by_function: dict[str, float]
    problem: str
    file: str
    failed: list[str]
    mistakes: list[str]
    unexplained: list[Unexplained]

    @property
    def status(self) -> str:
        return "grader fault" if self.score is None else "not graded" if self.problem else "graded"


@dataclass
class Row:
    person: Person
    submission: Submission
    feedback: str  # The path in the output folder, without its suffix.
    outcome: StudentResult

    @property
    def label(self) -> str:
        return self.person.name or self.person.id

    @property
    def reason(self) -> str:
        return f"{self.submission.note} {self.outcome.problem}".strip()

    @property
    def change(self) -> float:
        earlier, now = self.submission.earlier_score, self.outcome.score
        return 0 if earlier is None or now is None else round(now - earlier, 4)


def student_result(report: Report) -> StudentResult:
    failed = [(result, result.failure) for result in report.results if result.failure]
    faults = [failure.trace for _, failure in failed if failure.kind == "fault"]
    hinted = {result.function for result, _ in failed if result.hint}
    unexplained = {
        result.function: Unexplained(
            result.function,
            report.behaviours[result.function],
            result.number,
            clip(failure.summary, 200),
        )
        for result, failure in reversed(failed)
        if failure.kind in ("wrong", "raised") and result.function not in {FILE, *hinted}
    }
    return StudentResult(
        score=None if report.has_fault else report.score,
        max_score=report.max_score,
        by_function={name: total(results)[0] for name, results in report.by_function().items()},
        problem=report.refusal or report.fault or "".join(faults[:1]),
        file=report.file,
        failed=[result.id for result, _ in failed],
        mistakes=list(dict.fromkeys(result.hint.mistake for result, _ in failed if result.hint)),
        unexplained=list(unexplained.values()),
    )
