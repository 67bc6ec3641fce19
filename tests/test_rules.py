"""The course's rules follow Gradescope's metadata.

A few cases go through run_autograder. The rest call what it calls, which takes no new process.
"""

import json

import pytest
from harness import AUTOGRADER, Gradescope, feedback, succeed
from hypothesis import given
from hypothesis import strategies as st
from toy import DOUBLE, toy

from autograder.common.settings import EarlyBonus, LatePenalty, Rules
from autograder.deploy.rules import apply_rules, read_timing
from autograder.report.gradescope import results_json
from autograder.report.model import CheckReport, Report

RULES = """
rules.early_bonus = {points_per_day = 1, max_points = 3}
rules.late_penalty = {percent_per_day = 10, grace_minutes = 15}
rules.max_attempts = 2
"""
SAME_RULES = {
    "early_bonus": EarlyBonus(points_per_day=1, max_points=3),
    "late_penalty": LatePenalty(percent_per_day=10, grace_minutes=15),
    "max_attempts": 2,
}
DUE = "2027-03-10T12:00:00.000000-05:00"


@pytest.fixture
def gradescope(once, folder):
    built = once(
        "course rules", lambda out: succeed(AUTOGRADER, "build", cwd=toy(out, settings=RULES))
    )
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
    "a null score among three": (
        at(ON_TIME, previous=[attempt(1, 2), attempt(2, None), attempt(3, 4)]),
        4,
        "Only 2",
    ),
    "a null score that the results give": (
        at(ON_TIME, previous=[attempt(1, 2), attempt(2, None, results={"score": 3})]),
        3,
        "Only 2",
    ),
    "no metadata": (None, 10, ""),
    "broken metadata": ('{"created_at": ', 10, ""),
    "odd metadata": ({"created_at": 5, "users": "x", "previous_submissions": [None]}, 10, ""),
}


def results_for(metadata, folder, earned=10, **trouble):
    path = folder / "submission_metadata.json"
    if metadata is not None:
        path.write_text(metadata if isinstance(metadata, str) else json.dumps(metadata))
    check = CheckReport(id="a", number="1", title="A", function="f", score=earned, max_score=10)
    report = Report(title="Toy", results=[check], **trouble)
    apply_rules(report, Rules(**SAME_RULES), read_timing(path))
    return json.loads(results_json(report))


@pytest.mark.parametrize("name", CASES)
def test_the_rules(name, tmp_path):
    metadata, score, line = CASES[name]
    results = results_for(metadata, tmp_path)
    assert (results["score"], line in feedback(results)) == (score, True)
    assert ("Adjustment" in results["output"]) == (score != 10)


def test_an_early_stub_earns_no_bonus(tmp_path):
    assert results_for(at("03T12:00:00Z"), tmp_path, earned=0)["score"] == 0


def test_the_rules_reach_run_autograder(gradescope):
    results = gradescope.run({"toy.py": DOUBLE}, at(LATE))
    assert (results["score"], "20% off" in feedback(results)) == (8, True)


def test_a_refusal_and_a_broken_run_use_no_attempt(gradescope):
    refused = gradescope.run({"toy.pdf": b"%PDF-1.7"}, at("01T09:00:00-05:00"))
    previous = [attempt(1, refused["score"]), attempt(2, 0, results=FAULTED)]
    results = gradescope.run({"toy.py": DOUBLE}, at(ON_TIME, previous=previous))
    assert (results["score"], "attempt 1 of 2" in feedback(results)) == (10, True)


def test_a_platform_error_loses_no_excuse_and_a_null_score_no_limit(gradescope):
    refused = attempt(1, 0, results=None)  # Gradescope keeps only the latest attempt's results.
    previous = [refused, attempt(2, 0, **NOT_OURS["platform error"])]
    results = gradescope.run({"toy.py": DOUBLE}, at(ON_TIME, previous=previous))
    assert (results["score"], "attempt 1 of 2" in feedback(results)) == (10, True)
    metadata, score, _ = CASES["a null score among three"]
    assert gradescope.run({"toy.py": DOUBLE}, metadata)["score"] == score


NOT_OURS = {
    "platform error": {"autograder_error": True, "results": {"output": "It failed."}},
    "timeout": {"results": {"output": "It timed out."}},
    "placeholder": {"results": FAULTED},
    "no key": {"results": {"extra_data": {"grader_fault": True, "excused": []}}},
}


@given(events=st.lists(st.sampled_from(["refusal", "fault", *NOT_OURS, 3, 7]), max_size=8))
def test_only_graded_work_uses_an_attempt(events, tmp_path_factory):
    folder, previous = tmp_path_factory.mktemp("attempts"), []
    for day, event in enumerate(events, 1):
        if event in NOT_OURS:
            latest = attempt(day, 0, **NOT_OURS[event])
        else:
            # With no due date, so that no bonus is added.
            metadata = at(f"0{day}T09:00:00-05:00", ["none"], previous)
            outcome = {"earned": event} if event in (3, 7) else {"earned": 0, event: "Why"}
            results = results_for(metadata, folder, **outcome)
            latest = attempt(day, results["score"], results=results)
        previous = [*(each | {"results": None} for each in previous), latest]
    graded = [event for event in events if event in (3, 7)]
    results = results_for(at(ON_TIME, previous=previous), folder)
    assert results["score"] == (graded[1] if len(graded) >= 2 else 10)


def test_an_earned_zero_uses_an_attempt(tmp_path):
    second = results_for(at("02T09:00:00-05:00", previous=[attempt(1, 4)]), tmp_path, earned=0)
    previous = [attempt(1, 4), attempt(2, 0, results=second)]
    assert results_for(at(ON_TIME, previous=previous), tmp_path)["score"] == 0
