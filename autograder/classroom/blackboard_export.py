"""Blackboard's download: ASSIGNMENT_USER_attempt_TIME_FILE, and a receipt for each attempt."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from autograder.classroom.export import Export, Matches, grouped_by
from autograder.classroom.roster import Person, Submission
from autograder.common.text import decode

# The words "attempt" and "Name" are in the teacher's language.
PATTERN = r"(?P<who>.+?)_[^\d_]+_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)"
_RECEIPT = re.compile(r"^[^:\uff1a\n]+[:\uff1a]\s*(?P<name>.*?) *\((?P<user>[^()]+)\) *$", re.M)


def submissions(
    export: Export, matches: Matches, is_enrolled: Callable[[str], bool]
) -> tuple[list[Submission], str]:
    """The submissions, and the assignment's title, with which each name starts."""
    owners = grouped_by("who", matches)
    named = {
        found["who"]: person
        for item, found in matches.items()
        if not found["file"] and (person := _on_receipt(export, item, found["who"]))
    }
    prefix = _title_prefix(list(owners), named, is_enrolled)
    everyone = [
        _latest(export, named.get(who) or Person(who.removeprefix(prefix)), own)
        for who, own in owners.items()
    ]
    return everyone, prefix.rstrip("_")


def _on_receipt(export: Export, item: str, who: str) -> Person | None:
    with export.stream(item) as receipt:
        found = _RECEIPT.search(decode(b"".join(receipt.readlines(2**16))))
    # Lower lines hold the student's own comments, so the user must be the one in the file's name.
    if found and who.casefold().endswith(f"_{found['user']}".casefold()):
        return Person(found["user"], found["name"])
    return None


def _title_prefix(
    owners: list[str], named: dict[str, Person], is_enrolled: Callable[[str], bool]
) -> str:
    """The TITLE_ of TITLE_USER, where both may hold underscores.

    Any receipt settles it. Otherwise it is the common start that leaves the most enrolled users.
    """
    for who, person in named.items():
        return who[: -len(person.id)]
    common = os.path.commonprefix(owners)  # noqa: RUF071
    prefixes = [common[: gap.end()] for gap in re.finditer("_", common)]
    return max(
        reversed(prefixes),
        key=lambda prefix: sum(is_enrolled(who.removeprefix(prefix)) for who in owners),
        default="",
    )


def _latest(export: Export, person: Person, matches: Matches) -> Submission:
    attempts = {
        time: [(item, found["file"]) for item, found in own.items() if found["file"]]
        for time, own in grouped_by("time", matches).items()
    }
    with_code = [time for time, items in attempts.items() if export.holds_code(items)]
    time = max(with_code or attempts)
    submission = Submission([person], attempts[time], attempts=len(with_code))
    if time != max(attempts):
        submission.notes.append("The last attempt holds no code, so the one before it was graded.")
    with suppress(ValueError):
        submission.time = datetime.strptime(time, "%Y-%m-%d-%H-%M-%S")
    return submission
