"""The Report as Gradescope's results.json."""

from typing import Any

import msgspec

from autograder.common.text import printable
from autograder.report.html import fragment
from autograder.report.layout import Layout, function_title
from autograder.report.model import CheckReport, Report


def results_json(report: Report) -> bytes:
    layout = Layout(report)
    results: dict[str, Any] = {
        "score": report.score,
        "execution_time": round(report.seconds, 2),
        "output": fragment(layout.summary()),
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
        "tests": [_test(layout, result) for result in report.results],
    }
    entries = [result.leaderboard for result in report.results if result.leaderboard]
    if entries:
        results["leaderboard"] = [
            {"name": name, "value": value, "order": order} for name, order, value in entries
        ]
    return msgspec.json.format(msgspec.json.encode(results), indent=1) + b"\n"


def _test(layout: Layout, result: CheckReport) -> dict[str, Any]:
    return {
        "number": result.number,
        "name": f"{function_title(result.function)}: {result.title}",
        "score": round(result.score, 6),
        "max_score": result.max_score,
        "status": "failed" if result.failure else "passed",
        "output": fragment(layout.details(result)),
        "output_format": "html",
        "tags": [result.function, *result.tags],
        "visibility": result.visibility,
        "extra_data": {"id": result.id} | ({"mistake": result.hint.mistake} if result.hint else {}),
    }
