"""run_autograder: there is always a result, and the course's rules follow the metadata."""

import pytest
from harness import AUTOGRADER, Gradescope, feedback, succeed
from scenarios.scenario import LONG
from toy import DOUBLE, toy

RULES = """
rules.early_bonus = {points_per_day = 1, max_points = 3}
rules.late_penalty = {percent_per_day = 10, grace_minutes = 15}
rules.max_attempts = 2
"""
DUE = "2027-03-10T12:00:00.000000-05:00"


@pytest.fixture
def gradescope(once, folder):
    built = once("rules", lambda out: succeed(AUTOGRADER, "build", cwd=toy(out, settings=RULES)))
    return Gradescope(folder, built / "dist/autograder.zip")


def at(time, due_dates=(DUE,), previous=()):
    return {
        "created_at": f"2027-03-{time}",
        "assignment": {"due_date": DUE, "late_due_date": None, "total_points": "10.0"},
        "users": [{"sid": None, "assignment": {"due_date": due}} for due in due_dates],
        "previous_submissions": list(previous),
    }


def attempt(day, score, **more):
    return {"submission_time": f"2027-03-0{day}T09:00:00-05:00", "score": score, **more}


ON_TIME, LATE = "10T11:59:00-05:00", "12T09:00:00-05:00"
EXTENDED = "2027-03-12T09:30:00-05:00"
FAULTED = {"extra_data": {"grader_fault": True}}
CASES = {
    "on time": (at(ON_TIME), 10, "attempt 1 of 2"),
    "36 hours early, in another zone": (at("09T05:00:00Z"), 11.5, "+1.5. Early bonus"),
    "a week early": (at("03T12:00:00-05:00"), 13, "+3. Early bonus"),
    "within the grace period": (at("10T12:15:00-05:00"), 10, ""),
    "just after it": (at("10T12:15:01-05:00"), 9, "-1. Late penalty: 10% off for 1 day"),
    "two days late, with no users": (at(LATE, ()), 8, "20% off"),
    "an extension": (at(LATE, [EXTENDED]), 10, ""),
    "a partner's extension": (at(LATE, [DUE, EXTENDED]), 10, ""),
    "an unreadable extension": (at(LATE, [DUE, "soon"]), 10, ""),
    "a third attempt": (at(ON_TIME, previous=[attempt(2, "7.0"), attempt(1, 9)]), 7, "Only 2"),
    "after the autograder's error": (
        at(ON_TIME, previous=[attempt(1, 9, results=None), attempt(2, 0, autograder_error=True)]),
        10,
        "attempt 2 of 2",
    ),
    "after the grader's fault": (
        at(ON_TIME, previous=[attempt(1, 9, results={}), attempt(2, 0, results=FAULTED)]),
        10,
        "attempt 2 of 2",
    ),
    "an unreadable earlier score": (at(ON_TIME, previous=[attempt(1, 2), attempt(2, "?")]), 10, ""),
    "no metadata": (None, 10, ""),
    "broken metadata": ('{"created_at": ', 10, ""),
    "odd metadata": ({"created_at": 5, "users": "x", "previous_submissions": [None]}, 10, ""),
}


@pytest.mark.parametrize("name", CASES)
def test_the_rules(name, gradescope):
    metadata, score, line = CASES[name]
    results = gradescope.run({"toy.py": DOUBLE}, metadata)
    assert (results["score"], line in feedback(results)) == (score, True)
    assert ("Adjustment" in results["output"]) == (score != 10)


def test_an_early_stub_earns_no_bonus(gradescope):
    assert gradescope.run({"toy.py": "def double(x): pass"}, at("03T12:00:00Z"))["score"] == 0


@pytest.mark.parametrize("lost", ["venv", "source/answers.key"])
def test_a_broken_image_still_gives_a_result(gradescope, lost):
    (gradescope.root / lost).unlink()
    results = gradescope.run({"toy.py": DOUBLE})
    assert (results["score"], results["extra_data"]["grader_fault"]) == (0, True)
    assert "not your fault" in results["output"]


def test_it_keeps_ahead_of_gradescopes_deadline(gradescope):
    upload = {"toy.py": f"def double(x):\n    while {LONG}: pass"}
    results = gradescope.run(upload, env={"TIMEOUT_SECONDS": "10"})
    assert "ran out of time" in feedback(results)
    assert results["execution_time"] < 10
