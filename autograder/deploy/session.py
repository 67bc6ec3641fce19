"""Grading one person's work while they wait: once, or again on each save."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder.common.errors import UploadError, UsageError
from autograder.common.settings import Settings
from autograder.common.text import clip, listing
from autograder.deploy.saves import Saves, Snapshot
from autograder.grader import Grader
from autograder.intake.upload import Upload
from autograder.report.blocks import Text
from autograder.report.layout import changes
from autograder.report.model import Report
from autograder.report.outputs import Outputs

# Called as grading starts, so that it can work meanwhile. What it returns adds to the Report.
Annotator = Callable[[Upload], Callable[[Report], None]]


def function_named(name: str, settings: Settings) -> str:
    """The graded function that goes by this name, or "" (all of them) for no name."""
    for function, names in settings.names().items():
        if name in names:
            return function
    if not name:
        return ""
    import difflib

    near = difflib.get_close_matches(name, settings.functions, n=1)
    guess = f" Did you mean {near[0]}?" if near else ""
    choices = listing(settings.functions, "or")
    raise UsageError(f"Nothing named {clip(name, 80)!r} is graded.{guess} Choose {choices}.")


def report_on(grader: Grader, work: Snapshot, only: str, annotator: Annotator | None) -> Report:
    def read() -> Upload:
        if isinstance(work, str):
            raise UploadError(work)
        return work

    annotate = annotator(work) if annotator and isinstance(work, Upload) else None
    report = grader.grade(read, only=only)
    if annotate:
        annotate(report)
    if only:
        report.restrict_to(only)
    return report


@dataclass
class Session:
    place: Path
    read: Callable[[], Upload]
    outputs: Outputs
    annotator: Annotator | None = None

    def run(self, grader: Grader, watch: bool) -> int:
        only = function_named(self.outputs.only, grader.settings)
        if not watch:
            return self.outputs.deliver(report_on(grader, self._snapshot(), only, self.annotator))
        saves = Saves(self.place, self._snapshot)
        reported, previous = None, None
        while True:
            work = saves.next_after(reported)
            report = report_on(grader, work, only, self.annotator)
            if saves.current() != work:  # It was still being saved, or has been saved again.
                continue
            footer = changes(previous, report, self.outputs.show_hidden)
            footer.append(
                Text(f"Watching for changes ({time.strftime('%H:%M:%S')}). Ctrl-C stops.")
            )
            self.outputs.deliver(report, footer, clear=True)
            reported, previous = work, report

    def _snapshot(self) -> Snapshot:
        try:
            return self.read()
        except UploadError as refusal:
            return str(refusal)
