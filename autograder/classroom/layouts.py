"""Recognising which system an export came from, and whose each item is."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from autograder.classroom import gradescope_export
from autograder.classroom.export import Export, open_export, tidy
from autograder.classroom.roster import Person, Roster, Submission
from autograder.common.errors import UploadError, UsageError
from autograder.common.settings import Settings
from autograder.common.text import decode, listing
from autograder.intake.read import mentions_a_function, read_files

Matches = dict[str, re.Match[str]]  # By item.

_PATTERNS = {
    "Blackboard": r"(?P<who>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)",
    "Moodle": r"(?P<name>.+?)_(?P<who>\d+)_assignsubmission_[a-z]+_{0,2}(?P<file>.*)",
    "Brightspace": r"(?P<who>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?P<month>[A-Z][a-z]{2})\w* "
    r"(?P<day>\d\d?, \d{4}) (?P<hour>\d\d?)\W?(?P<minute>\d\d)\s(?P<half>[AP]M))( - (?P<file>.+))?",
    "Canvas": r"(?P<name>.+?)(?i:_late)?_(?P<who>\d+)_"
    r"((?P<attachment>\d+)_(?P<file>.+)|(text|link)\.html)",
}
_INDEX = "index.html"  # Brightspace's list of the download.


def read_roster(path: Path, settings: Settings, out: Path) -> tuple[Export, Roster]:
    export = open_export(path)
    while True:
        place = path.resolve().joinpath(*export.inside)
        items = [item for item in export.items() if place / item != out.resolve()]
        if not items:
            raise UsageError(f"{path} holds no submissions.")
        if roster := _from_a_system(export, items, settings):
            return export, roster
        if len(items) > 1 or not export.is_folder(items[0]):
            break
        inner = open_export(path, (*export.inside, items[0]))
        if _is_one_students(inner, settings):
            break
        export = inner
    return export, Roster("plain", _by_stem(export, items))


def _is_one_students(folder: Export, settings: Settings) -> bool:
    """Otherwise, a folder that is alone at the top only wraps the class."""
    items = folder.items()
    if _from_a_system(folder, items, settings):
        return False
    is_lone_file = len(items) == 1 and not folder.is_folder(items[0])
    return not items or is_lone_file or f"{settings.module}.py" in items


def _from_a_system(export: Export, items: list[str], settings: Settings) -> Roster | None:
    if gradescope_export.METADATA in items:
        submissions, others = gradescope_export.submissions(export, items, settings.rules)
        return Roster("Gradescope", submissions + _unattributed(export, others))
    for layout, pattern in _PATTERNS.items():
        matches = {item: found for item in items if (found := re.fullmatch(pattern, tidy(item)))}
        others = [item for item in items if item not in matches and item != _INDEX]
        # The other patterns cannot arise by chance, but Canvas's can: ada_2027_01_p11.py.
        if matches and (layout != "Canvas" or _is_canvas(matches, others)):
            people = _grouped(matches, lambda item: matches[item]["who"])  # noqa: B023
            common = os.path.commonprefix(list(people))  # noqa: RUF071
            readers: dict[str, Callable[[Matches], Submission]] = {
                "Blackboard": partial(_blackboard, export, common),
                "Moodle": _named,
                "Brightspace": _brightspace,
                "Canvas": partial(_canvas, export, settings),
            }
            submissions = [
                readers[layout]({item: matches[item] for item in own}) for own in people.values()
            ]
            return Roster(layout, submissions + _unattributed(export, others))
    return None


def _is_canvas(matches: Matches, others: list[str]) -> bool:
    people = {(found["who"], found["name"]) for found in matches.values()}
    return len(matches) >= len(others) and len(people) == len(dict(people))


def _grouped(items: Iterable[str], owner: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for item in items:
        groups.setdefault(owner(item), []).append(item)
    return groups


def _by_stem(export: Export, items: list[str]) -> list[Submission]:
    def stem(item: str) -> str:
        return tidy(item) if export.is_folder(item) else PurePosixPath(tidy(item)).stem

    return [
        Submission([Person(name)], {item: tidy(item) for item in own})
        for name, own in _grouped(items, stem).items()
    ]


def _unattributed(export: Export, items: list[str]) -> list[Submission]:
    submissions = _by_stem(export, items)
    for submission in submissions:
        submission.note = "The export does not say whose this is."
        submission.is_attributed = False
    return submissions


def _named(matches: Matches) -> Submission:
    first = next(iter(matches.values()))
    files = {item: found["file"] or tidy(item) for item, found in matches.items()}
    return Submission([Person(first["who"], first["name"])], files)


def _latest(matches: Matches, when: Callable[[re.Match[str]], str]) -> Matches:
    last = max(map(when, matches.values()))
    return {item: found for item, found in matches.items() if when(found) == last}


def _canvas(export: Export, settings: Settings, matches: Matches) -> Submission:
    """Canvas turns a name that it has seen before into p11-1.py, even a helper module's."""
    submission = _named(matches)
    given, submission.items = submission.items, {}

    @cache
    def is_work(item: str) -> bool:
        with suppress(UploadError, OSError):
            upload = read_files(export.files(item, given[item]), settings)
            return any(mentions_a_function(each, settings) for each in upload.sources.values())
        return False

    by_age = sorted(matches, key=lambda item: int(matches[item]["attachment"] or 0))
    versions = _grouped(by_age, lambda item: re.sub(r"-\d+(?=\.\w+$)", "", given[item]))
    for name, (*older, newest) in versions.items():
        if any(map(is_work, older)) and not is_work(newest):  # Then it is no newer version.
            submission.items |= {item: given[item] for item in (*older, newest)}
        else:
            submission.items[newest] = name
    if len(submission.items) > 1:
        rivals = [given[item] for item in by_age if item in submission.items and is_work(item)]
        if len(rivals) > 1:
            submission.note = (
                f"{listing(rivals)}, oldest first, were taken as one attempt: Canvas does not say."
            )
    return submission


def _brightspace(matches: Matches) -> Submission:
    def when(found: re.Match[str]) -> str:
        text = "{month} {day} {hour}:{minute} {half}".format_map(found.groupdict())
        try:
            return datetime.strptime(text, "%b %d, %Y %I:%M %p").isoformat()
        except ValueError as error:
            raise UsageError(f"The date in {found[0]} cannot be read as an English one.") from error

    return _named(_latest(matches, when))


def _blackboard(export: Export, common: str, matches: Matches) -> Submission:
    """Every file's name starts with the assignment's, which is what they have in `common`."""
    person = Person(next(iter(matches.values()))["who"][common.rfind("_") + 1 :])
    for item, found in matches.items():
        if not found["file"]:  # A receipt.
            with export.stream(item) as receipt:
                if named := re.search(r"^Name: *(.*?) *\(([^()]+)\)\s*$", _text(receipt), re.M):
                    person = Person(named[2], named[1])
    latest = _latest(matches, lambda found: found["time"])
    return Submission(
        [person], {item: each["file"] for item, each in latest.items() if each["file"]}
    )


def _text(receipt: IO[bytes]) -> str:
    return decode(b"".join(receipt.readlines(2**16)))
