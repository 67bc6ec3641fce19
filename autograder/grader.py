"""The one path of a submission: from its upload to scores, to feedback, to a Report."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from msgspec.structs import replace

from autograder.common.errors import UploadError
from autograder.feedback.explain import Explainer
from autograder.feedback.file_checks import file_failures, file_notes
from autograder.feedback.known_mistakes import BestReading
from autograder.feedback.results import new_report, result_of, ungraded
from autograder.grading.answers import Answers
from autograder.grading.key import Key
from autograder.grading.scorer import LOADING_SHARE, Scorer
from autograder.grading.suite import Suite, with_suite_of
from autograder.intake.upload import Upload
from autograder.report.model import CheckReport, Report
from autograder.sandbox.launch import Launcher
from autograder.sandbox.program import Program

T = TypeVar("T")


def with_grader(key: Key, launcher: Launcher, job: Callable[["Grader"], T]) -> T:
    """Collect the key's checks once, for a job that may then grade any number of submissions."""
    return with_suite_of(
        key, launcher.private_folder(), lambda suite: job(Grader(key, suite, launcher))
    )


class Grader:
    def __init__(self, key: Key, suite: Suite, launcher: Launcher) -> None:
        self.key, self.suite, self.launcher = key, suite, launcher
        self.settings = key.settings
        self.answers = Answers.of(key)

    def grade(
        self, read: Callable[[], Upload], any_reading: bool = False, only: str = ""
    ) -> Report:
        """Grade every function, or the one named by `only`.

        `any_reading` is for the assignment's own solutions, where one reading is required.
        """
        started = time.monotonic()
        try:
            with self.opened(read()) as program:
                report = self._report(program, started, any_reading, only)
        except UploadError as refusal:
            report = ungraded(self.key, str(refusal))
        report.seconds = time.monotonic() - started
        return report

    @contextmanager
    def opened(self, upload: Upload) -> Iterator[Program]:
        upload = replace(upload, provided=self.key.provided)
        program = Program(self.launcher, upload, self.settings)
        try:
            program.open(time.monotonic() + LOADING_SHARE * self.settings.limits.run_seconds)
            yield program
        finally:
            program.close()

    def scorer(self, program: Program) -> Scorer:
        explainer = Explainer(self.key, self.answers, program)
        return Scorer(self.key, self.suite, self.answers, program, explainer)

    def _report(self, program: Program, started: float, any_reading: bool, only: str) -> Report:
        notes, failures = file_notes(program), file_failures(program)
        results: list[CheckReport] = []
        behaviours: dict[str, str] = {}
        for function, readings in self.scorer(program).each_function(started, any_reading, only):
            chosen = BestReading(self.key, function, readings)
            best = chosen.best
            results += [result_of(run, chosen.mistake_in(run.check.is_secret)) for run in best.runs]
            if best.reading and chosen.reading_is_clear:
                means = self.settings.functions[function].readings[best.reading].means
                notes.append(f"{function} was graded on this reading of the handout: {means}")
            if not best.is_perfect:
                behaviours[function] = chosen.behaviour()
        report = new_report(self.key, results, failures)
        report.file, report.notes, report.behaviours = program.outline.main, notes, behaviours
        report.confinement = program.layers
        return report
