"""The course's rules on time and attempts. Whatever is in doubt goes the student's way."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec

from autograder.common.metadata import at, listed_at, number
from autograder.common.settings import EarlyBonus, LatePenalty, Rules
from autograder.common.text import counted
from autograder.report.model import Adjustment, Report

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)


@dataclass
class EarlierAttempt:
    time: datetime
    score: float | None
    results: Any  # Its results.json, if Gradescope still has it.


@dataclass
class Timing:
    """When a submission came and was due, and the attempts before it."""

    submitted: datetime | None = None
    due: datetime | None = None
    due_is_certain: bool = True  # False if somebody's extension could not be read.
    counted_scores: list[float] = field(default_factory=list)  # Of earlier attempts, oldest first.
    excused: list[str] = field(default_factory=list)  # The times of attempts that do not count.


def apply_rules(report: Report, rules: Rules, timing: Timing) -> None:
    report.excused = list(timing.excused)
    if timing.submitted and (report.has_fault or report.refusal):
        report.excused.append(timing.submitted.isoformat())
    if rules.max_attempts and len(timing.counted_scores) >= rules.max_attempts:
        kept = timing.counted_scores[rules.max_attempts - 1]
        reason = (
            f"Only {counted(rules.max_attempts, 'attempt')} can count, and this is number "
            f"{len(timing.counted_scores) + 1}. You keep the last score that counted."
        )
        report.adjustments.append(Adjustment(reason, round(kept - report.earned, 6)))
        return
    if report.fault or report.refusal:
        return
    if rules.max_attempts and timing.submitted:
        report.notes.append(
            f"This is attempt {len(timing.counted_scores) + 1} of {rules.max_attempts}."
        )
    if timing.submitted and timing.due:
        early = timing.due - timing.submitted
        if rules.early_bonus and early >= _HOUR:
            report.adjustments.append(_bonus(rules.early_bonus, early, report.earned))
        if rules.late_penalty and timing.due_is_certain:
            report.adjustments += _penalty(rules.late_penalty, -early, report.earned)


def _bonus(rule: EarlyBonus, early: timedelta, earned: float) -> Adjustment:
    hours = early // _HOUR
    points = round(min(rule.points_per_day * hours / 24, rule.max_points), 2)
    reason = f"Early bonus, for work that earns points: handed in {counted(hours, 'hour')} early."
    return Adjustment(reason, points if earned else 0)


def _penalty(rule: LatePenalty, late: timedelta, earned: float) -> list[Adjustment]:
    days = math.ceil((late - timedelta(minutes=rule.grace_minutes)) / _DAY)
    percent = min(rule.percent_per_day * days, rule.max_percent)
    if percent <= 0:
        return []
    reason = f"Late penalty: {percent:g}% off for {counted(days, 'day')} late, or part of one."
    return [Adjustment(reason, 0 - round(earned * percent / 100, 2))]  # Never -0.0.


def read_timing(metadata: Path) -> Timing:
    """From Gradescope's submission_metadata.json. Each part is used only if it makes sense."""
    try:
        document = msgspec.json.decode(metadata.read_bytes())
    except (OSError, msgspec.DecodeError, ValueError, RecursionError):
        return Timing()
    timing = Timing(_time(at(document, "created_at")))
    general = at(document, "assignment", "due_date")
    # Extensions appear only here. A group has the latest of its members' dates.
    users = listed_at(document, "users")
    dates = [_time(at(user, "assignment", "due_date") or general) for user in users or [None]]
    timing.due = max(filter(None, dates), default=None)
    timing.due_is_certain = all(dates) and isinstance(at(document, "users"), list)
    if timing.submitted:
        previous = [
            EarlierAttempt(time, number(at(entry, "score")), at(entry, "results"))
            for entry in listed_at(document, "previous_submissions")
            if (time := _time(at(entry, "submission_time"))) and not at(entry, "autograder_error")
        ]
        timing.counted_scores, timing.excused = count_attempts(timing.submitted, previous)
    return timing


def count_attempts(
    submitted: datetime, previous: list[EarlierAttempt]
) -> tuple[list[float], list[str]]:
    """The scores of the attempts that count, oldest first, and the times of those that do not.

    An attempt is excused if the upload was refused or the grader failed. Gradescope promises to
    keep only the latest attempt's results, so each results.json of ours lists all the attempts
    excused so far. If the latest results are not ours, that list is lost, and an earlier zero may
    have been a refusal. So a zero counts only if its own or a later results.json has the list.
    An attempt that never got a score does not count either.
    """
    by_time = {attempt.time: attempt for attempt in previous if attempt.time < submitted}
    excused: set[datetime] = set()
    has_the_list = False
    counted_scores: list[float] = []
    for time, attempt in sorted(by_time.items(), reverse=True):
        extra = at(attempt.results, "extra_data")
        listed = set(filter(None, map(_time, listed_at(extra, "excused"))))
        excused |= listed
        is_fault = at(extra, "grader_fault") in (True, "true")  # Text, in an export's YAML.
        # An empty list beside a fault is incomplete: that grader never read the metadata.
        if isinstance(at(extra, "excused"), list) and (listed or not is_fault):
            has_the_list = True
        score = number(at(attempt.results, "score")) if attempt.score is None else attempt.score
        # The two records of one moment may differ in their fractions of a second.
        if any(abs(time - other) < timedelta(seconds=1) for other in excused):
            continue
        if is_fault or (score == 0 and not has_the_list):
            excused.add(time)
        elif score is not None:
            counted_scores.append(score)
    return counted_scores[::-1], [time.isoformat() for time in sorted(excused)]


def _time(value: Any) -> datetime | None:
    try:
        time = msgspec.convert(value, datetime)
    except msgspec.ValidationError:
        return None
    return time if time.tzinfo and 1970 < time.year < 9000 else None
