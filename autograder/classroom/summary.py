"""What a run says about itself, in the terminal and in the report."""

from collections import Counter
from collections.abc import Iterator

from autograder.classroom.class_result import ClassResult
from autograder.classroom.enrolment import MISSING, UNCLEAR
from autograder.classroom.roster import BRIGHTSPACE, CANVAS, GRADESCOPE, MOODLE
from autograder.classroom.student_result import FAULT, GRADED, NOT_GRADED, Row
from autograder.classroom.times import shown
from autograder.common.settings import Rules
from autograder.common.text import counted, listing

MAX_PROBLEMS_PRINTED = 20
_STATUSES = {
    NOT_GRADED: "could not be graded",
    FAULT: "met a fault of the grader's",
    MISSING: "handed in nothing",
    UNCLEAR: "could not be matched to their work",
}


def ungraded_counts(rows: list[Row]) -> str:
    counts = Counter(row.outcome.status for row in rows)
    parts = [f"{counts[status]} {words}" for status, words in _STATUSES.items() if counts[status]]
    return f"Of the others, {listing(parts)}." if parts else ""


def score_text(score: float | None) -> str:
    return "no score" if score is None else f"{score:g}"


def about_rules(run: ClassResult) -> str:
    set_here, applied = _rule_names(run.key.settings.rules), _rule_names(run.course.rules)
    due = f"Due {shown(run.course.due)}. " if run.course.due else ""
    if not set_here:
        return f"{due}Course rules applied: none, as the assignment sets none."
    if not any(row.submission.time for row in run.rows):
        applied = []
    return f"{due}Course rules applied: {listing(applied or ['none'])}."


def _rule_names(rules: Rules) -> list[str]:
    named = {
        "the early bonus": rules.early_bonus,
        "the late penalty": rules.late_penalty,
        "the limit on attempts": rules.max_attempts,
    }
    return [name for name, rule in named.items() if rule]


def warnings(run: ClassResult) -> list[str]:
    """What the instructor should know before the scores go to the LMS."""
    return [*_on_rules(run), *_on_the_gradebook(run), *_on_feedback(run)]


def _names(rows: list[Row]) -> str:
    return listing(row.person.name_and_id for row in rows)


def _on_rules(run: ClassResult) -> Iterator[str]:
    rules, layout = run.key.settings.rules, run.roster.layout
    if not run.course.due:
        if names := _rule_names(rules):
            yield f"Not applied: {listing(names)}. Course rules need --due."
        return
    handed_in = [row for row in run.rows if not row.submission.absence]
    timeless = [row for row in handed_in if not row.submission.time]
    by_rule = [row for row in timeless if row.terms.score is None]
    if rules.late_penalty and (flagged := [row for row in by_rule if row.terms.is_late]):
        yield (
            f"The late penalty could not reach {_names(flagged)}: {layout} flags their work as "
            "late, but gives no time. Set their scores in adjustments.csv, unless the LMS applies "
            "a late policy of its own."
        )
    unknown = [row for row in by_rule if not row.terms.is_late]
    has_flags = layout == CANVAS
    if unknown and (rules.early_bonus or not has_flags):
        what = "The early bonus" if has_flags else "The due date and its rules"
        who = "anyone" if len(timeless) == len(handed_in) else _names(unknown)
        where = " Moodle has times in its worksheet: see --gradebook." * (layout == MOODLE)
        yield f"{what} could not reach {who}: no time of handing in could be read.{where}"
    if rules.max_attempts and layout != GRADESCOPE:
        over = [row for row in handed_in if row.submission.attempts > rules.max_attempts]
        yield "Not applied: the limit on attempts, since the export has no earlier scores." + (
            f" Over the limit: {_names(over)}." if over else ""
        )
    if layout == GRADESCOPE and rules.late_penalty and any(row.terms.is_late for row in run.rows):
        yield "Gradescope's export has no extensions. Put any that you gave in adjustments.csv."


def _on_the_gradebook(run: ClassResult) -> Iterator[str]:
    if not run.column:
        if run.roster.layout == MOODLE:
            yield (
                "Each id is Moodle's number for a participant or, in team work, for a group. "
                "Add --gradebook with the grading worksheet to tell them apart."
            )
        return
    if run.column.factor != 1:
        yield (
            f"The gradebook's scores are scaled to its {run.column.points:g} points. grades.csv, "
            f"adjustments.csv and the students' pages are out of {run.max_score:g}."
        )
    scored = [row for row in run.rows if row.outcome.score is not None]
    if excused := list(filter(run.is_excused, scored)):
        yield f"Left excused in the gradebook: {_names(excused)}."
    if replaced := [row for row in scored if _replaces_a_score(run, row)]:
        yield f"The gradebook already had another score for {_names(replaced)}, which is replaced."


def _replaces_a_score(run: ClassResult, row: Row) -> bool:
    try:
        before = float(run.gradebook_cells.get(row.person.gradebook_row, "").replace(",", "."))
    except ValueError:
        return False
    return (
        abs(before - run.for_the_lms(row.outcome.score or 0)) > 0.005
    )  # An LMS shows two decimals.


def _on_feedback(run: ClassResult) -> Iterator[str]:
    if run.roster.layout not in (CANVAS, MOODLE, BRIGHTSPACE):
        return
    if not any(row.submission.return_as for row in run.rows):
        yield f"There is no feedback.zip: {run.roster.layout} takes none for this kind of download."
        return
    own_pages = [
        row
        for row in run.rows
        if row.page and (row.submission.is_attributed or row.submission.return_as)
        if not row.submission.return_as
        or row.outcome.score is None
        or (row.submission.team not in (None, row.person) and row.person in run.course.decisions)
    ]
    if own_pages:
        yield f"feedback.zip lacks the own page of {_names(own_pages)}. It is in feedback/."


def about_students(run: ClassResult, kept: int) -> Iterator[str]:
    rows = run.rows
    graded = sum(row.outcome.status == GRADED for row in rows)
    yield f"Graded {graded} of {counted(len(rows), 'student')}. {ungraded_counts(rows)}".strip()
    if kept:
        yield f"Unchanged, so not graded again: {counted(kept, 'submission')}."
    if late := sum(row.terms.is_late for row in rows):
        yield f"Late: {late}."
    if run.course.decisions:
        yield f"Adjusted: {counted(len(run.course.decisions), 'student')}."
    if run.roster.layout == GRADESCOPE:
        yield f"{counted(len(run.gradescope_changes), 'score')} would change on Gradescope."
    if run.earlier_scores:
        yield f"{counted(len(run.changes), 'score')} changed since the last run."
    for change in run.changes:
        before, after = score_text(change.before), score_text(change.row.outcome.score)
        yield f"  {change.row.person.name_and_id}: {before} -> {after}"
    problems = [f"  {row.person.name_and_id}: {row.reason}" for row in rows if row.reason]
    if problems:
        yield f"Needing a look: {len(problems)}."
        yield from (" ".join(line.splitlines()) for line in problems[:MAX_PROBLEMS_PRINTED])
    if len(problems) > MAX_PROBLEMS_PRINTED:
        yield "  The rest are in report.html and grades.csv."
