"""The class's grades as CSV files."""

import csv
import io
from collections.abc import Iterable

from autograder.classroom.class_result import ClassResult
from autograder.classroom.roster import GRADESCOPE
from autograder.classroom.student_result import Row
from autograder.common.settings import FILE
from autograder.common.text import printable

Cell = str | float | None


def grades_csv(run: ClassResult) -> bytes:
    settings = run.key.settings
    parts = [*settings.functions, *[FILE] * bool(settings.file_points())]
    with_gradescope = run.roster.layout == GRADESCOPE
    header = ["id", "name", "email", "score", "max_score", *parts]
    header += ["status", "reason", "mistakes", "file_graded", "feedback"]
    header += [*["gradescope_score"] * with_gradescope, "late", "submitted", "adjustments"]

    def cells(row: Row) -> list[Cell]:
        person, outcome, time = row.person, row.outcome, row.submission.time
        return [
            *(person.id, person.name, person.email, outcome.score, run.max_score),
            *map(outcome.by_function.get, parts),
            *(outcome.status, row.reason, " ".join(outcome.mistakes), outcome.file, row.page),
            *[run.on_gradescope(row)] * with_gradescope,
            *("yes" * row.terms.is_late, time.isoformat(" ", "seconds") if time else None),
            " ".join(row.adjustments),
        ]

    # Without the byte order mark, Excel garbles accents.
    return _csv(header, map(cells, run.rows)).encode("utf-8-sig")


def canvas_csv(run: ClassResult) -> bytes:
    """It has no Points Possible row, which would change the assignment in Canvas."""
    title = run.column.heading if run.column else run.key.settings.title
    lines = [
        (row.person.name, row.person.id, "", run.for_the_lms(row.outcome.score))
        for row in run.rows
        if row.submission.is_attributed and row.outcome.score is not None
        if not run.gradebook or row.person.gradebook_row in run.gradebook_scores
    ]
    return _csv(["Student", "ID", "Section", title], lines).encode()


def _csv(header: list[str], rows: Iterable[Iterable[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in (header, *rows))
    return text.getvalue()


def _cell(value: Cell) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{value:.10g}"
    text = printable(value).replace("\n", " ")
    # The apostrophe keeps a spreadsheet from running the text as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
