"""Grading one submission: each function under each reading, into a Report."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from autograder.errors import UploadError
from autograder.grading.answers import Answers
from autograder.grading.attempt import Attempt
from autograder.grading.explain import Explainer
from autograder.grading.file_checks import file_failures, file_notes
from autograder.grading.key import Key
from autograder.grading.results import new_report, result_of, ungraded
from autograder.grading.scene import Scene
from autograder.grading.suite import Suite, with_suite
from autograder.grading.verdict import Verdict
from autograder.intake.upload import Upload
from autograder.report.model import Report, Result
from autograder.sandbox.launch import Launcher
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget

T = TypeVar("T")

# Shares of a run's wall-clock time: the most that loading may take, and the least that the
# functions get between them, whatever the ones before them do.
LOADING_SHARE = 0.4
FUNCTIONS_SHARE = 0.55
# What a function gets to prove itself right in a worker that a wrong one has used.
TRYOUT_SECONDS = 0.5


def with_grader(key: Key, launcher: Launcher, job: Callable[["Grader"], T]) -> T:
    """Collect the key's checks once, for a job that may then grade any number of submissions."""
    folder = launcher.private_folder()
    for name, source in key.suite.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source, encoding="utf-8")
    return with_suite(folder, lambda suite: job(Grader(key, suite, launcher)))


class Grader:
    def __init__(self, key: Key, suite: Suite, launcher: Launcher) -> None:
        self.key, self.suite, self.launcher = key, suite, launcher
        self.settings = key.settings
        self.answers = Answers(key.values, key.answers)

    def grade(self, read: Callable[[], Upload], any_reading: bool = False) -> Report:
        """`any_reading` is for the assignment's own solutions, where one reading is required."""
        started = time.monotonic()
        try:
            with self.opened(read()) as program:
                report = self._report(program, started, any_reading)
        except UploadError as refusal:
            report = ungraded(self.key, str(refusal))
        report.seconds = time.monotonic() - started
        return report

    @contextmanager
    def opened(self, upload: Upload) -> Iterator[Program]:
        program = Program(self.launcher, upload, self.settings)
        try:
            program.open(time.monotonic() + LOADING_SHARE * self.settings.limits.run_seconds)
            yield program
        finally:
            program.close()

    def attempt(self, program: Program, function: str, reading: str, budget: Budget) -> Attempt:
        readings = self.settings.functions[function].readings
        scene = Scene(
            program,
            self.answers,
            budget,
            {function: readings[reading].adapter} if reading else {},
        )
        checks = [check for check in self.key.checks if check.function == function]
        explainer = Explainer(self.key, self.answers, program)
        attempt = Attempt(self.suite, scene, explainer, checks, reading)
        attempt.settle_score()
        return attempt

    def _report(self, program: Program, started: float, any_reading: bool) -> Report:
        functions = list(self.settings.functions)
        run_seconds = self.settings.limits.run_seconds
        reserve = FUNCTIONS_SHARE * run_seconds / len(functions)
        notes, failures = file_notes(program), file_failures(program)
        results: list[Result] = []
        behaviours: dict[str, str] = {}
        suspect = 0  # The worker that a wrong function last ran in.
        for position, function in enumerate(functions, 1):
            deadline = started + run_seconds - reserve * (len(functions) - position)
            run = partial(self._attempts, program, function, deadline, any_reading)
            # It may have been damaged. A new one is slow to start, so first see if that matters.
            attempts = run(TRYOUT_SECONDS) if suspect == program.workers_started else []
            if attempts and not attempts[-1].is_perfect:
                attempts.clear()
                program.close()
            attempts = attempts or run(self.settings.limits.function_seconds)
            verdict = Verdict(self.key, function, attempts)
            best = verdict.best
            results += [
                result_of(run, verdict.mistake_in(run.check.is_secret)) for run in best.runs
            ]
            if best.reading and verdict.reading_is_clear:
                means = self.settings.functions[function].readings[best.reading].means
                notes.append(f"{function} was graded on this reading of the handout: {means}")
            if not best.is_perfect:
                behaviours[function] = verdict.behaviour()
                suspect = program.workers_started if program.is_running else 0
        report = new_report(self.key, results, failures)
        report.file, report.notes, report.behaviours = program.outline.main, notes, behaviours
        report.confinement = program.layers
        return report

    def _attempts(
        self, program: Program, function: str, deadline: float, any_reading: bool, seconds: float
    ) -> list[Attempt]:
        declared = self.settings.functions[function]
        readings = list(declared.readings) if any_reading else []
        readings = readings or declared.accepted_readings()
        attempts = []
        for tried, reading in enumerate(readings):
            now = time.monotonic()
            share = (deadline - now) / (len(readings) - tried)
            attempts.append(self.attempt(program, function, reading, Budget(seconds, now + share)))
            if attempts[-1].is_perfect:
                break
        return attempts
