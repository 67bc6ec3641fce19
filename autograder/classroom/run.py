"""Grading everyone on a roster, and writing their pages. Unchanged work is not run again."""

import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.classroom.enrolment import MISSING, UNCLEAR
from autograder.classroom.folder import OutputFolder, page_file, results_file
from autograder.classroom.grading_process import Graded, Task, draw
from autograder.classroom.pool import Pool
from autograder.classroom.roster import Person, Submission
from autograder.classroom.student_result import Row, StudentResult, has_a_page
from autograder.classroom.terms import Course, Terms
from autograder.common.errors import GraderFault
from autograder.feedback.results import ungraded
from autograder.grading.key import Key

_NO_WORK = {
    MISSING: "The download has no work under your name.",
    UNCLEAR: "It is unclear which work in the download is yours.",
}
_DEVICES_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)[\d¹²³]", re.I)


@dataclass
class Work:
    """A submission, with the name and the terms of each page that it gets."""

    submission: Submission
    names: list[str]  # One for each person, and last the team's, if it has a page of its own.
    terms: list[Terms]

    @property
    def key(self) -> str:
        """Its place in the ledger, which a gradebook's names and teams do not change."""
        return hashlib.sha256(ascii(self.submission.items).encode()).hexdigest()

    def files(self) -> list[str]:
        if not has_a_page(self.submission, self.terms[0]):
            return []
        return [file(name) for name in self.names for file in (page_file, results_file)]


def plan(submissions: list[Submission], course: Course) -> list[Work]:
    def team_with_a_page(each: Submission) -> list[Person]:
        return [each.team] if each.team and each.people != [each.team] else []

    owners = [[*each.people, *team_with_a_page(each)] for each in submissions]
    return [
        Work(
            each,
            names,
            [course.terms_of(person, each) for person in each.people]
            + [course.team_terms(team, each) for team in team_with_a_page(each)],
        )
        for each, names in zip(submissions, _file_names(owners), strict=True)
    ]


def _file_names(owners: list[list[Person]]) -> list[list[str]]:
    """A name for each person, which is safe and distinct on every system."""

    def plain(person: Person) -> str:
        name = re.sub(r"[^\w@+-]+", "_", person.id)[:50]
        return f"{name}_" if _DEVICES_ON_WINDOWS.fullmatch(name) else name

    uses = Counter(plain(person).casefold() for people in owners for person in people)
    taken: Counter[str] = Counter()

    def distinct(person: Person) -> str:
        name = plain(person)
        if uses[name.casefold()] > 1:
            name += f".{zlib.crc32(ascii((person.id, person.name, person.email)).encode()):x}"
        taken[name.casefold()] += 1
        return name + (f".{taken[name.casefold()]}" if taken[name.casefold()] > 1 else "")

    return [list(map(distinct, people)) for people in owners]


def grade_everyone(
    key: Key, works: list[Work], pool: Pool, folder: OutputFolder, jobs: int
) -> tuple[list[Row], int]:
    """A row for each person, and how many submissions needed no grading."""
    rows: list[Row] = []

    def record(work: Work, graded: Graded) -> None:
        if graded.to_keep:
            folder.keep_report(work.key, *graded.to_keep)
        for name, page in zip(work.names, graded.pages, strict=True):
            folder.write(page_file(name), page.html)
            folder.write(results_file(name), page.json)
        add_rows(work, [page.outcome for page in graded.pages])

    def add_rows(work: Work, outcomes: list[StudentResult]) -> None:
        # The team's own page comes last, and has no row.
        for at, person in enumerate(work.submission.people):
            rows.append(Row(person, work.submission, work.terms[at], work.names[at], outcomes[at]))

    def without_running(work: Work, reason: str, is_fault: bool = False) -> Graded:
        task = Task(work.submission, work.terms)
        report = ungraded(key, reason, is_fault)
        report.has_no_work = bool(work.submission.absence)
        return draw(report, task, pool.orders.show_hidden)

    handed_in = [work for work in works if not work.submission.absence]
    kept = 0
    with closing(_answers(handed_in, pool, folder, jobs)) as answers:
        for work, answer in answers:
            if isinstance(answer, GraderFault):
                answer = without_running(work, str(answer), is_fault=True)
            kept += answer.was_kept
            record(work, answer)
    for work in works:
        if work.submission.absence and work.files():
            record(work, without_running(work, _NO_WORK[work.submission.absence]))
        elif work.submission.absence:
            add_rows(work, [StudentResult(work.submission.absence)])
    return sorted(rows, key=lambda row: (row.person.label.casefold(), row.name)), kept


def _answers(
    works: list[Work], pool: Pool, folder: OutputFolder, jobs: int
) -> Generator[tuple[Work, Graded | GraderFault], None, None]:
    tasks = (Task(work.submission, work.terms, *folder.kept_report(work.key)) for work in works)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with (
        Progress(*columns, console=Console(stderr=True), transient=True) as progress,
        closing(pool.run(tasks, min(jobs, len(works)))) as answers,
    ):
        bar = progress.add_task("Grading", total=len(works))
        for position, answer in answers:
            yield works[position], answer
            progress.advance(bar)
