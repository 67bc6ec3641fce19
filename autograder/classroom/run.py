"""Grading everyone on a roster, less those whose feedback is already up to date."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.classroom.folder import FEEDBACK, OutputFolder, feedback_files
from autograder.classroom.grading_process import Task, as_graded
from autograder.classroom.pool import Pool
from autograder.classroom.roster import Person, Submission
from autograder.classroom.student_result import Row
from autograder.common.errors import GraderFault, UsageError
from autograder.feedback.results import ungraded
from autograder.grading.key import Key


def grade_everyone(
    key: Key, submissions: list[Submission], pool: Pool, folder: OutputFolder, jobs: int
) -> tuple[list[Row], int]:
    """A row for each person, and how many submissions needed no grading."""
    names = _feedback_names(submissions)
    folder.claim(file for group in names for name in group for file in feedback_files(name))

    def tasks() -> Iterator[Task]:
        for submission, group in zip(submissions, names, strict=True):
            digests = {done[0] if (done := folder.finished(name)) else "" for name in group}
            yield Task(submission.items, digests.pop() if len(digests) == 1 else "")

    rows, kept = [], 0
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with (
        Progress(*columns, console=Console(stderr=True), transient=True) as progress,
        closing(pool.run(tasks(), min(jobs, len(submissions)))) as answers,
    ):
        bar = progress.add_task("Grading", total=len(submissions))
        for position, answer in answers:
            if isinstance(answer, GraderFault):
                answer = as_graded(ungraded(key, str(answer), is_fault=True), "", show_hidden=False)
            kept += answer is None
            submission = submissions[position]
            for person, name in zip(submission.people, names[position], strict=True):
                if answer:
                    folder.finish(name, answer.digest, answer.outcome, answer.pages)
                    rows.append(Row(person, submission, name, answer.outcome))
                elif done := folder.finished(name):
                    rows.append(Row(person, submission, name, done[1]))
                else:
                    raise UsageError(f"{name} was removed during the run. Run it again.")
            progress.advance(bar)
    return sorted(rows, key=lambda row: (row.label.casefold(), row.feedback)), kept


def _feedback_names(submissions: list[Submission]) -> list[list[str]]:
    """A file name for each person, which is safe and distinct on every system."""

    def plain(person: Person) -> str:
        return re.sub(r"[^\w@+-]+", "_", person.id)[:50]

    uses = Counter(plain(person).casefold() for each in submissions for person in each.people)

    def name(person: Person, submission: Submission) -> str:
        if uses[plain(person).casefold()] == 1:
            return f"{FEEDBACK}/{plain(person)}"
        return (
            f"{FEEDBACK}/{plain(person)}.{zlib.crc32(ascii((person, submission.items)).encode()):x}"
        )

    return [[name(person, each) for person in each.people] for each in submissions]
