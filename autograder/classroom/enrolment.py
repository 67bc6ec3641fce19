"""Matching a download's people to a gradebook's rows. A doubtful match is never guessed."""

from collections import Counter

from msgspec.structs import replace

from autograder.classroom.canvas_export import is_name_of
from autograder.classroom.gradebook import Entry, Gradebook
from autograder.classroom.moodle_export import as_team
from autograder.classroom.roster import (
    BRIGHTSPACE,
    CANVAS,
    GRADESCOPE,
    MOODLE,
    PLAIN,
    Person,
    Roster,
    Submission,
)
from autograder.classroom.words import plain_words
from autograder.common.errors import UsageError
from autograder.common.grouping import grouped
from autograder.common.text import listing

MISSING, UNCLEAR = "missing", "unclear"


def join(roster: Roster, gradebook: Gradebook) -> None:
    """Give each person their gradebook row and real name, and add those who have no work here."""
    if roster.layout not in (gradebook.system, GRADESCOPE, PLAIN):
        raise UsageError(
            f"The download is from {roster.layout}, but {gradebook.sheet.path} is a "
            f"{gradebook.system} gradebook, so their ids are not the same people's."
        )
    if roster.layout == MOODLE:
        _list_team_members(roster.submissions, gradebook)
    claims = [
        (submission, index, _candidates(person, submission, gradebook, roster.layout))
        for submission in roster.submissions
        for index, person in enumerate(submission.people)
    ]
    claimed = Counter(position for _, _, positions in claims for position in positions)
    if not claimed:
        raise UsageError(
            f"Nothing was graded: nobody in the download, such as "
            f"{roster.submissions[0].people[0].name_and_id}, is in {gradebook.sheet.path}. Is it "
            "another course's, or is the download anonymous? Leave out --gradebook to grade anyway."
        )
    joined = set()
    for submission, index, positions in claims:
        person = submission.people[index]
        if len(positions) == 1 and claimed[positions[0]] == 1:
            joined.add(positions[0])
            entry = gradebook.entries[positions[0]]
            _enrol(submission, index, entry)
            if roster.layout == CANVAS and not is_name_of(person.name, entry.person):
                submission.canvas_group = person.name or "a group"
        elif positions:
            names = listing((gradebook.entries[at].person.name_and_id for at in positions), "or")
            also = ", but so could other work" if len(positions) == 1 else ""
            submission.notes.append(
                f"The work of {person.name_and_id} could belong to {names}{also}, so the gradebook "
                "gets no score from it."
            )
        else:
            submission.notes.append(f"{person.name_and_id} is not in the gradebook.")
    for position, entry in enumerate(gradebook.entries):
        if position not in joined:
            absent = Submission([entry.person], absence=UNCLEAR if claimed[position] else MISSING)
            if claimed[position]:
                absent.notes.append(
                    "It is unclear which work is theirs. Give their score in adjustments.csv, "
                    f"under the id {entry.person.id}."
                )
            roster.submissions.append(absent)


def _enrol(submission: Submission, index: int, entry: Entry) -> None:
    known, person = entry.person, submission.people[index]
    submission.people[index] = replace(
        known, id=person.id, name=known.name or person.name, email=known.email or person.email
    )
    if entry.time and (submission.team or not submission.time):
        submission.time = max(entry.time, submission.time or entry.time)
    submission.is_flagged_late |= entry.is_flagged_late


def _list_team_members(submissions: list[Submission], worksheet: Gradebook) -> None:
    """Where a Moodle submission is named after a group, give it to that group's members."""
    members = [(group, each.person) for each in worksheet.entries for group in each.groups]
    groups = grouped(members, lambda member: plain_words(member[0]))
    for submission in submissions:
        owner = submission.people[0]
        if owner.name and (own := groups.get(plain_words(owner.name))):
            submission.team = submission.team or as_team(owner)
            submission.people = [person for _, person in own]


def _candidates(person: Person, work: Submission, gradebook: Gradebook, layout: str) -> list[int]:
    """The positions of the gradebook's entries that this person could be."""
    if not work.is_attributed:
        return []
    by_lms_id = gradebook.by_lms_id.find(person.id)
    by_other_id = gradebook.by_other_id.find(person.id)
    if layout == GRADESCOPE:
        return sorted({*by_other_id, *gradebook.by_other_id.find(person.email)})
    if layout == PLAIN:
        return sorted({*by_lms_id, *by_other_id}) or gradebook.named(person.id)
    if layout == BRIGHTSPACE:  # Most of its downloads have no id that the gradebook has too.
        return by_other_id if person.other_ids and by_other_id else gradebook.named(person.name)
    if layout == MOODLE:  # The number may be a group's, so the name has to agree as well.
        return [at for at in by_lms_id if _holds(person.name, gradebook.entries[at].person.name)]
    return by_lms_id


def _holds(in_download: str, in_worksheet: str) -> bool:
    """Older Moodle downloads put the group before the name, and a blind worksheet has no names."""
    ours, theirs = plain_words(in_download), plain_words(in_worksheet)
    return set(theirs) <= set(ours) or "".join(theirs) == "".join(ours)
