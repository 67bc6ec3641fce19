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
from autograder.report.layout import some_of

MAX_PROBLEMS_PRINTED = 20
_STATUSES = {
    NOT_GRADED: "could not be graded",
    FAULT: "met a fault of the grader's",
    MISSING: "had no work under their name",
    UNCLEAR: "could not be matched to their work",
}


def ungraded_counts(rows: list[Row]) -> str:
    counts = Counter(row.outcome.status for row in rows)
    parts = [f"{counts[status]} {words}" for status, words in _STATUSES.items() if counts[status]]
    return f"Of the others, {listing(parts)}." if parts else ""


def score_text(score: float | None) -> str:
    return "no score" if score is None else f"{score:g}"


def about_rules(run: ClassResult) -> str:
    due = f"Due {shown(run.course.due)}. " if run.course.due else ""
    if not _rule_names(run.key.settings.rules):
        return f"{due}Course rules applied: none, as the assignment sets none."
    applied = _rule_names(run.course.rules) if any(row.submission.time for row in run.rows) else []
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
    return [*_on_rules(run), *_on_groups(run), *_on_the_gradebook(run), *_on_feedback(run)]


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
    by_rule = [row for row in timeless if row.terms.score is None]  # Not set by the instructor.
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


def _on_groups(run: ClassResult) -> Iterator[str]:
    """Canvas files a group's work under one member, and its gradebook lists no groups."""
    if run.roster.layout == MOODLE and not run.gradebook:
        yield (
            "Each id is Moodle's number for a participant or, in team work, for a group. "
            "Add --gradebook with the grading worksheet to tell them apart."
        )
    if run.roster.layout != CANVAS:
        return
    if not run.gradebook and any(row.submission.is_attributed for row in run.rows):
        yield (
            "If this is group work, canvas.csv has only one member of each group, since Canvas's "
            "download names no others. Add --gradebook to list everyone who has no score."
        )
    named = [row for row in run.rows if row.submission.canvas_group]
    missing = [row for row in run.rows if row.outcome.status == MISSING]
    if not (named and missing):
        return
    if unscored := sum(row.outcome.score is None for row in missing):
        groups = some_of(sorted({row.submission.canvas_group for row in named}))
        yield (
            f"This looks like group work: files are named {groups}. Canvas puts a group's work "
            "under one member and its gradebook lists no groups, so the other members are among "
            f"the {counted(unscored, 'student')} marked missing. Their cells are left as they "
            "were: do not give them 0. Look up the groups in Canvas, give each member the group's "
            "score in adjustments.csv, and run this again."
        )


def _on_the_gradebook(run: ClassResult) -> Iterator[str]:
    if not run.column:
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
    # An LMS shows two decimals.
    return abs(before - run.for_the_lms(row.outcome.score or 0)) > 0.005


def _on_feedback(run: ClassResult) -> Iterator[str]:
    if run.roster.layout not in (CANVAS, MOODLE, BRIGHTSPACE):
        return
    if not any(row.submission.return_as for row in run.rows):
        yield f"There is no feedback.zip: {run.roster.layout} takes none for this kind of download."
        return
    if lacking := [row for row in run.rows if row.page and _is_left_out_of_the_zip(run, row)]:
        yield (
            f"feedback.zip lacks the own page of {_names(lacking)}. Send it yourself from "
            "feedback/."
        )


def _is_left_out_of_the_zip(run: ClassResult, row: Row) -> bool:
    work = row.submission
    if not work.return_as:
        return work.is_attributed
    # The zip has only a team's common page, which lacks a member's own adjustment.
    differs_from_team = work.team not in (None, row.person) and row.person in run.course.decisions
    return row.outcome.score is None or differs_from_team or run.is_private_from_group(row)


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
        yield f"Students who need a look: {len(problems)}."
        yield from (" ".join(line.splitlines()) for line in problems[:MAX_PROBLEMS_PRINTED])
    if len(problems) > MAX_PROBLEMS_PRINTED:
        yield "  The rest are in report.html and grades.csv."
