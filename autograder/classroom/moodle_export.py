"""Moodle's download: NAME_NUMBER_assignsubmission_file, as a folder or before each file's name.

For team work the name and the number are the group's, and only the worksheet lists its members.
"""

import re

from autograder.classroom.export import Matches, named_items
from autograder.classroom.roster import Person, Submission
from autograder.common.grouping import grouped

PATTERN = r"(?P<name>.+?)(_(?P<who>\d*))?_assignsubmission_[a-z]+(_(?P<file>.*))?"


def submissions(matches: Matches) -> list[Submission]:
    # Only Moodle's default group has no number. If it is here, every name is a group's.
    is_team_work = any(not found["who"] for found in matches.values())
    everyone = []
    owners = grouped(matches.items(), lambda pair: (pair[1]["who"] or "", pair[1]["name"]))
    for (number, name), own in owners.items():
        submission = Submission([Person(number, name)], named_items(dict(own)))
        if number:
            folder = f"{re.sub('_+', ' ', name)}_{number}_assignsubmission_file"
            submission.return_as = f"{folder}/feedback.html"
        if is_team_work:
            submission.team = as_team(submission.people[0])
            submission.people = [submission.team]
        everyone.append(submission)
    return everyone


def as_team(owner: Person) -> Person:
    """A group and a participant can have the same number, so a group's id gets a prefix."""
    return Person(f"group-{owner.id or 'default'}", owner.name)
