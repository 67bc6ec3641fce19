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

from autograder.classroom.export import Export, open_export
from autograder.classroom.student_result import StudentResult, student_result
from autograder.common import system
from autograder.common.errors import GraderFault, UploadError
from autograder.deploy.startup import run_grader
from autograder.feedback.results import ungraded
from autograder.grader import Grader
from autograder.grading.key import read_key
from autograder.intake.read import read_files
from autograder.intake.upload import Upload
from autograder.report import gradescope, html
from autograder.report.model import Report
from autograder.sandbox.connection import Connection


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
    items: dict[str, str]
    finished_digest: str


@dataclass
class Graded:
    digest: str
    outcome: StudentResult
    pages: tuple[bytes, bytes]


def as_graded(report: Report, digest: str, show_hidden: bool) -> Graded:
    pages = html.page(report, show_hidden).encode(), gradescope.results_json(report)
    return Graded(digest, student_result(report), pages)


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
    trial = Connection(grader.launcher.start([]), grader.settings.limits.memory_mb)
    trial.close()
    pipe.send(trial.layers)
    while task := pipe.recv():
        pipe.send(_grade(grader, export, orders, task))


def _grade(grader: Grader, export: Export, orders: Orders, task: Task) -> Graded | None:
    """None if the feedback that is there already is for this very work."""
    files = (file for item, name in task.items.items() for file in export.files(item, name))
    upload: Upload | str
    try:
        upload = read_files(files, grader.settings)
    except UploadError as refusal:
        upload = str(refusal)
    except OSError as error:
        return as_graded(ungraded(grader.key, str(error), is_fault=True), "", orders.show_hidden)
    digest = hashlib.sha256(msgspec.msgpack.encode((orders.conditions, upload))).hexdigest()
    if digest == task.finished_digest:
        return None
    if isinstance(upload, str):
        return as_graded(ungraded(grader.key, upload), digest, orders.show_hidden)
    return as_graded(grader.grade(lambda: upload), digest, orders.show_hidden)
