"""Adding a diagnosis to each failed visible check, once all the scores and hints are settled."""

import re
from contextlib import suppress

import pytest

from autograder.feedback.diagnosis.examination import Examination, Findings
from autograder.feedback.diagnosis.reruns import Reruns
from autograder.feedback.snippets import Snippets
from autograder.grading.key import Key
from autograder.grading.reading import ReadingResult
from autograder.report.model import CheckReport
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget
from autograder.worker.diagnosis_messages import Suggestion

# Counts bound the work. The clock only ends what they cannot see, such as a wait inside a library,
# and whatever it cuts short is not reported. These are shares of the limits for scoring.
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
        self.backstop = Budget(SHARE_OF_RUN * key.settings.limits.run_seconds)
        self._findings: dict[str, tuple[Findings, int]] = {}  # With the worker that they are from.

    def is_worth_examining(self, part: str) -> bool:
        """A known mistake needs nothing more, unless it may really be another part's."""
        if not any(report.hint for report in self.failed[part]):
            return True
        names = (self.program.outline.spelled[other] for other in self.failed if other != part)
        return any(re.search(rf"(?<!def )\b{name}\(", self.code) for name in names)

    def findings(self, part: str) -> Findings:
        if part not in self._findings:
            self._findings[part] = Findings(), 0  # In case two parts call each other.
            with suppress(*_ANY_TROUBLE):
                self._findings[part] = self._examine(part), self.program.workers_started
        return self._findings[part][0]

    def record(self, report: CheckReport, findings: Findings) -> None:
        assert report.failure
        if findings.depends_on:
            report.failure.depends_on = findings.depends_on
            return
        report.diagnosis = findings.diagnoses.get(report.id)
        if sequence := findings.sequences.get(report.id):
            earlier, own = sequence
            reading = self.readings[report.function][0]
            with suppress(*_ANY_TROUBLE):
                failure = reading.explainer.failure(self.checks[report.id], own)
                snippets = Snippets(self.key, reading.context.answers, self.program)
                failure.call, failure.reproduce = snippets.of(earlier, own)
                report.failure = failure

    def _examine(self, part: str) -> Findings:
        kinds = {report.failure.kind for report in self.failed[part] if report.failure}
        if part not in self.program.outline.written or not kinds - {"missing", "fault"}:
            return Findings()
        limits = self.key.settings.limits
        seconds = limits.function_seconds
        if "stopped" in kinds:
            if not re.search(r"\bwhile\b", self.code):  # It would only be stopped once more.
                return Findings()
            seconds = SHARE_OF_CALL_AFTER_A_HANG * limits.call_seconds
        backstop = Budget(seconds, self.backstop)
        mistakes = [mistake for mistake in self.key.mistakes if mistake.function == part]
        best = max(reading.score(with_secrets=False) for reading in self.readings[part])
        examinations: list[Examination] = []
        for reading in self.readings[part]:
            if reading.score(with_secrets=False) == best:
                examination = Examination(Reruns(part, reading, backstop), self.graded, mistakes)
                if self._explains(examination, is_brief=bool(examinations)):
                    examinations = [examination]
                    break
                examinations.append(examination)
        if not examinations[0].findings.depends_on and not examinations[0].findings.repair:
            examinations[0].by_observing()
        return examinations[0].findings

    def _explains(self, examination: Examination, is_brief: bool) -> bool:
        """Whether the fault is traced to another part, or to an edit in this one."""
        findings, part = examination.findings, examination.reruns.part
        spelled = self.program.outline.spelled
        errors = [each.review.raised for each in examination.failing if each.review.raised]
        absent = [
            other for other in self.failed if any(e.unknown == spelled[other] for e in errors)
        ]
        given: list[Suggestion] = []
        for other in [*examination.suggested.calls, *absent]:
            if other not in self.failed or other == part:
                continue
            if other in absent or other not in self.program.outline.written:
                findings.depends_on = other
                return True
            repair = self.findings(other).repair
            if not repair or self._findings[other][1] != examination.reruns.worker:
                diagnosis = examination.sentences.of_call_to(other)
                findings.diagnoses = {report.id: diagnosis for report in self.failed[part]}
                return True
            given += [edit for edit in repair if edit not in given]
            if examination.search().passes_all(given):
                findings.depends_on, findings.repair = other, given
                return True
        return examination.by_editing(given, is_brief)
