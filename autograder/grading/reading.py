"""One function's checks under one reading of its handout."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from autograder.common.errors import GraderFault, MachineFault
from autograder.grading.calls import CONTEXT, CallContext
from autograder.grading.case import CaseResult, run_case
from autograder.grading.key import Case, Check, Symptom, Trace
from autograder.grading.runaways import Runaways
from autograder.grading.suite import Suite
from autograder.grading.symptoms import symptom_of
from autograder.report.model import Failure
from autograder.sandbox.connection import Stopped, retrying


class Explainer(Protocol):
    """Puts a failure into words as soon as it happens, so that no large value has to be kept."""

    def failure(self, check: Check, tried: CaseResult) -> Failure: ...

    def fault(self, fault: GraderFault) -> Failure: ...

    def out_of_time(self, function: str) -> Failure: ...


@dataclass
class CheckResult:
    """A check, as far as its cases have been tried. Its score is that of its worst case."""

    check: Check
    score: float
    symptoms: list[Symptom] = field(default_factory=list)
    failure: Failure | None = None
    leaderboard: float | str | None = None
    printed: str = ""

    @property
    def is_settled(self) -> bool:
        return self.is_complete or (self.failure is not None and self.score == 0)

    @property
    def is_complete(self) -> bool:
        return len(self.symptoms) == len(self.check.cases)


class ReadingResult:
    def __init__(
        self,
        suite: Suite,
        context: CallContext,
        explainer: Explainer,
        checks: list[Check],
        reading: str,
    ) -> None:
        self.suite, self.context, self.explainer, self.reading = suite, context, explainer, reading
        self.runs = [CheckResult(check, check.weight) for check in checks]
        self._runaways = Runaways(context.program.settings.limits.call_seconds)
        self._last_case_passed = False

    @property
    def is_perfect(self) -> bool:
        return not any(run.failure for run in self.runs)

    def score(self, with_secrets: bool = True) -> float:
        return round(sum(run.score for run in self._runs(with_secrets)), 9)

    def trace(self, with_secrets: bool = True) -> Trace:
        return {run.check.id: run.symptoms for run in self._runs(with_secrets)}

    def is_complete(self, with_secrets: bool = True) -> bool:
        return all(run.is_complete for run in self._runs(with_secrets))

    def settle_score(self) -> None:
        runs = {run.check.id: run for run in self.runs}
        for run in self.runs:
            self._advance(run, lambda run: run.is_settled)
        while self._runaways.put_off:
            run = runs[self._runaways.next_check()]
            self._advance(run, lambda run: run.is_settled)

    def complete(self, is_worthwhile: Callable[[], bool] = lambda: True) -> None:
        """Run the cases that settle_score skipped, which a hint needs. No score changes."""
        with suppress(MachineFault):  # The score is settled, so only a hint is lost.
            for run in self.runs:
                if not run.is_complete and is_worthwhile():
                    self._advance(run, lambda run: run.is_complete)

    def _runs(self, with_secrets: bool) -> list[CheckResult]:
        return [run for run in self.runs if with_secrets or not run.check.is_secret]

    def _advance(self, run: CheckResult, is_done: Callable[[CheckResult], bool]) -> None:
        if is_done(run):
            return
        self.context.is_secret = run.check.is_secret
        token = CONTEXT.set(self.context)
        try:
            self.suite.run(run.check.id, partial(self._try_cases, run, is_done))
        except (KeyboardInterrupt, MachineFault):
            raise
        except BaseException as error:  # From a fixture.
            run.score, run.failure = 0, self.explainer.fault(self.suite.fault(run.check.id, error))
            self._runaways.put_off.pop(run.check.id, None)
        finally:
            CONTEXT.reset(token)
        self.context.program.discard_calls_ahead()

    def _try_cases(
        self, run: CheckResult, is_done: Callable[[CheckResult], bool], test: Callable[..., object]
    ) -> None:
        check, context = run.check, self.context
        while not is_done(run):
            earlier = self._runaways.put_off.pop(check.id, None)
            if context.budget.is_spent():
                if earlier:
                    self._note(run, earlier.tried)
                if not run.is_settled:
                    run.score, run.failure = 0, self.explainer.out_of_time(check.function)
                return
            if earlier:  # Only a case's last try is charged.
                context.budget.charge(-earlier.seconds)
            spent, context.call_seconds = context.budget.spent, self._runaways.limit_for(check.id)
            case, *rest = check.cases[len(run.symptoms) :]
            # Calls are sent ahead unless they are likely to go unused: one failure tends to be
            # followed by another, which ends the check.
            will_run_all = run.is_settled or self._last_case_passed
            context.next_cases = rest if case.only_call and will_run_all else ()
            tried = self._try_case(check, case, test)
            if isinstance(tried.error, Stopped) and tried.error.may_be_anothers_doing:
                tried = self._try_case(check, case, test)  # In a worker of its own.
            if self._runaways.puts_off(check.id, tried, context.budget.spent - spent):
                return
            self._note(run, tried)
            if run.symptoms[-1].kind == "stopped" and run.score == 0:
                return

    def _note(self, run: CheckResult, tried: CaseResult) -> None:
        check = run.check
        symptom = symptom_of(tried, check.weight)
        self._last_case_passed = symptom.kind == "passed"
        if not self._last_case_passed and (not run.failure or tried.score < run.score):
            run.score = tried.score
            if tried.is_graders_fault:
                run.failure = self.explainer.fault(self.suite.fault(check.id, tried.error))
            else:
                run.failure = self.explainer.failure(check, tried)
        run.symptoms.append(symptom)
        run.printed = run.printed or (tried.call.printed if tried.call else "")
        if tried.leaderboard is not None:
            run.leaderboard = tried.leaderboard
        tried.error = None  # Its traceback would keep a large result alive.

    def _try_case(self, check: Check, case: Case, test: Callable[..., object]) -> CaseResult:
        """If the worker is lost, the whole case starts again, and its time is given back."""
        budget, spent = self.context.budget, self.context.budget.spent

        def attempt() -> CaseResult:
            budget.charge(spent - budget.spent)
            tried = run_case(self.context, check, case, test)
            if isinstance(tried.error, MachineFault):
                raise tried.error
            return tried

        return retrying(attempt)
