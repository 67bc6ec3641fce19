"""Grading one person's work at a command line: once, or again on each save."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.common.errors import UploadError, UsageError
from autograder.grader import Grader
from autograder.intake.upload import Upload
from autograder.report.layout import changes
from autograder.report.model import Report
from autograder.report.outputs import Outputs
from autograder.report.terminal import new_console, print_block


@dataclass
class Session:
    place: Path
    read: Callable[[], Upload]
    outputs: Outputs
    notes_on: Callable[[Upload, Report], list[str]] = lambda upload, report: []

    def run(self, grader: Grader, watch: bool) -> int:
        return self._watch(grader) if watch else self._once(grader)

    def _once(self, grader: Grader) -> int:
        return self.outputs.deliver(self._grade(grader, self._snapshot()))

    def _snapshot(self) -> Upload | str:
        try:
            return self.read()
        except UploadError as refusal:
            return str(refusal)

    def _grade(self, grader: Grader, snapshot: Upload | str) -> Report:
        def read() -> Upload:
            if isinstance(snapshot, str):
                raise UploadError(snapshot)
            return snapshot

        report = grader.grade(read)
        if isinstance(snapshot, Upload):
            report.notes += self.notes_on(snapshot, report)
        return report

    def _watch(self, grader: Grader) -> int:
        console, previous = new_console(), None
        for snapshot in self._saves():
            report = self._grade(grader, snapshot)
            console.clear()
            self.outputs.deliver(report)
            console.print()
            for block in changes(previous, report, self.outputs.show_hidden):
                print_block(console, block, 0)
            console.print(f"Watching for changes ({time.strftime('%H:%M:%S')}). Ctrl-C stops.")
            previous = report
        return 0

    def _saves(self) -> Iterator[Upload | str]:
        """The work as it is now, and then each time that its content differs."""
        from watchfiles import watch

        # The folder is watched, not the file, which an editor may replace by renaming another.
        folder = self.place if self.place.is_dir() else self.place.absolute().parent
        events = watch(
            folder,
            step=15,
            debounce=200,
            rust_timeout=300,  # Catches what events miss: subfolders, network drives, WSL.
            yield_on_timeout=True,
            recursive=False,
            ignore_permission_denied=True,
        )
        last = None
        while True:
            try:
                if (snapshot := self._snapshot()) != last:
                    last = snapshot
                    yield snapshot
            except (UsageError, FileNotFoundError):  # Caught in the middle of such a rename.
                pass
            next(events)
