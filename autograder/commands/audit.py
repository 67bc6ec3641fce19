"""`autograder audit`"""

import argparse

from rich.table import Table
from rich.text import Text

from autograder.authoring.assignment import find_assignment
from autograder.authoring.audit import Audit, Finding, audit
from autograder.common.text import counted, printable
from autograder.report.layout import points
from autograder.report.terminal import new_console


def run(options: argparse.Namespace) -> int:
    outcome = audit(find_assignment(options.assignment), options.seeds)
    print_findings(outcome.findings, outcome.points)
    for check in outcome.idle_checks():
        print(f"No known mistake fails {check.id}. Add one, or ask what the check is for.")
    print(remarks(outcome))
    print(conclusion(outcome) + (f" Seeds compared: {options.seeds}." if options.seeds > 1 else ""))
    return 0 if outcome.passed else 1


def print_findings(findings: list[Finding], possible: float) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in ("Kind", "Solution", "Score", "Verdict"):
        table.add_column(
            heading, justify="right" if heading == "Score" else "left", overflow="fold"
        )
    for finding in findings:
        sample = finding.sample
        how = "hinted" if any(sample.hints) else "caught"
        verdict = Text(f"ok: {sample.function}, {how}" if sample.function else "ok", "green")
        if finding.misses:
            verdict = Text(printable("MISS: " + "; ".join(finding.misses)), "red")
        table.add_row(sample.kind, sample.name, points(finding.score, possible), verdict)
    new_console().print(table)


def remarks(outcome: Audit) -> str:
    """What an instructor should know, though it does not fail the audit."""
    lines = []
    if possible := outcome.key.settings.file_points():
        earned = sum(check.score for check in outcome.file_checks)
        lines.append(
            f"On the file checks, the reference earns {earned:g} of {possible:g} more points."
        )
        lines += [f"  {printable(check.cause)}" for check in outcome.file_checks if check.kind]
    return "\n".join([*lines, _about_a_table(outcome)])


def _about_a_table(outcome: Audit) -> str:
    earned = sum(outcome.table_earns.values())
    text = (
        f"A table of the kit's answers would earn {earned:g} of {outcome.points:g} points on "
        "Gradescope."
    )
    if earned <= outcome.points / 6 + 1e-9:
        return text
    checks = "".join(f"\n  {printable(check)}" for check in outcome.table_earns)
    return f"{text} To lower that, give these checks drawn cases that need right answers:{checks}"


def conclusion(outcome: Audit) -> str:
    if not outcome.passed:
        missed = sum(bool(finding.misses) for finding in outcome.findings)
        return f"The audit failed for {counted(missed, 'solution')}."
    samples = [finding.sample for finding in outcome.findings]
    right = sum(sample.kind in ("reference", "accepted") for sample in samples)
    mistakes = {sample.mistake for sample in samples} - {""}
    return (
        f"The audit passed: {counted(right, 'right solution')}, the template and "
        f"{counted(len(mistakes), 'known mistake')}, with the same scores in the kit."
    )
