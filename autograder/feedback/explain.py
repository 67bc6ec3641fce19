"""From a failed case to what the student is told about it."""

from typing import Any

from autograder.common.errors import GraderFault
from autograder.common.text import clip, printable
from autograder.feedback import wording
from autograder.feedback.definitions import Definitions
from autograder.feedback.snippets import reads_a_variable, snippet
from autograder.grading.answers import Answers
from autograder.grading.case import STUDENT_FAILURES, CaseResult
from autograder.grading.exceptions import NoResult
from autograder.grading.forms import NOTHING, Mismatch
from autograder.grading.handles import Handle, IteratorHandle, Observed
from autograder.grading.key import Check, Key
from autograder.grading.sides import Call, parts_of
from autograder.report.model import Failure
from autograder.sandbox.connection import Stopped
from autograder.sandbox.program import Program
from autograder.values.arrays import is_numpy, is_table, numeric
from autograder.values.describe import around_first_difference, brief, kind_of, shown, shown_rows
from autograder.values.stand_ins import Unsupported
from autograder.worker import protocol
from autograder.worker.messages import MAX_PRINTED, Error

RECENT_CALLS = 20  # Only these are searched for printed text and for the wrong value.


class Explainer:
    def __init__(self, key: Key, answers: Answers, program: Program) -> None:
        self.key, self.answers, self.program, self.upload = key, answers, program, program.upload
        self.definitions = Definitions(program)

    def fault(self, fault: GraderFault) -> Failure:
        summary = "This check is broken. That is the grader's fault: please tell your instructor."
        return Failure("fault", summary, trace=clip(str(fault), 1000))

    def out_of_time(self, function: str) -> Failure:
        summary = f"Not run: {function} had already used up its time."
        return Failure("stopped", summary, cause=f"{function} out of time")

    def failure(self, check: Check, tried: CaseResult) -> Failure:
        error, call, function = tried.error, tried.call, check.function
        reply = error.reply if isinstance(error, NoResult) else None
        if self.definitions.syntax_error_in(function):
            return self.definitions.missing(function)
        if isinstance(reply, protocol.Missing):
            if reply.name in self.key.settings.functions:
                return self._missing(function, reply.name)
            summary = f"This check needs {clip(reply.name, 60)}, which the file does not define."
            return Failure("missing", summary, cause=summary)
        called = self._name_of(call, function)
        if isinstance(reply, protocol.Raised):
            if reply.error.builtin == "NotImplementedError" and self._is_stub(check, reply.error):
                return Failure("missing", f"{function} is not written yet.", cause=function)
            failure = self._raised(called, reply.error)
        elif isinstance(reply, protocol.Unsendable):
            summary = f"The value that {called} returned {clip(reply.reason, 200)}."
            failure = Failure("stopped", summary, cause=summary)
        elif isinstance(error, Stopped):
            failure = self._stopped(called, error)
        else:
            failure = self._wrong(check, tried, called)
        if call:
            failure.call, failure.reproduce = snippet(self.key, self.answers, self.program, tried)
            printed = "".join(each.printed for each in tried.calls[-RECENT_CALLS:])
            # If input was typed, the printed text is the result, and is already shown as that.
            if call.stdin is None or failure.kind != "wrong":
                failure.printed = clip(printable(wording.steady(printed)), MAX_PRINTED).rstrip()
        return failure

    def _name_of(self, call: Call | None, part: str) -> str:
        """What to call the function or method in a sentence."""
        if call is None:
            return part
        if call.label.startswith("."):
            return call.label[1:].removesuffix("()")
        if call.label in self.key.settings.functions:
            return call.label
        return f"{call.label}()" if call.label.isidentifier() else part

    def _missing(self, function: str, absent: str) -> Failure:
        """`absent` is the function itself, or another part that the check passes to it."""
        failure = self.definitions.missing(absent)
        if absent != function:
            failure.depends_on = absent
            failure.advice = failure.advice or f"This check of {function} needs {absent} too."
        return failure

    def _is_stub(self, check: Check, error: Error) -> bool:
        """Whether the part itself is unwritten, and not just something that it calls."""
        return check.function not in self.program.outline.written or len(error.frames) <= 1

    def _wrong(self, check: Check, tried: CaseResult, called: str) -> Failure:
        error = tried.error
        result = tried.call.result if tried.call else NOTHING
        result = result.result if isinstance(result, Observed) else result
        failure = Failure("wrong", "The result is not what this check requires.")
        if result is not NOTHING and (result is not None or tried.gave_none):
            failure.returned = shown(_as_data(result))
        if isinstance(error, Mismatch):
            _show_mismatch(failure, error, tried.calls)
        elif error is None:
            failure.summary = f"The result earns {tried.score:g} of {check.weight:g} points."
        elif isinstance(error, STUDENT_FAILURES):
            failure.trace = clip(wording.steady(str(error)), 800)
        else:
            failure.summary = "The result is not of the kind that this check can work with."
            failure.trace = clip(f"{type(error).__name__}: {error}", 300)
        if tried.gave_none:
            failure.summary = f"{called} returned None, so it gave no result."
            failure.advice = "A function gives None when it ends without returning a value."
            if reads_a_variable(tried.calls[-1]):
                failure.summary, failure.advice = f"{called} is None.", "Give it your answer."
            failure.cause, failure.returned = failure.summary, "None"
        if failure.expected and failure.expected == failure.returned:
            failure.returned, failure.expected = _told_apart(error)
        failure.figure = tried.picture() if tried.picture else None
        return failure

    def _raised(self, function: str, error: Error) -> Failure:
        places = wording.own_places(self.upload, error.frames)
        at = f" in {wording.where(self.upload, places[-1])}" if places else ""
        kind = clip(error.kind, 60)
        trace = f"{wording.quoted_lines(self.upload, places)}\n{clip(wording.headline(error), 600)}"
        summary = f"{function} raised {kind}{at}."
        advice = self.definitions.why_undefined(error) or wording.meaning_of(error)
        cause = f"{kind}{at}" if places else trace
        return Failure("raised", summary, advice=advice, trace=trace.strip(), cause=cause)

    def _stopped(self, function: str, stopped: Stopped) -> Failure:
        summary = f"{function} {wording.what_stopped(stopped, self.key.settings.limits)}."
        trace = wording.quoted_lines(self.upload, wording.own_places(self.upload, stopped.stack))
        return Failure("stopped", summary, trace=trace, cause=summary)


def _show_mismatch(failure: Failure, mismatch: Mismatch, calls: list[Call]) -> None:
    """A value is shown as "Got" only if the code returned it, and not if the check derived it."""
    failure.summary = clip(str(mismatch), 600)
    actual = vars(mismatch).get("as_returned", mismatch.actual)
    expected = "" if mismatch.expected is NOTHING else shown(mismatch.expected)
    if tables := vars(mismatch).get("tables"):
        failure.returned, failure.expected = map(shown_rows, tables)
    elif actual is NOTHING or (actual is None and not expected):
        failure.returned = ""
    elif any(_holds(call.result, actual) for call in calls[-RECENT_CALLS:]):
        failure.returned, failure.expected = shown(actual), expected
    else:
        failure.trace = f"The check made this from the result, and compared it:\n{shown(actual)}"
        failure.trace += f"\nExpected: {expected}" if expected else ""


def _told_apart(mismatch: object) -> tuple[str, str]:
    """For values that look alike when cut short: the parts that differ, or else nothing.

    The summary always says where the difference is.
    """
    actual, expected = getattr(mismatch, "actual", None), getattr(mismatch, "expected", None)
    got = wanted = ""
    if type(actual) is type(expected) and isinstance(actual, str | bytes):
        got, wanted, _ = around_first_difference(actual, expected)
    elif isinstance(actual, set | frozenset) and isinstance(expected, set | frozenset):
        got, wanted = (
            f"{kind_of(ours)}, of which the other lacks "
            + (brief(set(ours - theirs)) if ours - theirs else "none")
            for ours, theirs in ((actual, expected), (expected, actual))
        )
    elif isinstance(actual, list | tuple) and isinstance(expected, list | tuple):
        pairs = enumerate(zip(map(repr, actual), map(repr, expected), strict=False))
        first = next((index for index, (ours, theirs) in pairs if ours != theirs), 0)
        got, wanted = (
            f"from item {first} on: {shown(each[first:])}" for each in (actual, expected)
        )
    return (got, wanted) if got != wanted else ("", "")


def _holds(result: object, value: Any) -> bool:
    """Whether the value is the result or a part of it, in whatever container."""
    for _, part in parts_of(_as_data(result)):
        if part is value or (
            isinstance(part, Unsupported | Handle) and isinstance(value, Unsupported)
        ):
            return True
        if is_table(part) and is_table(value) and part.equals(value):
            return True
        if is_numpy(value) and (array := numeric(part)) is not None:
            if array.shape == value.shape and (
                array.tobytes() == value.astype(array.dtype).tobytes()
            ):
                return True
        elif type(part) is type(value) and isinstance(value, int | float | str) and part == value:
            return True
    return False


def _as_data(result: Any) -> Any:
    """An iterator's items, if the check read them."""
    return vars(result).get("_rest", result) if isinstance(result, IteratorHandle) else result
