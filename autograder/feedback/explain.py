"""From a failed case to what the student is told about it."""

from autograder.common.errors import GraderFault
from autograder.common.text import clip, printable
from autograder.feedback import wording
from autograder.feedback.definitions import Definitions
from autograder.feedback.snippets import Reproducer
from autograder.grading.answers import Answers
from autograder.grading.calls import NoResult
from autograder.grading.case import STUDENT_FAILURES, CaseResult
from autograder.grading.compare import NOTHING, Mismatch
from autograder.grading.key import Check, Key
from autograder.report.model import Failure
from autograder.sandbox.connection import Stopped
from autograder.sandbox.program import Program
from autograder.values.describe import shown
from autograder.worker import protocol
from autograder.worker.messages import MAX_PRINTED, Error


class Explainer:
    def __init__(self, key: Key, answers: Answers, program: Program) -> None:
        self.key, self.program, self.upload = key, program, program.upload
        self.reproducer = Reproducer(key, answers)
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
        if isinstance(reply, protocol.Missing) or self.definitions.syntax_error_in(function):
            return self.definitions.missing(function)
        if isinstance(reply, protocol.Raised):
            if reply.error.builtin == "NotImplementedError":
                return self.definitions.unwritten(function)
            failure = self._raised(function, reply.error)
        elif isinstance(reply, protocol.Unsendable):
            summary = f"The value that {function} returned {clip(reply.reason, 200)}."
            failure = Failure("stopped", summary, cause=summary)
        elif isinstance(error, Stopped):
            failure = self._stopped(function, error)
        else:
            failure = self._wrong(check, tried)
        if call:
            name = self.program.outline.spelled[function]
            failure.call = self.reproducer.signature(name, call)
            failure.reproduce = self.reproducer.lines(name, call)
            failure.printed = clip(printable(wording.steady(call.printed)), MAX_PRINTED).rstrip()
        failure.is_property = any(each.is_generated for each in check.cases)
        return failure

    def _wrong(self, check: Check, tried: CaseResult) -> Failure:
        error = tried.error
        result = tried.call.result if tried.call else NOTHING
        failure = Failure("wrong", "The result is not what this check requires.")
        if isinstance(error, Mismatch):
            failure.summary = clip(str(error), 600)
            failure.expected = "" if error.expected is NOTHING else shown(error.expected)
            if result is not None:
                result = error.actual
        elif error is None:
            failure.summary = f"The result earns {tried.score:g} of {check.weight:g} points."
        elif isinstance(error, STUDENT_FAILURES):
            failure.trace = clip(wording.steady(str(error)), 800)
        else:
            failure.summary = "The result is not of the kind that this check can work with."
            failure.trace = clip(f"{type(error).__name__}: {error}", 300)
        failure.returned = "" if result is NOTHING else shown(result)
        if tried.call and tried.call.result is None:
            failure.summary = f"{check.function} returned None, so it gave no result."
            failure.advice = "A function gives None when it ends without returning a value."
            failure.cause = failure.summary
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
