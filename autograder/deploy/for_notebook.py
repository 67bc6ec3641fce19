"""The grader behind a notebook's check(): it answers each call, and ends with the kernel."""

import _thread
import json
import os
import queue
import signal
import sys
import threading
from pathlib import Path

import msgspec

from autograder.common.errors import UploadError, UsageError
from autograder.common.settings import FILE, Settings
from autograder.common.text import printable
from autograder.deploy.kernel_history import KernelState, cells_behind
from autograder.deploy.saves import Snapshot
from autograder.deploy.session import Annotator, function_named, report_on
from autograder.grader import Grader
from autograder.intake.read import add_neighbours, read_cells
from autograder.report import html
from autograder.report.layout import Layout
from autograder.report.model import Report
from autograder.report.terminal import notebook_text

NOTEBOOK = "your notebook"


class Request(KernelState):
    function: str
    folder: str


def serve(grader: Grader, annotator: Annotator) -> int:
    """Runs until the kernel closes its pipe, which arrives here as a KeyboardInterrupt."""
    requests = _requests()
    while True:
        # Not msgspec's JSON, since a cell may hold half of a surrogate pair.
        request = msgspec.convert(json.loads(requests.get()), Request, str_keys=True)
        try:
            report = _report(grader, request, annotator)
            answer = {"text/html": html.for_notebook(report)}
            answer["text/plain"] = notebook_text(Layout(report))
        except UsageError as error:
            answer = {"error": printable(str(error))}
        print("\n" + json.dumps(answer), flush=True)


def _requests() -> "queue.SimpleQueue[bytes]":
    """The lines of standard input. Its end stops the grader, even in the middle of a check."""
    # On Windows, loading a library waits for any read of standard input, so that is moved aside.
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        for line in pipe:
            lines.put(line)
        _thread.interrupt_main(signal.SIGTERM)  # SIGINT may have been set to be ignored.
        lines.put(b"")  # Wakes the main thread, which then sees the interruption.

    threading.Thread(target=read, daemon=True).start()
    return lines


def _report(grader: Grader, request: Request, annotator: Annotator) -> Report:
    settings = grader.settings
    only = function_named(request.function, settings)
    # The kernel knows nothing of the notebook's text cells, or of the order of its cells.
    need_the_file = {FILE} | {
        name for name, part in settings.functions.items() if part.script and not part.module
    }
    advice = "save the notebook and run: %run check.py"
    if only in need_the_file:
        raise UsageError(f"{only} is run as a whole program. To check it, {advice}")
    report = report_on(grader, _upload(request, settings), only, annotator)
    for result in report.results:
        if result.function in need_the_file and result.max_score:
            waiting = report.left_out.get(result.function, 0)
            report.left_out[result.function] = waiting + result.max_score
    report.results = [result for result in report.results if result.function not in need_the_file]
    report.file = ""
    report.notes.append(f"This grades the cells that you have run. Before handing in, {advice}")
    return report


def _upload(request: Request, settings: Settings) -> Snapshot:
    """The cells to grade with the files beside the notebook, or why those cannot be read."""
    graded = [name for names in settings.names().values() for name in names]
    upload = read_cells(NOTEBOOK, cells_behind(graded, request))
    try:
        add_neighbours(upload, Path(request.folder), settings)
    except UploadError as refusal:
        return str(refusal)
    return upload
