"""Brightspace's download: USER-FOLDER - NAME - TIME for each upload, as a folder or a prefix."""

from datetime import datetime

from autograder.classroom.export import Export, Matches, grouped_by, matching, named_items
from autograder.classroom.roster import Person, Submission
from autograder.classroom.times import EXPORTED_TIME, exported_time
from autograder.common.errors import UsageError
from autograder.intake.walk import readable

INDEX = "index.html"  # Brightspace's own table of contents, which is nobody's work.
# The two leading numbers identify this form, so it accepts a time in any language.
_NUMBERED = (
    r"(?P<who>\d+)-(?P<folder>\d+) ?- (?P<name>.+?) ?- "
    r"(?P<time>(?:(?!- ).)*?\d{4}(?:(?!- ).)*?)( ?- (?P<file>.+))?"
)
_BY_ORG_ID = rf"(?P<who>[^_]+)_(?P<name>.+?)_(?P<time>{EXPORTED_TIME})(_(?P<file>.+))?"


def recognise(items: list[str]) -> Matches:
    return matching(_BY_ORG_ID, items) | matching(_NUMBERED, items)


def submissions(export: Export, matches: Matches) -> list[Submission]:
    return [_merged(export, own) for own in grouped_by("who", matches).values()]


def _merged(export: Export, matches: Matches) -> Submission:
    """All of a student's uploads. The last one that holds code says when it was handed in."""
    uploads = {text: named_items(own) for text, own in grouped_by("time", matches).items()}
    times = {text: exported_time(text) for text in uploads}
    with_code = [text for text, items in uploads.items() if export.holds_code(items)]
    if len(with_code) > 1 and (unread := [text for text in with_code if not times[text]]):
        raise UsageError(
            f"Nothing was graded: the time in {readable(uploads[unread[0]][0][0])} cannot be "
            "read, so it is unknown which of this student's uploads is the latest. Remove the "
            "older ones, or download again with Brightspace set to English."
        )
    in_order = sorted(uploads, key=lambda text: times[text] or datetime.min)
    last = max(with_code or in_order, key=in_order.index)
    cut = in_order.index(last)
    found = matches[uploads[last][0][0]]
    submission = Submission(
        [Person(found["who"], found["name"])],
        items=[item for text in in_order[cut:] for item in uploads[text]],
        earlier_items=[item for text in in_order[:cut] for item in uploads[text]],
        time=times[last],
        attempts=len(with_code),
    )
    if "folder" in found.groupdict():
        submission.return_as = f"{found['who']}-{found['folder']} - {found['name']}/feedback.html"
    else:  # This form starts with the OrgDefinedId, which the gradebook has too.
        submission.people = [Person(found["who"], found["name"], other_ids=(found["who"],))]
    return submission
