"""Judging how an assignment's own solutions fare, to show that its checks tell right from wrong."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from autograder.authoring.assignment import Assignment
from autograder.authoring.audit_results import CheckGrade, Sample, Samples, table_score
from autograder.authoring.key_cache import CachedKey
from autograder.common.text import listing
from autograder.grading.key import Check, Key


@dataclass
class Finding:
    sample: Sample  # As graded with Gradescope's key.
    score: float
    misses: list[str]


@dataclass
class Audit:
    key: Key
    kit_key: Key
    findings: list[Finding]
    table_earns: dict[str, float]  # For each check, what a table of the kit's answers gets from it.
    file_checks: list[CheckGrade]  # The reference's, if they carry points.

    @property
    def passed(self) -> bool:
        return not any(finding.misses for finding in self.findings)

    @property
    def points(self) -> float:
        return sum(check.weight for check in self.key.checks)

    def idle_checks(self) -> list[Check]:
        """The checks that no known mistake fails."""
        mistakes = [each.sample for each in self.findings if each.sample.kind == "mistake"]
        caught = {check.id for sample in mistakes for check in sample.checks if check.kind}
        return [each for each in self.key.checks if each.id not in caught and not each.skipped]


def audit(assignment: Assignment, seeds: int = 1) -> Audit:
    """Audit Gradescope's key and the kit's, then compare the scores on further seeds."""
    first = assignment.settings.seed
    wanted = [CachedKey(assignment), CachedKey(assignment, for_kit=True)]
    wanted += [CachedKey(assignment, seed=first + step) for step in range(1, seeds)]
    with ThreadPoolExecutor(2) as threads:
        main, kit, *others = threads.map(lambda key: key.from_process("audit", Samples), wanted)
    checks = {check.id: check for check in main.key.checks}
    findings = []
    for index, sample in enumerate(main.samples):
        misses = _misses(sample, main.key)[:3]
        misses += _differences("in the kit", sample, kit.samples[index], checks)
        for step, other in enumerate(others, 1):
            misses += _differences(
                f"with seed {first + step}", sample, other.samples[index], checks
            )
        lost = sum(checks[check.id].weight - check.score for check in sample.checks)
        findings.append(Finding(sample, sum(c.weight for c in checks.values()) - lost, misses))
    table_earns = table_score(main.key, main.exposures, kit.exposures)
    return Audit(main.key, kit.key, findings, table_earns, main.file_checks)


def _misses(sample: Sample, key: Key) -> list[str]:
    failed = [check for check in sample.checks if check.kind]
    for check in failed:
        if check.kind in ("refused", "fault"):
            return [check.cause]
    if sample.kind == "template":
        return [f"earns points from {check.id}" for check in sample.checks if check.score]
    if sample.kind != "mistake":
        return [f"fails {check.id}: {check.cause}{_advice(check)}" for check in failed]
    checks = {check.id: check for check in key.checks}
    if all(check.score == checks[check.id].weight for check in sample.checks):
        return ["loses no points: add a case that catches it"]
    hints = {_hint(sample, check, checks) for check in failed} - {""}
    if hints - {sample.mistake}:
        return [f"gets the hint of {listing(sorted(hints))}"]
    # A broken rule is explained by its own message, and @hide_errors wants no explanation.
    if hints or all(check.kind == "forbidden" or checks[check.id].hide_errors for check in failed):
        return []
    return [
        "gets no hint: it behaves exactly like another mistake (merge the two), or only ever "
        "returns None or is stopped"
    ]


def _advice(check: CheckGrade) -> str:
    if "FileNotFoundError" not in check.cause:
        return ""
    return (
        " Gradescope has only the data files in student_template/, and those that a check passes."
    )


def _hint(sample: Sample, grade: CheckGrade, checks: dict[str, Check]) -> str:
    check = checks[grade.id]
    return sample.hints[check.is_secret] if grade.kind and not check.hide_errors else ""


def _differences(where: str, ours: Sample, theirs: Sample, checks: dict[str, Check]) -> list[str]:
    """The first check on which the other key gives another score or hint."""
    expected = {check.id: check for check in ours.checks}
    for check in theirs.checks:
        if check.score != (score := expected[check.id].score):
            return [
                f"{where}, {check.id} gives {check.score:g} and not {score:g}. The score depends "
                "on which cases are drawn: add an @example that fails this solution, or if it "
                "should pass, widen the tolerance or draw cases further from the threshold"
            ]
        if _hint(theirs, check, checks) != _hint(ours, expected[check.id], checks):
            return [
                f"{where}, its hint differs. Add an @example that tells it from the other mistakes"
            ]
    return []
