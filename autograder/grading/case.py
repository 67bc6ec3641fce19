"""Running a check on one case."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pytest

from autograder.common.errors import GraderFault
from autograder.common.text import clip, printable
from autograder.grading.calls import CallContext
from autograder.grading.exceptions import NoResult
from autograder.grading.forms import Mismatch
from autograder.grading.guard import guarded
from autograder.grading.key import Case, Check
from autograder.grading.sides import Call
from autograder.grading.suite import layers
from autograder.report.model import Figure
from autograder.sandbox.connection import Stopped
from autograder.values.arrays import REAL_NUMBERS, as_float, is_numpy

STUDENT_FAILURES = (AssertionError, NoResult, Stopped, pytest.fail.Exception, pytest.skip.Exception)
# These are the check's fault. Every check passed on the reference, so any other error after a call
# was caused by what the student's code returned.
_CHECKS_OWN_ERRORS = (GraderFault, NameError, ImportError)


@dataclass
class CaseResult:
    score: float
    error: BaseException | None
    calls: list[Call]  # The student's.
    picture: Callable[[], Figure | None] | None
    leaderboard: float | str | None
    functions: list[Callable[..., object]]  # Those of the check's that the calls were given.

    @property
    def call(self) -> Call | None:
        """The last call that the check itself made, and not a function that was called back."""
        return next((call for call in reversed(self.calls) if not call.is_nested), None)

    @property
    def is_graders_fault(self) -> bool:
        if self.error is None or isinstance(self.error, STUDENT_FAILURES):
            return False
        return isinstance(self.error, _CHECKS_OWN_ERRORS) or not self.calls

    @property
    def gave_none(self) -> bool:
        """Whether what the check objects to is that a call returned None."""
        if not self.call or self.call.result is not None or self.call.changed:
            return False
        if len(self.calls) == 1 and self.call.stdin is None:
            return True
        return isinstance(self.error, Mismatch) and self.error.actual is None


def run_case(
    context: CallContext, check: Check, case: Case, run: Callable[..., object]
) -> CaseResult:
    context.begin_case(check.function, f"{check.id} {case.values}")
    error = None
    try:
        inputs = {name: context.answers.value(position) for name, position in case.values.items()}
        with guarded():
            run(**inputs)
    except KeyboardInterrupt:
        raise
    except BaseException as raised:
        error = raised
    finally:
        student, picture, fatal = context.student, context.picture, context.fatal
        calls = student.calls
        context.end_case()
    function = getattr(run, "func", run)
    given, entry = _take(function, "__score__"), _take(function, "__leaderboard_value__")
    if given is None or (fatal and not error):
        score = 0.0 if error or fatal else check.weight
    else:
        score = min(max(_finite(given) or 0.0, 0.0), check.weight)
    shown = clip(printable(entry), 100) if isinstance(entry, str) else _finite(entry)
    try:
        return CaseResult(score, fatal or error, calls, picture, shown, student.functions)
    finally:
        del error, fatal  # Their tracebacks hold this frame, and with it the results, in a cycle.


def _take(function: object, name: str) -> object:
    """Remove what set_score or set_leaderboard_value left on whichever wrapper owns it."""
    values = [layer.pop(name) for layer in layers(function) if name in layer]
    return values[-1] if values else None


def _finite(value: Any) -> float | None:
    if is_numpy(value, "ndarray", "generic") and not value.ndim:
        value = value.item()
    is_number = type(value) in (bool, *REAL_NUMBERS) and math.isfinite(as_float(value))
    return float(value) if is_number else None
