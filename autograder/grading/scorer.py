"""Scoring one program: each function under each reading, within its share of the time."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from autograder.grading.answers import Answers
from autograder.grading.calls import CallContext
from autograder.grading.key import Key
from autograder.grading.reading import Explainer, ReadingResult
from autograder.grading.suite import Suite
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget

# Shares of a run's wall-clock time: the most that loading may take, and the least that the
# functions get between them, whatever the ones before them do.
LOADING_SHARE = 0.4
FUNCTIONS_SHARE = 0.55
# What a function gets to prove itself right in a worker that a wrong one has used.
TRYOUT_SECONDS = 0.5


@dataclass
class Scorer:
    key: Key
    suite: Suite
    answers: Answers
    program: Program
    explainer: Explainer

    def each_function(
        self, started: float, any_reading: bool, only: str = ""
    ) -> Iterator[tuple[str, list[ReadingResult]]]:
        """Each function, with its result under each reading that was tried."""
        program, settings = self.program, self.key.settings
        functions = [only] if only else list(settings.functions)
        run_seconds = settings.limits.run_seconds
        reserve = FUNCTIONS_SHARE * run_seconds / len(functions)
        suspect = 0  # The worker that a wrong function last ran in.
        for position, function in enumerate(functions, 1):
            deadline = started + run_seconds - reserve * (len(functions) - position)
            run = partial(self._readings, function, deadline, any_reading)
            # A wrong function may have broken a library for the next one. A new worker is slow
            # to start, so the next one gets a brief try in the old worker first.
            readings = run(TRYOUT_SECONDS) if suspect == program.workers_started else []
            if readings and not readings[-1].is_perfect:
                readings.clear()
                program.close()
            readings = readings or run(settings.limits.function_seconds)
            yield function, readings
            if not readings[-1].is_perfect:
                suspect = program.workers_started if program.is_running else 0

    def under_reading(self, function: str, reading: str, budget: Budget) -> ReadingResult:
        readings = self.key.settings.functions[function].readings
        adapters = {function: readings[reading].adapter} if reading else {}
        context = CallContext(self.program, self.answers, budget, adapters)
        checks = [check for check in self.key.checks if check.function == function]
        result = ReadingResult(self.suite, context, self.explainer, checks, reading)
        result.settle_score()
        return result

    def _readings(
        self, function: str, deadline: float, any_reading: bool, seconds: float
    ) -> list[ReadingResult]:
        declared = self.key.settings.functions[function]
        readings = list(declared.readings) if any_reading else []
        readings = readings or declared.accepted_readings()
        results = []
        for tried, reading in enumerate(readings):
            now = time.monotonic()
            share = (deadline - now) / (len(readings) - tried)
            results.append(self.under_reading(function, reading, Budget(seconds, now + share)))
            if results[-1].is_perfect:
                break
        return results
