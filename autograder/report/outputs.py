"""Delivering a Report to whoever asked at a command line."""

from dataclasses import dataclass
from pathlib import Path

from autograder.common.files import write_atomically
from autograder.report import gradescope, html
from autograder.report.model import Report
from autograder.report.terminal import new_console, print_report


@dataclass
class Outputs:
    json: Path | None = None
    html: Path | None = None
    show_hidden: bool = False

    def deliver(self, report: Report) -> int:
        """Returns the exit status. The files come first, in case the terminal is a closed pipe."""
        if self.json:
            write_atomically(self.json, gradescope.results_json(report))
        if self.html:
            write_atomically(self.html, html.page(report, self.show_hidden).encode())
        print_report(new_console(), report, self.show_hidden)
        if report.has_fault:
            return 2
        return 1 if report.refusal or report.earned < report.max_score else 0
