"""Applying one person's name, due date, course rules and adjustments to a graded Report.

None of this needs the student's code, so changing it only draws the pages again.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from autograder.classroom.adjustments import Decision
from autograder.classroom.roster import GRADESCOPE, Person, Roster, Submission
from autograder.classroom.times import instant, shown
from autograder.common.errors import UsageError
from autograder.common.settings import Rules
from autograder.common.text import counted
from autograder.deploy.rules import Timing, apply_rules, count_attempts
from autograder.report.model import Adjustment, Report


@dataclass
class Terms:
    """All that makes one person's page differ from the Report on the work itself."""

    name: str
    rules: Rules
    timing: Timing
    is_late: bool
    lines: list[str] = field(default_factory=list)  # Notes for the top of the page.
    score: float | None = None  # From adjustments.csv.

    def applied_to(self, graded: Report) -> Report:
        report = replace(graded, student=self.name, notes=[*self.lines, *graded.notes])
        report.adjustments = []
        if self.score is None:
            apply_rules(report, self.rules, self.timing)
        else:
            reason = f"Your instructor set your score to {self.score:g}."
            report.adjustments.append(Adjustment(reason, round(self.score - report.earned, 6)))
        return report


class Course:
    """The due date, the rules and the instructor's decisions, for one export."""

    def __init__(
        self, roster: Roster, rules: Rules, due: datetime | None, decisions: dict[Person, Decision]
    ) -> None:
        self.due, self.decisions = due, decisions
        is_gradescope = roster.layout == GRADESCOPE
        self.rules = rules if due else Rules()
        if not is_gradescope:  # No other export has the scores of earlier attempts.
            self.rules = replace(self.rules, max_attempts=None)
        dates = [due] if due else [each.due for each in decisions.values()]
        if is_gradescope and any(date and not date.tzinfo for date in dates):
            raise UsageError(
                "Nothing was graded: Gradescope's times are not on the course's clock, so --due "
                'needs a time zone, as in 2027-03-10T23:59-05:00 or "2027-03-10T23:59 '
                'America/New_York". The dates in adjustments.csv are then in that zone too.'
            )

    def terms_of(self, person: Person, submission: Submission) -> Terms:
        decision = self.decisions.get(person, Decision())
        terms = self._shared_terms(person, submission)
        terms.score = decision.score
        if extension := decision.due or person.extension:
            terms.lines.append(f"Extension: your due date is {shown(extension)}.")
        if decision.note:
            terms.lines.append(f"From your instructor: {decision.note}")
        return terms

    def team_terms(self, team: Person, submission: Submission) -> Terms:
        """For the page that all the members see, which holds nobody's own adjustment."""
        terms = self._shared_terms(team, submission)
        terms.lines.append("This is the team's result. Your own score is in the gradebook.")
        return terms

    def _shared_terms(self, owner: Person, submission: Submission) -> Terms:
        # As on Gradescope, a group has the latest of its members' dates.
        dates = [
            self.decisions.get(member, Decision()).due or member.extension or self.due
            for member in submission.people
        ]
        # An LMS's times have no zone, so they are taken to be in that of the instructor's dates.
        zone = next((date.tzinfo for date in (self.due, *dates) if date and date.tzinfo), None)
        timing = Timing(
            submitted=submission.time and instant(submission.time, zone),
            due=max((instant(date, zone) for date in dates if date), default=None),
        )
        terms = Terms(owner.label, self.rules, timing, submission.is_flagged_late)
        if timing.submitted and self.rules.max_attempts:
            timing.counted_scores, timing.excused = count_attempts(
                timing.submitted, submission.history
            )
        if timing.submitted and timing.due:
            terms.is_late = timing.submitted > timing.due
            if terms.is_late:
                terms.lines.append(f"Handed in late, by {_span(timing.submitted - timing.due)}.")
        elif terms.is_late:
            which = " for the class's due date" if any(date != self.due for date in dates) else ""
            terms.lines.append(f"Handed in late{which}.")
        return terms


def _span(late: timedelta) -> str:
    hours, minutes = divmod(late.seconds // 60, 60)
    parts = zip((late.days, hours, minutes), ("day", "hour", "minute"), strict=True)
    return " ".join(counted(*part) for part in parts if part[0]) or "under a minute"
