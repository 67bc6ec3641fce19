"""Adding a diagnosis to each failed visible check, once all the scores and hints are settled."""

import re
from contextlib import suppress

import pytest

from autograder.feedback.diagnosis.examination import Examination, Findings
from autograder.feedback.diagnosis.reruns import Reruns
from autograder.feedback.snippets import snippet
from autograder.grading.key import Key
from autograder.grading.reading import ReadingResult
from autograder.report.model import CheckReport
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget
from autograder.worker.diagnosis_messages import Suggestion

# A diagnosis is bounded by counting its effort. These time limits, which are shares of those for
# scoring, only stop what is not counted, such as a wait inside a library.
SHARE_OF_RUN = 0.3
SHARE_OF_CALL_AFTER_A_HANG = 0.5
# pytest's own outcomes, which a fixture may raise, are not Exceptions.
_ANY_TROUBLE = (Exception, pytest.fail.Exception, pytest.skip.Exception)


def diagnose(
    key: Key, program: Program, failing: dict[str, list[ReadingResult]], results: list[CheckReport]
) -> None:
    """`failing` has each imperfect part, under each reading that was tried."""
    diagnoser = _Diagnoser(key, program, failing, results)
    for part, reports in diagnoser.failed.items():
        if diagnoser.is_worth_examining(part):
            findings = diagnoser.findings(part)
            for report in reports:
                diagnoser.record(report, findings)


class _Diagnoser:
    def __init__(
        self,
        key: Key,
        program: Program,
        readings: dict[str, list[ReadingResult]],
        results: list[CheckReport],
    ) -> None:
        self.key, self.program, self.readings = key, program, readings
        self.checks = {check.id: check for check in key.checks if not check.is_secret}
        self.graded = [
            part for part in key.settings.functions if part in {r.function for r in results}
        ]
        self.failed: dict[str, list[CheckReport]] = {}
        for result in results:
            if result.failure and result.id in self.checks and result.function in readings:
                self.failed.setdefault(result.function, []).append(result)
        self.code = "\n".join(source.text for source in program.upload.sources.values())
        self.time_limit = Budget(SHARE_OF_RUN * key.settings.limits.run_seconds)
        self._findings: dict[str, Findings] = {}

    def is_worth_examining(self, part: str) -> bool:
        """A part with a hint needs no diagnosis, unless another failing part may be the cause."""
        if not any(report.hint for report in self.failed[part]):
            return True
        names = (self.program.outline.spelled[other] for other in self.failed if other != part)
        return any(re.search(rf"(?<!def )\b{name}\(", self.code) for name in names)

    def findings(self, part: str) -> Findings:
        if part not in self._findings:
            self._findings[part] = Findings()  # Ends the recursion if two parts call each other.
            with suppress(*_ANY_TROUBLE):
                self._findings[part] = self._examine(part)
        return self._findings[part]

    def record(self, report: CheckReport, findings: Findings) -> None:
        assert report.failure
        if findings.depends_on:
            report.failure.depends_on = findings.depends_on
            return
        report.diagnosis = findings.diagnoses.get(report.id)
        if cases := findings.sequences.get(report.id):
            reading = self.readings[report.function][0]
            with suppress(*_ANY_TROUBLE):
                failure = reading.explainer.failure(self.checks[report.id], cases[-1])
                answers = reading.context.answers
                failure.call, failure.reproduce = snippet(self.key, answers, self.program, *cases)
                report.failure = failure

    def _examine(self, part: str) -> Findings:
        kinds = {report.failure.kind for report in self.failed[part] if report.failure}
        if part not in self.program.outline.written or not kinds - {"missing", "fault"}:
            return Findings()
        limits = self.key.settings.limits
        seconds = limits.function_seconds
        if "stopped" in kinds:
            if not re.search(r"\bwhile\b", self.code):  # With no loop to find, it would hang again.
                return Findings()
            seconds = SHARE_OF_CALL_AFTER_A_HANG * limits.call_seconds
        time_limit = Budget(seconds, self.time_limit)
        mistakes = [mistake for mistake in self.key.mistakes if mistake.function == part]
        best = max(reading.score(with_secrets=False) for reading in self.readings[part])
        examinations = (
            Examination(Reruns(part, reading, time_limit, self.graded), mistakes)
            for reading in self.readings[part]
            if reading.score(with_secrets=False) == best
        )
        # Of the readings that tie, the first is examined in full, and the others only briefly.
        chosen = next(examinations)
        if not self._explains(chosen, is_brief=False):
            chosen = next((e for e in examinations if self._explains(e, is_brief=True)), chosen)
        if not (chosen.findings.depends_on or chosen.findings.repair):
            chosen.by_observing()
        return chosen.findings

    def _explains(self, examination: Examination, is_brief: bool) -> bool:
        """Whether the fault is traced to another part, or to an edit in this one."""
        findings, part = examination.findings, examination.reruns.part
        spelled = self.program.outline.spelled
        errors = [each.review.raised for each in examination.failing if each.review.raised]
        absent = [  # The parts that this one uses, but that are not defined.
            other for other in self.failed if any(e.unknown == spelled[other] for e in errors)
        ]
        given: list[Suggestion] = []  # The repairs of the failing parts that this one calls.
        for other in [*examination.suggested.calls, *absent]:
            if other not in self.failed or other == part:
                continue
            if other in absent or other not in self.program.outline.written:
                findings.depends_on = other
                return True
            theirs = self.findings(other)
            if not theirs.repair or theirs.worker != findings.worker:
                diagnosis = examination.sentences.of_call_to(other)
                findings.diagnoses = {report.id: diagnosis for report in self.failed[part]}
                return True
            given += [edit for edit in theirs.repair if edit not in given]
            if examination.search().passes_all(given):
                findings.depends_on, findings.repair = other, given
                return True
        return examination.by_editing(given, is_brief)
