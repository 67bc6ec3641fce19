"""What the tests of `autograder grade-class` share. Everyone in them is made up."""

import csv
import zipfile

from harness import AUTOGRADER, run
from toy import CHECK, toy

WRONG = "def double(x):\n    return x\n"
BREAKS_THE_CHECK = "def double(x):\n    return -1\n"
SECRET = "987654321"
SETTINGS = """
diagnosis = false
limits = {call_seconds = 1}
rules.max_attempts = 3
rules.late_penalty = {percent_per_day = 10}
"""
MORE_CHECKS = f"""
    @weight(0)
    @visibility("hidden")
    def test_a_secret(student):
        assert_same(student.double({SECRET}), 2 * {SECRET})

    @weight(0)
    def test_that_can_break(student):
        from autograder.common.errors import GraderFault

        answer = student.double(4)
        if answer == -1:
            raise GraderFault("This check has a bug.")
        assert_same(answer, 8)
"""


def class_assignment(once):
    """Out of 10, with rules, a hidden check, a known mistake and a check that can break."""
    mistake = '"""That is three times the number."""\ndef double(x):\n    return 3 * x\n'
    more = {"reference_solution/mistakes/tripled.py": mistake}
    return once("class", lambda folder: toy(folder, CHECK + MORE_CHECKS, SETTINGS, more=more))


def grade_class(export, out, *arguments, jobs=1, **options):
    """With one process by default, since starting another costs more than a small class does."""
    return run(
        AUTOGRADER, "grade-class", export, "--out", out, "--jobs", jobs, *arguments, **options
    )


def rows(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def column(out, name):
    return {id: row[name] for id, row in rows(out).items()}


def feedback_zip(out):
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}
