"""`autograder audit`"""

import argparse

from rich.table import Table
from rich.text import Text

from autograder.authoring.assignment import find_assignment
from autograder.authoring.audit import Audit, Finding, audit
from autograder.common.text import counted, printable
from autograder.report.layout import points
from autograder.report.model import total
from autograder.report.terminal import new_console


def run(options: argparse.Namespace) -> int:
    outcome = audit(find_assignment(options.assignment), options.seeds)
    print_findings(outcome.findings)
    for result in outcome.idle_checks():
        print(f"No known mistake fails {result.id}. Add one, or ask what the check is for.")
    print(conclusion(outcome) + (f" Seeds compared: {options.seeds}." if options.seeds > 1 else ""))
    return 0 if outcome.passed else 1


def print_findings(findings: list[Finding]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in ("Kind", "Solution", "Score", "BestReading"):
        table.add_column(
            heading, justify="right" if heading == "Score" else "left", overflow="fold"
        )
    for finding in findings:
        sample = finding.sample
        verdict = Text(f"ok: {sample.function}, hinted" if sample.function else "ok", "green")
        if finding.misses:
            verdict = Text(printable("MISS: " + "; ".join(finding.misses)), "red")
        table.add_row(sample.kind, sample.name, points(*total(finding.results)), verdict)
    new_console().print(table)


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
