"""A finished run, from which the sheets, the report and the closing lines are all made."""

from dataclasses import dataclass
from functools import cached_property

from autograder.classroom.gradebook import Column, Gradebook
from autograder.classroom.roster import Roster
from autograder.classroom.student_result import Row
from autograder.classroom.terms import Course
from autograder.grading.key import Key

_EXCUSED = "ex"  # Canvas's mark for an excused student.


@dataclass
class Change:
    """A student whose score was, or on Gradescope is, another one."""

    row: Row
    before: float | None

    @property
    def difference(self) -> float:
        return round((self.row.outcome.score or 0) - (self.before or 0), 4)


@dataclass
class ClassResult:
    key: Key
    max_score: float
    roster: Roster
    course: Course
    gradebook: Gradebook | None
    column: Column | None
    rows: list[Row]
    earlier_scores: dict[str, float | None]

    @cached_property
    def changes(self) -> list[Change]:
        """Since the last run into the same folder."""
        return [
            Change(row, self.earlier_scores[row.key])
            for row in self.rows
            if self.earlier_scores.get(row.key, row.outcome.score) != row.outcome.score
        ]

    @cached_property
    def gradescope_changes(self) -> list[Change]:
        scored = [row for row in self.rows if row.outcome.score is not None]
        changes = [Change(row, self.on_gradescope(row)) for row in scored]
        differing = [each for each in changes if each.before is not None and each.difference]
        return sorted(differing, key=lambda each: each.difference)

    def on_gradescope(self, row: Row) -> float | None:
        """Gradescope's score, less the course rules if this run did not apply them."""
        if self.course.rules != self.key.settings.rules:
            return row.submission.gradescope_checks
        return row.submission.gradescope_score

    @cached_property
    def gradebook_cells(self) -> dict[int | None, str]:
        """What the assignment's column held when it was downloaded, by row number."""
        if not (self.gradebook and self.column):
            return {}
        return {line.number: line.at(self.column.position) for line in self.gradebook.sheet.lines}

    def is_excused(self, row: Row) -> bool:
        cell = self.gradebook_cells.get(row.person.gradebook_row, "")
        return cell.casefold() == _EXCUSED and row.terms.score is None

    def is_private_from_group(self, row: Row) -> bool:
        """Whether the page has an adjustment of its own, and Canvas may show it to a group."""
        return bool(row.submission.canvas_group) and row.person in self.course.decisions

    def for_the_lms(self, score: float) -> float:
        factor = self.column.factor if self.column else 1
        return score if factor == 1 else round(score * factor, 2)

    @cached_property
    def gradebook_scores(self) -> dict[int, float]:
        """What to write into the column, by row number. Any other cell stays as it was."""
        return {
            row.person.gradebook_row: self.for_the_lms(row.outcome.score)
            for row in self.rows
            if row.person.gradebook_row and row.outcome.score is not None
            if not self.is_excused(row)
        }
