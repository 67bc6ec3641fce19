"""Moodle's download: NAME_NUMBER_assignsubmission_file, as a folder or before each file's name.

For team work the name and the number are the group's, and only the worksheet lists its members.
"""

import re

from autograder.classroom.export import Matches, matching, tidy
from autograder.classroom.roster import Person, Submission, grouped

_PATTERN = r"(?P<name>.+?)(_(?P<who>\d*))?_assignsubmission_[a-z]+(_(?P<file>.*))?"


def recognise(items: list[str]) -> Matches:
    return matching(_PATTERN, items)


def submissions(matches: Matches) -> list[Submission]:
    # Only the default group has no number, so then all of them are groups.
    is_team_work = any(not found["who"] for found in matches.values())
    everyone = []
    owners = grouped(matches, lambda item: (matches[item]["who"] or "", matches[item]["name"]))
    for (number, name), own in owners.items():
        submission = Submission(
            [Person(number, name)], [(item, matches[item]["file"] or tidy(item)) for item in own]
        )
        if number:
            folder = f"{re.sub('_+', ' ', name)}_{number}_assignsubmission_file"
            submission.return_as = f"{folder}/feedback.html"
        if is_team_work:
            submission.team = as_team(submission.people[0])
            submission.people = [submission.team]
        everyone.append(submission)
    return everyone


def as_team(owner: Person) -> Person:
    """Groups and participants are numbered apart, so group 7 must not pass for participant 7."""
    return Person(f"group-{owner.id or 'default'}", owner.name)
