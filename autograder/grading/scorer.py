"""Scoring one program: each function under each reading, within its share of the time."""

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

# This share of a run's time is reserved for the functions, in equal parts, so that slow ones
# cannot leave a later one with nothing.
FUNCTIONS_SHARE = 0.55
# A wrong function may have broken a library in its worker. A new worker is slow to start, so the
# next function is tried in the old one for this long, and moves to a new one only if it fails.
TRYOUT_SECONDS = 0.5


@dataclass
class Scorer:
    key: Key
    suite: Suite
    answers: Answers
    program: Program
    explainer: Explainer

    def each_function(
        self, any_reading: bool = False, only: str = ""
    ) -> Iterator[tuple[str, list[ReadingResult]]]:
        """Each function, with its result under each reading that was tried."""
        program, settings = self.program, self.key.settings
        functions = [only] if only else list(settings.functions)
        reserve = FUNCTIONS_SHARE * program.run_budget.seconds / len(functions)
        suspect = 0  # The number of the worker that a wrong function last ran in.
        for position, function in enumerate(functions, 1):
            left = program.run_budget.left() - reserve * (len(functions) - position)
            # Time that an earlier function overspent is not taken from this one's reserve.
            share = Budget(max(left, reserve))
            run = partial(self._readings, function, share, any_reading)
            is_suspect = suspect == program.workers_started
            readings = run(TRYOUT_SECONDS, is_tryout=True) if is_suspect else []
            if readings and not readings[-1].is_perfect:
                readings.clear()
                program.close()
            readings = readings or run(settings.limits.function_seconds)
            program.run_budget.charge(share.spent)
            yield function, readings
            if not readings[-1].is_perfect:
                suspect = program.workers_started if program.is_running else 0

    def under_reading(self, function: str, reading: str, budget: Budget) -> ReadingResult:
        readings = self.key.settings.functions[function].readings
        adapter = readings[reading].adapter if reading else ""
        adapters = {function: adapter} if adapter else {}
        context = CallContext(self.program, self.answers, budget, adapters)
        checks = [check for check in self.key.checks if check.function == function]
        result = ReadingResult(self.suite, context, self.explainer, checks, reading)
        result.settle_score()
        return result

    def _readings(
        self,
        function: str,
        share: Budget,
        any_reading: bool,
        seconds: float,
        is_tryout: bool = False,
    ) -> list[ReadingResult]:
        """Try the readings in turn, until one is perfect. They split the function's `share`."""
        declared = self.key.settings.functions[function]
        readings = list(declared.readings) if any_reading else []
        readings = readings or declared.accepted_readings()
        results = []
        for tried, reading in enumerate(readings):
            part = Budget(share.left() / (len(readings) - tried), share)
            results.append(self.under_reading(function, reading, Budget(seconds, part)))
            if results[-1].is_perfect or (is_tryout and not self.program.is_running):
                break
        return results
