"""The class's grades as CSV files."""

import csv
import io
from collections.abc import Iterable

from autograder.classroom.student_result import Row
from autograder.common.settings import FILE, Settings
from autograder.common.text import printable

Cell = str | float | None


def grades_csv(rows: list[Row], settings: Settings, with_earlier: bool) -> bytes:
    parts = [*settings.functions, *[FILE] * bool(settings.file_points())]
    header = ["id", "name", "email", "score", "max_score", *parts]
    header += ["status", "reason", "mistakes", "file_graded", "feedback"]

    def cells(row: Row) -> list[Cell]:
        person, outcome = row.person, row.outcome
        return [
            *(person.id, person.name, person.email, outcome.score, outcome.max_score),
            *(None if outcome.score is None else outcome.by_function[part] for part in parts),
            *(outcome.status, row.reason, " ".join(outcome.mistakes), outcome.file),
            f"{row.feedback}.html",
            *[row.submission.earlier_score] * with_earlier,
        ]

    # Without the byte order mark, Excel garbles accents.
    return _csv(header + ["gradescope_score"] * with_earlier, map(cells, rows)).encode("utf-8-sig")


def canvas_csv(rows: list[Row], title: str) -> bytes:
    """It has no Points Possible row, which would change the assignment in Canvas."""
    known = [row for row in rows if row.submission.is_attributed and row.outcome.score is not None]
    lines = ([row.person.name, row.person.id, "", row.outcome.score] for row in known)
    return _csv(["Student", "ID", "Section", title], lines).encode()


def _csv(header: list[str], rows: Iterable[Iterable[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in (header, *rows))
    return text.getvalue()


def _cell(value: Cell) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{value:.10g}"
    text = printable(value).replace("\n", " ")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
