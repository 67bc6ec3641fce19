"""The Report as Gradescope's results.json."""

from typing import Any

import msgspec

from autograder.common.text import printable
from autograder.report.blocks import Block, Code, Text
from autograder.report.html import fragment
from autograder.report.layout import Layout, cause_of, function_title
from autograder.report.model import CheckReport, Report

MAX_OUTPUT = 50_000  # Gradescope cuts the middle out of one that is twice as long.


def results_json(report: Report) -> bytes:
    # Whoever can see a check also sees the visible ones and those of the same visibility, so its
    # text ("Same cause as check 2.1") may refer to these and no others.
    visibilities = {"visible", *(result.visibility for result in report.results)}
    layouts = {each: Layout(report, also_visible=each) for each in visibilities}
    results: dict[str, Any] = {
        "score": report.score,
        "execution_time": round(report.seconds, 2),
        "output": _output(_summary(layouts["visible"])),
        "output_format": "html",
        "test_output_format": "html",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {
            "file": printable(report.file),
            "key": report.key,
            "confinement": report.confinement,
            "versions": report.versions,
            "grader_fault": report.has_fault,
            "excused": report.excused,
        },
        "tests": [_test(layouts[result.visibility], result) for result in report.results],
    }
    if report.only:
        results["extra_data"]["only"] = report.only
    entries = [result.leaderboard for result in report.results if result.leaderboard]
    if entries:
        results["leaderboard"] = [
            {"name": name, "value": value, "order": order} for name, order, value in entries
        ]
    return msgspec.json.format(msgspec.json.encode(results), indent=1) + b"\n"


def _output(blocks: list[Block]) -> str:
    """The blocks as HTML. If that is too long, whole blocks are dropped, so no tag is cut."""
    parts = [fragment([block]) for block in blocks]
    while len("\n".join(parts)) > MAX_OUTPUT:
        parts.remove(max(parts, key=len))
    return "\n".join(parts)


def _summary(layout: Layout) -> list[Block]:
    if not layout.was_graded:
        return [*layout.why_not_graded(), *layout.score(), *layout.notes()]
    blocks: list[Block] = [*layout.score(), *layout.all_passed()]
    if first := layout.first_problem:
        # Gradescope lists the checks in order, so the cause would otherwise be far down.
        cause = cause_of(first.example)
        sentences = [first.failure.summary, *(b.text for b in cause if isinstance(b, Text))]
        blocks += [layout.first_problem_title(), Text(" ".join(sentences), "hint")]
        blocks += [block for block in cause if isinstance(block, Code)]
    return [*blocks, layout.table(), *layout.notes(), *layout.files()]


def _test(layout: Layout, result: CheckReport) -> dict[str, Any]:
    extra: dict[str, Any] = {"id": result.id}
    if result.hint:
        extra["mistake"] = result.hint.mistake
    if result.failure and (diagnosis := result.diagnosis):
        text = printable(diagnosis.text)
        extra["diagnosis"] = {"kind": diagnosis.kind, "text": text, "line": diagnosis.line}
    return {
        "number": result.number,
        "name": f"{function_title(result.function)}: {result.title}",
        "score": round(result.score, 6),
        "max_score": result.max_score,
        "status": "failed" if result.failure else "passed",
        "output": _output(layout.details(result)),
        "output_format": "html",
        "tags": [result.function, *result.tags],
        "visibility": result.visibility,
        "extra_data": extra,
    }
