"""From a failed case to what the student is told about it."""

import difflib
import re

from autograder.errors import GraderFault
from autograder.grading import wording
from autograder.grading.answers import Answers
from autograder.grading.compare import NOTHING, Mismatch
from autograder.grading.key import Check, Key
from autograder.grading.reproduce import Reproducer
from autograder.grading.scene import NoResult
from autograder.grading.trial import VERDICTS, Trial
from autograder.report.model import Failure
from autograder.sandbox.connection import Stopped
from autograder.sandbox.program import Program
from autograder.text import clip, printable
from autograder.values.describe import shown
from autograder.worker import protocol
from autograder.worker.protocol import MAX_PRINTED, Error


class Explainer:
    def __init__(self, key: Key, answers: Answers, program: Program) -> None:
        self.key, self.program, self.upload = key, program, program.upload
        self.reproducer = Reproducer(key, answers)

    def fault(self, fault: GraderFault) -> Failure:
        summary = "This check is broken. That is the grader's fault: please tell your instructor."
        return Failure("fault", summary, trace=clip(str(fault), 1000))

    def out_of_time(self, function: str) -> Failure:
        summary = f"Not run: {function} had already used up its time."
        return Failure("stopped", summary, cause=f"{function} out of time")

    def failure(self, check: Check, trial: Trial) -> Failure:
        error, call, function = trial.error, trial.call, check.function
        reply = error.reply if isinstance(error, NoResult) else None
        if isinstance(reply, protocol.Missing) or self._broken(function):
            return self._missing(function)
        if isinstance(reply, protocol.Raised):
            if reply.error.builtin == "NotImplementedError":
                return self._unwritten(function)
            failure = self._raised(function, reply.error)
        elif isinstance(reply, protocol.Unsendable):
            summary = f"The value that {function} returned {clip(reply.reason, 200)}."
            failure = Failure("stopped", summary, cause=summary)
        elif isinstance(error, Stopped):
            failure = self._stopped(function, error)
        else:
            failure = self._wrong(check, trial)
        if call:
            name = self.program.outline.spelled[function]
            failure.call = self.reproducer.signature(name, call)
            failure.reproduce = self.reproducer.lines(name, call)
            failure.printed = clip(printable(wording.steady(call.printed)), MAX_PRINTED).rstrip()
        failure.is_property = any(each.is_generated for each in check.cases)
        return failure

    def _unwritten(self, function: str) -> Failure:
        failure = Failure("missing", f"{function} is not written yet.", cause=function)
        places = [at for name, at, _ in self.program.outline.definitions if name == function]
        if len(places) > 1:
            last = wording.where(self.upload, places[-1])
            failure.advice = f"It is defined more than once, and the last, in {last}, counts."
        return failure

    def _wrong(self, check: Check, trial: Trial) -> Failure:
        error = trial.error
        result = trial.call.result if trial.call else NOTHING
        failure = Failure("wrong", "The result is not what this check requires.")
        if isinstance(error, Mismatch):
            failure.summary = clip(str(error), 600)
            failure.expected = "" if error.expected is NOTHING else shown(error.expected)
            if result is not None:
                result = error.actual
        elif error is None:
            failure.summary = f"The result earns {trial.score:g} of {check.weight:g} points."
        elif isinstance(error, VERDICTS):
            failure.trace = clip(wording.steady(str(error)), 800)
        else:
            failure.summary = "The result is not of the kind that this check can work with."
            failure.trace = clip(f"{type(error).__name__}: {error}", 300)
        failure.returned = "" if result is NOTHING else shown(result)
        if trial.call and trial.call.result is None:
            failure.summary = f"{check.function} returned None, so it gave no result."
            failure.advice = "A function gives None when it ends without returning a value."
            failure.cause = failure.summary
        failure.figure = trial.picture() if trial.picture else None
        return failure

    def _raised(self, function: str, error: Error) -> Failure:
        places = wording.own_places(self.upload, error.frames)
        at = f" in {wording.where(self.upload, places[-1])}" if places else ""
        kind = clip(error.kind, 60)
        trace = f"{wording.quoted_lines(self.upload, places)}\n{clip(wording.headline(error), 600)}"
        summary = f"{function} raised {kind}{at}."
        advice = self._why_undefined(error) or wording.meaning_of(error)
        cause = f"{kind}{at}" if places else trace
        return Failure("raised", summary, advice=advice, trace=trace.strip(), cause=cause)

    def _why_undefined(self, error: Error) -> str:
        found = re.match(r"name '(\w+)' is not defined", error.message)
        if not found:
            return ""
        for block in self.program.outline.broken:
            if block.name == found[1]:
                place = wording.where(self.upload, block.place)
                return f"{found[1]} has a syntax error in {place}, so it was never defined."
        for stumble in self.program.stumbles.values():
            line = wording.line_at(self.upload, stumble.place)
            if re.search(rf"^(import|from) .*\b{found[1]}\b|^{found[1]} *=", line):
                place = wording.where(self.upload, stumble.place)
                return f"{found[1]} has no value because {place} failed as the file loaded."
        if found[1] in self.program.outline.guarded:
            return (
                f'{found[1]} gets its value under if __name__ == "__main__":, which does not run '
                "during grading. Move imports to the top, and take the rest from the parameters."
            )
        return ""

    def _stopped(self, function: str, stopped: Stopped) -> Failure:
        summary = f"{function} {wording.what_stopped(stopped, self.key.settings.limits)}."
        trace = wording.quoted_lines(self.upload, wording.own_places(self.upload, stopped.stack))
        return Failure("stopped", summary, trace=trace, cause=summary)

    def _broken(self, function: str) -> protocol.Broken | None:
        """The syntax error in a function, unless a whole definition of it comes later."""
        outline = self.program.outline
        name = outline.spelled[function]
        lines = [
            place.line for each, place, is_top in outline.definitions if each == name and is_top
        ]
        blocks = [block for block in outline.broken if block.name == name]
        return next((block for block in blocks if block.place.line > max(lines, default=0)), None)

    def _missing(self, function: str) -> Failure:
        outline = self.program.outline
        failure = Failure("missing", f"{outline.main} does not define {function}.", cause=function)
        if block := self._broken(function):
            at = wording.where(self.upload, block.place)
            failure.summary = f"{function} has a syntax error in {at}, so it cannot run."
            failure.trace = f"{wording.quoted_lines(self.upload, [block.place])}\n{block.error}"
            return failure
        for name, place, is_top in outline.definitions:
            if name == outline.spelled[function]:
                at = wording.where(self.upload, place)
                failure.advice = (
                    f"Its definition in {at} failed as the file loaded."
                    if is_top
                    else f"It is indented under other code in {at}. Define it at the left margin."
                )
                return failure
        taken = {name for names in self.key.settings.names().values() for name in names}
        others = {name.lower(): name for name, _, _ in outline.definitions if name not in taken}
        for near in difflib.get_close_matches(function.lower(), others, n=1):
            failure.advice = f"Did you mean {others[near]} to be {function}? The name must match."
        return failure
