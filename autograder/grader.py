"""The one path of a submission: from its upload to scores, to feedback, to a Report."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from msgspec.structs import replace

from autograder.common.errors import MachineFault, UploadError
from autograder.common.settings import FILE
from autograder.common.text import listing
from autograder.feedback.definitions import Definitions
from autograder.feedback.explain import Explainer
from autograder.feedback.file_checks import (
    NOTHING_TO_LINT,
    file_findings,
    file_notes,
    files_to_hand_in,
)
from autograder.feedback.known_mistakes import BestReading
from autograder.feedback.results import new_report, result_of, ungraded
from autograder.grading.answers import Answers
from autograder.grading.key import Key
from autograder.grading.reading import CheckResult, ReadingResult
from autograder.grading.scorer import Scorer
from autograder.grading.suite import Suite, with_suite_of
from autograder.intake.upload import Upload
from autograder.report.model import CheckReport, Report, total
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.program import Program
from autograder.sandbox.style import style_of
from autograder.worker.load_messages import MAX_TIED_VERSIONS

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
        self.lists_files_to_hand_in = False  # Set by the kit.

    def grade(
        self, read: Callable[[], Upload], any_reading: bool = False, only: str = ""
    ) -> Report:
        """Grade every function, or the one named by `only`.

        With `any_reading`, every reading of the handout counts, even if the settings require one.
        That is for the assignment's own solutions.
        """
        started = time.monotonic()
        try:
            report = self._grade(read(), any_reading, only)
            self._clear_hidden_inputs(report.confinement)
        except UploadError as refusal:
            report = ungraded(self.key, str(refusal))
        except MachineFault as fault:
            report = ungraded(self.key, str(fault), is_fault=True)
        report.seconds = time.monotonic() - started
        return report

    @contextmanager
    def opened(self, upload: Upload) -> Iterator[Program]:
        upload = replace(upload, provided=self.key.provided)
        program = Program(self.launcher, upload, self.settings)
        try:
            program.open()
            yield program
        finally:
            program.close()

    def scorer(self, program: Program) -> Scorer:
        explainer = Explainer(self.key, self.answers, program)
        return Scorer(self.key, self.suite, self.answers, program, explainer)

    def _clear_hidden_inputs(self, layers: list[str]) -> None:
        """Where modes are the only barrier, a later run could read what the last worker left.

        Starting one more worker has that removed or reported: see worker/shared_folders.py.
        """
        relies_on_modes = self.launcher.plan.must_confine and not {"landlock", "mounts"} & {*layers}
        if relies_on_modes and any(check.is_secret for check in self.key.checks):
            self.launcher.layers()

    def _grade(self, upload: Upload, any_reading: bool, only: str) -> Report:
        """If it is unclear which of several files to grade, each is. They must earn the same."""
        with self.opened(upload) as program:
            if not (versions := program.outline.tied):
                return self._report(program, any_reading, only)
        files = listing([copies[0] for copies in versions])
        refusal = UploadError(
            f"{files} have work on as many of the parts, but in different ways, so it is not clear "
            "which to grade. Hand in only one of them."
        )
        if len(versions) > MAX_TIED_VERSIONS:
            raise refusal
        reports: list[Report] = []
        for version in versions:
            rivals = {file for copies in versions if copies is not version for file in copies}
            candidates = [file for file in upload.candidates if file not in rivals]
            reports.append(self._grade(replace(upload, candidates=candidates), any_reading, only))
            if reports[-1].has_fault:
                return reports[-1]
            if _earned_by_parts(reports[-1]) != _earned_by_parts(reports[0]):
                raise refusal
        best = max(reports, key=lambda report: report.earned)
        best.notes.insert(0, f"{files} earn the same. This report is on {best.file}.")
        return best

    def _report(self, program: Program, any_reading: bool, only: str) -> Report:
        outline, definitions = program.outline, Definitions(program)
        results: list[CheckReport] = []
        notes: list[str] = []
        behaviours: dict[str, str] = {}
        failing: dict[str, list[ReadingResult]] = {}
        for function, readings in self.scorer(program).each_function(
            any_reading=any_reading, only=only
        ):
            if breach := definitions.breach(function):
                results += [
                    result_of(CheckResult(run.check, 0, failure=breach)) for run in readings[0].runs
                ]
                behaviours[function] = breach.cause
                continue
            chosen = BestReading(self.key, function, readings)
            best = chosen.best
            for failure in (run.failure for run in best.runs if run.failure):
                failure.summary = f"{failure.summary} {definitions.redefinitions(function)}".strip()
            results += [result_of(run, chosen.mistake_in(run.check.is_secret)) for run in best.runs]
            if best.reading and chosen.reading_is_clear:
                means = self.settings.functions[function].readings[best.reading].means
                notes.append(f"{function} was graded on this reading of the handout: {means}")
            if not best.is_perfect:
                behaviours[function] = chosen.behaviour()
                failing[function] = readings
        has_begun = bool(outline.written) or any(result.score for result in results)
        is_linted = self.settings.file_checks.style and has_begun and not only
        findings = file_findings(
            program, style_of(program, self.key.signatures) if is_linted else None
        )
        if failing and self.settings.diagnosis:
            from autograder.feedback.diagnosis.diagnose import diagnose  # A right file needs none.

            diagnose(self.key, program, failing, results)
        report = new_report(self.key, results, findings, NOTHING_TO_LINT)
        report.file = outline.main
        report.hand_in = files_to_hand_in(program) if self.lists_files_to_hand_in else []
        report.notes, report.behaviours = file_notes(program) + notes, behaviours
        report.unwritten = [part for part in behaviours if part not in outline.written]
        report.confinement = program.layers
        return report


def _earned_by_parts(report: Report) -> float:
    return total([result for result in report.results if result.function != FILE])[0]
