"""What is kept of each Report for the class's tables: small, so that memory stays flat."""

from dataclasses import dataclass

from msgspec import Struct, field

from autograder.classroom.folder import page_file
from autograder.classroom.roster import Person, Submission
from autograder.classroom.terms import Terms
from autograder.common.settings import FILE
from autograder.common.text import clip
from autograder.report.model import Diagnosis, Report, total

GRADED, NOT_GRADED, FAULT = "graded", "not graded", "grader fault"


class Unexplained(Struct):
    """A function that is wrong in a way that no known mistake covers."""

    function: str
    behaviour: str  # Equal for students whose function fails in the same way.
    check: str
    summary: str
    diagnosis: Diagnosis | None
    code: str = ""


class NoAnswer(Struct):
    """A function that gave no answer: it was stopped, raised an error or was not found."""

    function: str
    kind: str
    cause: str


class StudentResult(Struct):
    status: str
    score: float | None = None  # None if nothing was handed in, or the grader was at fault.
    by_function: dict[str, float] = field(default_factory=dict)
    problem: str = ""
    file: str = ""
    adjustments: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)
    unexplained: list[Unexplained] = field(default_factory=list)
    no_answers: list[NoAnswer] = field(default_factory=list)

    @property
    def stopped(self) -> list[NoAnswer]:
        """The functions that crashed or exceeded a limit."""
        return [each for each in self.no_answers if each.kind == "stopped"]


@dataclass
class Row:
    """One student, as grades.csv and the report list them."""

    person: Person
    submission: Submission
    terms: Terms
    name: str  # Of their files, without the folder or the suffix.
    outcome: StudentResult

    @property
    def key(self) -> str:
        """Identifies the row across runs. In Moodle, 7 may be both a group and a participant."""
        return f"{self.submission.team.id}/{self.name}" if self.submission.team else self.name

    @property
    def page(self) -> str:
        return page_file(self.name) if has_a_page(self.submission, self.terms) else ""

    @property
    def reason(self) -> str:
        """Why the instructor should look at this row."""
        stopped = [each.cause for each in self.outcome.stopped]
        reasons = [*self.submission.notes, self.outcome.problem, *dict.fromkeys(stopped)]
        return " ".join(filter(None, reasons))

    @property
    def adjustments(self) -> list[str]:
        return [*self.outcome.adjustments, *self.terms.lines]

    @property
    def remarks(self) -> list[str]:
        """All that explains the score, with just one line for the functions that are absent."""
        outcome = self.outcome
        absent = [each.cause for each in outcome.no_answers if each.kind == "missing"]
        if len(absent) > 1:
            absent = [f"{absent[0]} ({len(absent) - 1} more not run)"]
        causes = [each.cause for each in outcome.no_answers if each.kind != "missing"]
        lines = [*self.adjustments, outcome.problem, *self.submission.notes, *causes, *absent]
        if group := self.submission.canvas_group:
            lines.insert(0, f"Handed in as {group}.")
        return list(dict.fromkeys(filter(None, [*lines, ", ".join(outcome.mistakes)])))


def has_a_page(submission: Submission, terms: Terms) -> bool:
    """Someone who handed in nothing gets one only if there is something to tell them."""
    return not submission.absence or bool(terms.lines) or terms.score is not None


def student_result(report: Report, absence: str, is_overridden: bool) -> StudentResult:
    adjustments = [f"{each.reason.rstrip('.')} ({each.points:+g})." for each in report.adjustments]
    failed = [(result, result.failure) for result in report.results if result.failure]
    if absence or report.has_fault:
        faults = [
            failure.trace or failure.summary for _, failure in failed if failure.kind == "fault"
        ]
        return StudentResult(
            absence or FAULT,
            report.score if is_overridden else None,
            problem="" if absence else report.fault or faults[0],
            file=report.file,
            adjustments=adjustments if is_overridden else [],
        )
    hinted = {result.function for result, _ in failed if result.hint}
    unexplained: dict[str, Unexplained] = {}
    no_answers: dict[tuple[str, str], NoAnswer] = {}
    for result, failure in failed if not report.refusal else []:
        function, summary = result.function, clip(failure.summary, 200)
        if failure.kind != "wrong" and function != FILE:
            cause = summary if function in summary else f"{function}: {summary}"
            no_answers.setdefault((function, failure.kind), NoAnswer(function, failure.kind, cause))
        if failure.kind in ("wrong", "raised") and function not in {FILE, *hinted}:
            behaviour = report.behaviours.get(function, "")
            first = Unexplained(function, behaviour, result.number, summary, None)
            entry = unexplained.setdefault(function, first)
            entry.diagnosis = entry.diagnosis or result.diagnosis
    return StudentResult(
        status=NOT_GRADED if report.refusal else GRADED,
        score=report.score,
        by_function={name: total(results)[0] for name, results in report.by_function().items()},
        problem=report.refusal,
        file=report.file,
        adjustments=adjustments,
        failed=[result.id for result, _ in failed],
        mistakes=list(dict.fromkeys(result.hint.mistake for result, _ in failed if result.hint)),
        unexplained=list(unexplained.values()),
        no_answers=list(no_answers.values()),
    )
