"""Running one part's visible cases again, on code that the worker has edited or is watching."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakSet

from autograder.common.errors import MachineFault
from autograder.grading.calls import CONTEXT, CallContext
from autograder.grading.case import CaseResult, run_case
from autograder.grading.key import Check, Symptom
from autograder.grading.reading import ReadingResult
from autograder.grading.sides import Call
from autograder.grading.symptoms import PASSED, symptom_of
from autograder.sandbox.watchdog import Budget
from autograder.worker import protocol
from autograder.worker.diagnosis_messages import (
    Applied,
    Apply,
    Review,
    Reviewed,
    Suggest,
    Suggested,
    Suggestion,
)

R = TypeVar("R", bound=protocol.Answer)

# Effort is counted, never timed, so that a diagnosis repeats. A unit is very roughly a microsecond.
EFFORT_PER_APPLY = 300
EFFORT_PER_CASE = 400
EFFORT_PER_CALL = 200
INPUT_BYTES_PER_EFFORT = 150
UNEDITED_STEPS = 400_000  # The limit for one call of the code as written.
# The limit for one call of edited code is this many, plus a multiple of the unedited call's steps.
EDITED_STEPS, EDITED_STEPS_FACTOR = 3_000, 4
MAX_REPLY_BYTES = 2**19
MAX_BYTES_HELD = 32 * 2**20
SMALL_RESULT_BYTES = 2**14  # Results up to this size do not count towards MAX_BYTES_HELD.


class GaveUp(Exception):
    """The worker is gone, or did not answer as it should."""


@dataclass(frozen=True)
class VisibleCase:
    check_id: str
    index: int


@dataclass
class Watched:
    """A case, run on newly defined code, and what the worker saw of it."""

    case: VisibleCase
    result: CaseResult
    symptom: Symptom
    review: Reviewed

    @property
    def effort(self) -> int:
        return _effort_of(self.result) + self.review.work


class Reruns:
    def __init__(self, part: str, reading: ReadingResult, time: Budget, graded: list[str]) -> None:
        scoring = reading.context
        self.part, self.reading, self.program = part, reading, scoring.program
        self.context = CallContext(self.program, scoring.answers, time, scoring.adapters)
        self.other_parts = [each for each in graded if each != part]
        self.checks: dict[str, Check] = {
            run.check.id: run.check for run in reading.runs if not run.check.is_secret
        }
        self.cases = [
            VisibleCase(check.id, index)
            for check in self.checks.values()
            for index in range(len(check.cases))
        ]
        self.effort = 0  # Spent so far.
        self._large_calls: WeakSet[Call] = WeakSet()
        self.work_per_case = self.steps_per_call = 0  # As measured in watched cases.
        if not self.program.has_cheap_worker:
            raise GaveUp
        self.program.begin_case(part, False, time)
        self.worker = self.program.workers_started

    def first_failures(self) -> dict[VisibleCase, Symptom]:
        """The first case that each visible check failed when it was scored."""
        found = {}
        for run in self.reading.runs:
            for index, symptom in enumerate(run.symptoms):
                if symptom != PASSED and run.check.id in self.checks:
                    found[VisibleCase(run.check.id, index)] = symptom
                    break
        return found

    def apply(self, edits: Sequence[Suggestion] = (), watches: bool = False) -> bool:
        """Have the worker define the part again with these edits. False if they do not compile."""
        self.effort += EFFORT_PER_APPLY
        steps = EDITED_STEPS + EDITED_STEPS_FACTOR * self.steps_per_call
        numbers = [edit.number for edit in edits]
        request = Apply(0, 0, self.part, numbers, steps if edits else UNEDITED_STEPS, watches)
        return self._ask(request, Applied).is_valid

    def watch(self, case: VisibleCase, edits: Sequence[Suggestion] = ()) -> Watched:
        if not self.apply(edits, watches=True):
            raise GaveUp
        result, symptom = self.run(case)
        review = self._ask(Review(0, 0), Reviewed)
        self.steps_per_call = max(self.steps_per_call, min(review.steps, UNEDITED_STEPS))
        return Watched(case, result, symptom, review)

    def suggestions(self) -> Suggested:
        """Edits and facts for the code that ran while watched, apart from the other parts'."""
        suggested = self._ask(Suggest(0, 0, self.other_parts), Suggested)
        sources = self.program.upload.sources
        suggested.edits = [each for each in suggested.edits if each.slip.place.file in sources]
        return suggested

    def passes(self, case: VisibleCase) -> bool:
        return self.run(case)[1] == PASSED

    def run(self, case: VisibleCase) -> tuple[CaseResult, Symptom]:
        check, results = self.checks[case.check_id], list[CaseResult]()

        def body(test: Callable[..., object]) -> None:
            results.append(run_case(self.context, check, check.cases[case.index], test))

        self._require_worker()
        token = CONTEXT.set(self.context)
        try:
            self.reading.suite.run(check.id, body)
        finally:
            CONTEXT.reset(token)
        self._require_worker()
        if isinstance(results[0].error, MachineFault) or self.context.budget.is_spent():
            raise GaveUp
        self._limit_memory(results[0].calls)
        self.effort += _effort_of(results[0]) + self.work_per_case
        return results[0], symptom_of(results[0], check.weight)

    def _ask(self, request: protocol.Question, kind: type[R]) -> R:
        self._require_worker()
        request.room = MAX_REPLY_BYTES
        self.program.begin_case(self.part, False, self.context.budget)
        reply = self.program.ask(request, self.context.budget)
        if not isinstance(reply, kind):
            raise GaveUp
        return reply

    def _limit_memory(self, calls: list[Call]) -> None:
        """An examination keeps its cases' results, and a student chooses how large those are."""
        self._large_calls |= {call for call in calls if call.result_bytes > SMALL_RESULT_BYTES}
        if self._bytes_held() > MAX_BYTES_HELD:
            gc.collect()  # Or giving up would depend on when the collector last ran.
            if self._bytes_held() > MAX_BYTES_HELD:
                raise GaveUp

    def _bytes_held(self) -> int:
        return sum(call.result_bytes for call in self._large_calls)

    def _require_worker(self) -> None:
        """Edits are asked for by number, and a new worker would not know those numbers."""
        if not self.program.is_running or self.program.workers_started != self.worker:
            raise GaveUp


def _effort_of(result: CaseResult) -> int:
    size = sum(len(each) for call in result.calls for each in (*call.args, *call.kwargs.values()))
    return EFFORT_PER_CASE + EFFORT_PER_CALL * len(result.calls) + size // INPUT_BYTES_PER_EFFORT
