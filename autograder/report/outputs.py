"""Printing a Report, and writing the files that the command line asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.common.files import write_atomically
from autograder.report.blocks import Text
from autograder.report.layout import Layout
from autograder.report.model import Report
from autograder.report.terminal import print_report


@dataclass
class Outputs:
    json: Path | None = None
    html: Path | None = None
    show_hidden: bool = False
    show_all: bool = False
    only: str = ""  # The one function to report on, as it was typed.

    def deliver(self, report: Report, footer: Sequence[Text] = (), clear: bool = False) -> int:
        """Returns the exit status. The files come first, in case the terminal is a closed pipe."""
        if self.json:
            from autograder.report.gradescope import results_json

            write_atomically(self.json, results_json(report))
        if self.html:
            from autograder.report.html import page

            write_atomically(self.html, page(report, self.show_hidden).encode())
        print_report(Layout(report, self.show_hidden), self.show_all, footer, clear)
        if report.has_fault:
            return 2
        return 1 if report.refusal or report.earned < report.max_score else 0
