"""Filling in a Report, which lists every check of the key whatever happened."""

from autograder.common.versions import installed_versions
from autograder.feedback import wording
from autograder.feedback.file_checks import Findings, file_results
from autograder.grading.key import Key, Mistake
from autograder.grading.reading import CheckResult
from autograder.report.model import CheckReport, Failure, Hint, Report


def result_of(run: CheckResult, mistake: Mistake | None = None) -> CheckReport:
    check, failure = run.check, run.failure
    if failure and check.hide_errors and failure.kind != "fault":
        failure, mistake = Failure("wrong", check.hide_errors, is_withheld=True), None
    entry = None
    if check.leaderboard and run.leaderboard is not None:
        entry = (*check.leaderboard, run.leaderboard)
    return CheckReport(
        id=check.id,
        number=check.number,
        title=check.title,
        function=check.function,
        score=run.score,
        max_score=check.weight,
        visibility=check.visibility,
        tags=check.tags,
        failure=failure,
        hint=Hint(mistake.name, mistake.hint) if failure and mistake else None,
        printed="" if check.hide_errors else wording.steady(run.printed),
        skipped=check.skipped,
        leaderboard=entry,
    )


def new_report(
    key: Key, results: list[CheckReport], findings: Findings, otherwise: Failure | None = None
) -> Report:
    return Report(
        title=key.settings.title,
        results=results + file_results(key.settings, findings, otherwise),
        left_out=key.left_out,
        key=key.fingerprint,
        versions=installed_versions(),
    )


def ungraded(key: Key, reason: str, is_fault: bool = False) -> Report:
    """The report when nothing could be run: the upload was refused, or the grader is at fault."""
    failure = Failure("fault" if is_fault else "missing", "Not run.")
    results = [result_of(CheckResult(check, 0, failure=failure)) for check in key.checks]
    report = new_report(key, results, {}, failure)
    report.refusal, report.fault = ("", reason) if is_fault else (reason, "")
    return report
