"""Calls that are sent before their cases begin change no grade, and no word of the feedback."""

import pytest
from batch import results_by_name
from harness import feedback
from toy import toy

CHECKS = """
    from autograder.inputs import examples

    @weight(1)
    @examples(x=range(1, 10))
    def test_small(student, x):
        if (result := student.double(x)) is None:  # A turn that the reference never takes.
            result = student.double(x + 0.0)
        assert_same(result, 2 * x)

    @weight(2)
    @examples(x=range(21, 30))
    def test_larger(student, x):
        assert_same(student.double(x), 2 * x)
"""


def right_unless(**bodies):
    lines = "".join(f"    if repr(x) == '{x[1:]}':\n        {body}\n" for x, body in bodies.items())
    return f"import os, time\ndef double(x):\n{lines}    return 2 * x\n"


# For each: the code, its score, and the input that its feedback shows.
SUBMISSIONS = {
    "wrong": (right_unless(x5="return 0"), 2, "double(5)"),
    "hangs": (right_unless(x5="time.sleep(60)"), 2, "double(5)"),
    "loops": (right_unless(x5="while True: pass", x6="while True: pass"), 2, "double(5)"),
    "crashes": (right_unless(x5="os.abort()"), 2, "double(5)"),
    "wrong_then_hangs": (right_unless(x4="return 0", x6="time.sleep(60)"), 2, "double(4)"),
    "wrong_then_crashes": (right_unless(x4="return 0", x6="os.abort()"), 2, "double(4)"),
    "needs_a_second_call": (right_unless(x5="return None"), 3, ""),
    # Each call has a limit of its own, though they travel together.
    "slow_thrice": (right_unless(**dict.fromkeys(("x4", "x5", "x6"), "time.sleep(0.5)")), 3, ""),
}


@pytest.fixture(scope="module")
def graded(once):
    settings = "diagnosis = false\nlimits.call_seconds = 1"
    uploads = {name: {"toy.py": each[0]} for name, each in SUBMISSIONS.items()}
    return results_by_name(once, "ahead", lambda out: toy(out, CHECKS, settings), uploads)


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_each_failure_is_charged_to_its_own_case(name, graded):
    _, score, shown = SUBMISSIONS[name]
    results = graded[name]
    assert (results["score"], results["extra_data"]["grader_fault"]) == (score, False)
    assert shown in feedback(results)
