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
from autograder.classroom.outcome import Outcome, outcome_of
from autograder.errors import GraderFault, UploadError
from autograder.grading.grader import Grader, with_grader
from autograder.grading.key import read_key
from autograder.grading.results import ungraded
from autograder.intake.read import read_files
from autograder.intake.upload import Upload
from autograder.report import gradescope, html
from autograder.report.model import Report
from autograder.sandbox import system
from autograder.sandbox.connection import Connection
from autograder.sandbox.launch import launching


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
class Marked:
    digest: str
    outcome: Outcome
    pages: tuple[bytes, bytes]


def marked(report: Report, digest: str, show_hidden: bool) -> Marked:
    pages = html.page(report, show_hidden).encode(), gradescope.results_json(report)
    return Marked(digest, outcome_of(report), pages)


def main(pipe: Pipe) -> None:
    """Takes Orders and answers with the confinement in force, then answers each Task."""
    system.tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its markers, each just once.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        orders: Orders = pipe.recv()
        key = read_key(orders.key)
        try:
            with launching() as launcher:
                launcher.prepare(key.settings, orders.private)
                with_grader(key, launcher, lambda grader: _serve(grader, orders, pipe))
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
        pipe.send(_mark(grader, export, orders, task))


def _mark(grader: Grader, export: Export, orders: Orders, task: Task) -> Marked | None:
    """None if the feedback that is there already is for this very work."""
    files = (file for item, name in task.items.items() for file in export.files(item, name))
    upload: Upload | str
    try:
        upload = read_files(files, grader.settings)
    except UploadError as refusal:
        upload = str(refusal)
    except OSError as error:
        return marked(ungraded(grader.key, str(error), is_fault=True), "", orders.show_hidden)
    digest = hashlib.sha256(msgspec.msgpack.encode((orders.conditions, upload))).hexdigest()
    if digest == task.finished_digest:
        return None
    if isinstance(upload, str):
        return marked(ungraded(grader.key, upload), digest, orders.show_hidden)
    return marked(grader.grade(lambda: upload), digest, orders.show_hidden)
