"""Grading an assignment's own solutions, to show that its checks tell right from wrong."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from typing import Literal

from autograder.authoring.assignment import Assignment, answer_folders
from autograder.authoring.key_cache import key_for
from autograder.authoring.solutions import known_mistakes
from autograder.common.settings import FILE
from autograder.common.text import listing
from autograder.deploy.startup import run_grader
from autograder.grader import Grader
from autograder.grading.key import Key
from autograder.intake.read import read_path
from autograder.intake.upload import Upload
from autograder.report.model import CheckReport, Report, total


@dataclass
class Sample:
    kind: Literal["reference", "accepted", "template", "mistake"]
    name: str
    read: Callable[[], Upload]
    function: str = ""
    mistake: str = ""


@dataclass
class Finding:
    sample: Sample
    results: list[CheckReport]  # Of the functions' checks, on Gradescope's key.
    misses: list[str] = field(default_factory=list)


@dataclass
class Audit:
    key: Key
    kit_key: Key
    findings: list[Finding]

    @property
    def passed(self) -> bool:
        return not any(finding.misses for finding in self.findings)

    def idle_checks(self) -> list[CheckReport]:
        """The checks that no known mistake fails."""
        caught = {
            result.id
            for finding in self.findings
            for result in finding.results
            if result.failure and finding.sample.kind == "mistake"
        }
        return [r for r in self.findings[0].results if r.id not in caught and not r.skipped]


def audit(assignment: Assignment, seeds: int = 1) -> Audit:
    """Audit Gradescope's key and the kit's, then compare the scores on further seeds."""
    first = assignment.settings.seed
    wanted = [(False, first), (True, first), *((False, first + step) for step in range(1, seeds))]
    with ThreadPoolExecutor(2) as threads:
        keys = list(threads.map(lambda each: key_for(assignment, *each), wanted))
    with ProcessPoolExecutor(2, get_context("spawn")) as processes:
        main, kit, *others = processes.map(partial(_grade_samples, assignment), keys)
    findings = []
    for index, sample in enumerate(_samples(assignment)):
        finding = Finding(sample, _graded(main[index]), _misses(sample, main[index]))
        visible = [result for result in finding.results if result.visibility == "visible"]
        finding.misses += _differences("in the kit", visible, _graded(kit[index]))
        for step, reports in enumerate(others, 1):
            where = f"with seed {first + step}"
            finding.misses += _differences(where, finding.results, _graded(reports[index]))
        findings.append(finding)
    return Audit(keys[0], keys[1], findings)


def _samples(assignment: Assignment) -> list[Sample]:
    read = partial(read_path, settings=assignment.settings)
    samples = [Sample("reference", assignment.reference.name, partial(read, assignment.reference))]
    samples += [
        Sample("accepted", path.stem, partial(read, path)) for path in assignment.accepted()
    ]
    samples.append(Sample("template", assignment.template.name, partial(read, assignment.template)))
    for known in known_mistakes(assignment):
        for variant, upload in known.variants.items():
            suffix = variant.removeprefix(known.function).replace("_", " ")
            name = known.path.stem + (f" ({suffix.strip()})" if suffix else "")
            as_is = partial(lambda upload: upload, upload)
            samples.append(Sample("mistake", name, as_is, known.function, known.path.stem))
    return samples


def _grade_samples(assignment: Assignment, key: Key) -> list[Report]:
    def grade_all(grader: Grader) -> list[Report]:
        return [grader.grade(sample.read, any_reading=True) for sample in _samples(assignment)]

    return run_grader(key.settings, lambda: key, grade_all, answer_folders(assignment.root))


def _graded(report: Report) -> list[CheckReport]:
    return [result for result in report.results if result.function != FILE]


def _misses(sample: Sample, report: Report) -> list[str]:
    results = _graded(report)
    failed = [(result, result.failure) for result in results if result.failure]
    faults = [failure.trace for _, failure in failed if failure.kind == "fault"]
    if report.refusal or faults:
        return [report.refusal or faults[0]]
    if sample.kind == "template":
        return [f"earns points from {result.id}" for result in results if result.score]
    misses = [
        f"fails {result.id}: {failure.summary}"
        for result, failure in failed
        if result.function != sample.function
    ]
    if sample.kind == "mistake":
        earned, possible = total([r for r in results if r.function == sample.function])
        hints = {result.hint.mistake for result, _ in failed if result.hint}
        if earned == possible:
            misses.append("loses no points: add a case that catches it")
        elif hints - {sample.mistake}:
            misses.append(f"gets the hint of {listing(sorted(hints))}")
        elif not hints and not all(failure.is_withheld for _, failure in failed):
            misses.append(
                "gets no hint: it behaves exactly like another mistake (merge the two), or only "
                "ever raises, returns None or is stopped"
            )
    return misses[:3]


def _differences(where: str, expected: list[CheckReport], results: list[CheckReport]) -> list[str]:
    return [
        f"{where}, {ours.id} gives {theirs.score:g} and not {ours.score:g}"
        if ours.score != theirs.score
        else f"{where}, its hint differs"
        for ours, theirs in zip(expected, results, strict=True)
        if (ours.score, ours.hint) != (theirs.score, theirs.hint)
    ][:1]
