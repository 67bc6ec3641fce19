"""Running a check on one case."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import pytest

from autograder.common.errors import GraderFault
from autograder.common.text import clip, printable
from autograder.grading.calls import Call, CallContext, NoResult
from autograder.grading.key import Case, Check
from autograder.grading.suite import layers
from autograder.report.model import Figure
from autograder.sandbox.connection import Stopped
from autograder.values.arrays import numeric

STUDENT_FAILURES = (AssertionError, NoResult, Stopped, pytest.fail.Exception, pytest.skip.Exception)
# Every check passed on the reference, so after a call these come from an unusable result.
UNUSABLE = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, MemoryError)


@dataclass
class CaseResult:
    score: float
    error: BaseException | None
    call: Call | None
    picture: Callable[[], Figure | None] | None
    leaderboard: float | str | None

    @property
    def is_graders_fault(self) -> bool:
        if self.error is None or isinstance(self.error, STUDENT_FAILURES):
            return False
        return isinstance(self.error, GraderFault) or not (
            self.call and isinstance(self.error, UNUSABLE)
        )


def run_case(
    context: CallContext, check: Check, case: Case, run: Callable[..., object]
) -> CaseResult:
    context.in_case, context.last_call, context.picture = True, None, None
    error = None
    try:
        run(**{name: context.answers.value(position) for name, position in case.values.items()})
    except KeyboardInterrupt:
        raise
    except BaseException as raised:
        error = raised
    context.in_case = False
    function = getattr(run, "func", run)
    given, entry = _take(function, "__score__"), _take(function, "__leaderboard_value__")
    if given is None:
        score = 0.0 if error else check.weight
    else:
        score = min(max(_finite(given) or 0.0, 0.0), check.weight)
    shown = clip(printable(entry), 100) if isinstance(entry, str) else _finite(entry)
    return CaseResult(score, error, context.last_call, context.picture, shown)


def _take(function: object, name: str) -> object:
    """Remove what set_score or set_leaderboard_value left on whichever wrapper owns it."""
    values = [layer.pop(name) for layer in layers(function) if name in layer]
    return values[-1] if values else None


def _finite(value: object) -> float | None:
    array = numeric(value, "biuf")
    return float(array) if array is not None and not array.ndim and math.isfinite(array) else None
