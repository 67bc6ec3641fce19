"""One of the processes that share a class between them. Each has its own grader and workers."""

import _thread
import hashlib
import multiprocessing
import signal
import threading
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection as Pipe
from pathlib import Path

import msgspec
from msgspec.structs import replace

from autograder.classroom.excerpt import excerpt, functions_defined
from autograder.classroom.export import Export, open_export
from autograder.classroom.roster import Submission
from autograder.classroom.student_result import StudentResult, student_result
from autograder.classroom.terms import Terms
from autograder.common import system
from autograder.common.errors import GraderFault, UploadError
from autograder.common.settings import Settings
from autograder.deploy.startup import run_grader
from autograder.feedback.results import ungraded
from autograder.grader import Grader
from autograder.grading.key import read_key
from autograder.intake.read import read_files
from autograder.intake.upload import Upload
from autograder.report import gradescope, html
from autograder.report.model import Report


@dataclass
class Orders:
    key: bytes
    export: Path
    inside: tuple[str, ...]
    private: list[Path]
    show_hidden: bool
    conditions: str  # All that decides a grade, apart from the work itself.


@dataclass
class Task:
    submission: Submission
    terms: list[Terms]  # One for each page to draw.
    kept_digest: str = ""
    kept_report: bytes = b""


@dataclass
class Page:
    outcome: StudentResult
    html: bytes
    json: bytes


@dataclass
class Graded:
    pages: list[Page]
    was_kept: bool = False
    to_keep: tuple[str, bytes] | None = None  # The work's digest, and its Report.


def draw(report: Report, task: Task, show_hidden: bool) -> Graded:
    def page(terms: Terms) -> Page:
        own = terms.applied_to(report)
        outcome = student_result(own, task.submission.absence, terms.score is not None)
        return Page(outcome, html.page(own, show_hidden).encode(), gradescope.results_json(own))

    return Graded(list(map(page, task.terms)))


def main(pipe: Pipe) -> None:
    """Takes Orders and answers with the confinement in force, then answers each Task."""
    system.tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends each process just once.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        orders: Orders = pipe.recv()
        key = read_key(orders.key)
        try:
            run_grader(
                key.settings,
                lambda: key,
                lambda grader: _serve(grader, orders, pipe),
                orders.private,
            )
        except GraderFault as fault:
            pipe.send(fault)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _thread.interrupt_main(signal.SIGTERM)


def _serve(grader: Grader, orders: Orders, pipe: Pipe) -> None:
    export = open_export(orders.export, orders.inside)
    pipe.send(grader.launcher.layers())
    while task := pipe.recv():
        pipe.send(_grade(grader, export, orders, task))


def _grade(grader: Grader, export: Export, orders: Orders, task: Task) -> Graded:
    upload: Upload | str
    try:
        upload = _read(export, task.submission, grader.settings)
    except UploadError as refusal:
        upload = str(refusal)
    except OSError as error:
        return draw(ungraded(grader.key, str(error), is_fault=True), task, orders.show_hidden)
    digest = hashlib.sha256(msgspec.msgpack.encode((orders.conditions, upload))).hexdigest()
    was_kept = digest == task.kept_digest
    if was_kept:
        encoded = task.kept_report
    elif isinstance(upload, str):
        encoded = msgspec.msgpack.encode(ungraded(grader.key, upload))
    else:
        encoded = msgspec.msgpack.encode(grader.grade(lambda: upload))
    # Pages are always drawn from the stored form, so that a second run draws the same ones.
    try:
        report = msgspec.msgpack.decode(encoded, type=Report)
    except msgspec.DecodeError:
        if not was_kept:
            raise
        return _grade(grader, export, orders, Task(task.submission, task.terms))
    graded = draw(report, task, orders.show_hidden)
    graded.was_kept = was_kept
    if not (was_kept or report.has_fault):
        graded.to_keep = digest, encoded
    if isinstance(upload, Upload):
        for wrong in (each for page in graded.pages for each in page.outcome.unexplained):
            wrong.code = excerpt(upload, report.file, wrong.function, grader.settings)
    return graded


def _read(export: Export, submission: Submission, settings: Settings) -> Upload:
    earlier, latest = (
        {file.name: file for item, name in items for file in export.files(item, name)}
        for items in (submission.earlier_items, submission.items)
    )
    if earlier:
        # A whole answer under a new name replaces the old one too, which may still be imported.
        with suppress(UploadError):
            alone = read_files(latest.values(), settings)
            if functions_defined(alone, settings) == set(settings.functions):
                merged = read_files((earlier | latest).values(), settings)
                if newest := [file for file in merged.candidates if file in alone.candidates]:
                    return replace(merged, candidates=newest)
    return read_files((earlier | latest).values(), settings)
