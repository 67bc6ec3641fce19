"""Joining a download to a gradebook. Whoever is in doubt is named, and gets no score there."""

from collections import Counter

from msgspec.structs import replace

from autograder.classroom.gradebook import Entry, Gradebook
from autograder.classroom.moodle_export import as_team
from autograder.classroom.roster import (
    BRIGHTSPACE,
    GRADESCOPE,
    MOODLE,
    PLAIN,
    Person,
    Roster,
    Submission,
    grouped,
)
from autograder.classroom.words import plain_words
from autograder.common.errors import UsageError
from autograder.common.text import listing

MISSING, UNCLEAR = "missing", "unclear"


def join(roster: Roster, gradebook: Gradebook) -> None:
    """Give each person their gradebook row and real name, and add those who have no work here."""
    if roster.layout not in (gradebook.system, GRADESCOPE, PLAIN):
        raise UsageError(
            f"The download is from {roster.layout}, but {gradebook.sheet.path} is a "
            f"{gradebook.system} gradebook, so their ids are not the same people's."
        )
    finder = _Finder(gradebook, roster.layout)
    if roster.layout == MOODLE:
        finder.list_team_members(roster.submissions)
    claims = [
        (submission, index, finder.candidates(person, submission))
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
            _enrol(submission, index, gradebook.entries[positions[0]])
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


def _name_key(name: str) -> tuple[str, ...]:
    """Systems differ in whether the family name comes first."""
    return tuple(sorted(plain_words(name)))


class _Finder:
    def __init__(self, gradebook: Gradebook, layout: str) -> None:
        self.gradebook, self.layout = gradebook, layout
        entries = gradebook.entries
        self.by_name = grouped(range(len(entries)), lambda at: _name_key(entries[at].person.name))

    def list_team_members(self, submissions: list[Submission]) -> None:
        members = [(group, each.person) for each in self.gradebook.entries for group in each.groups]
        groups = grouped(members, lambda member: plain_words(member[0]))
        for submission in submissions:
            owner = submission.people[0]
            if owner.name and (own := groups.get(plain_words(owner.name))):
                submission.team = submission.team or as_team(owner)
                submission.people = [person for _, person in own]

    def candidates(self, person: Person, submission: Submission) -> list[int]:
        """The positions of the gradebook's entries that this person could be."""
        by_lms_id, by_other_id = self.gradebook.by_lms_id, self.gradebook.by_other_id
        if not submission.is_attributed:
            return []
        if self.layout == GRADESCOPE:
            return sorted({*by_other_id.find(person.id), *by_other_id.find(person.email)})
        if self.layout == PLAIN:
            by_id = {*by_lms_id.find(person.id), *by_other_id.find(person.id)}
            return sorted(by_id) or self._named(person.id)
        if self.layout == BRIGHTSPACE:  # The download's user number is not in the gradebook.
            return (by_other_id.find(person.id) if person.other_ids else []) or self._named(
                person.name
            )
        found = by_lms_id.find(person.id)
        if self.layout == MOODLE:  # A group's number may be some participant's too.
            return [at for at in found if self._may_be(person.name, self.gradebook.entries[at])]
        return found

    def _named(self, name: str) -> list[int]:
        return self.by_name.get(_name_key(name), []) if plain_words(name) else []

    @staticmethod
    def _may_be(name: str, entry: Entry) -> bool:
        """Older downloads put the group before the name, and a blind worksheet has no names."""
        listed = entry.person.name
        return set(plain_words(listed)) <= set(plain_words(name)) or (
            "".join(plain_words(listed)) == "".join(plain_words(name))
        )
