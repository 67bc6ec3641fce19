"""Deciding, from all of its names together, which system an export came from."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.classroom import blackboard_export as blackboard
from autograder.classroom import brightspace_export as brightspace
from autograder.classroom import canvas_export as canvas
from autograder.classroom import gradescope_export as gradescope
from autograder.classroom import moodle_export as moodle
from autograder.classroom.excerpt import functions_defined
from autograder.classroom.export import CODE_SUFFIXES, Export, matching, open_export
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.roster import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    GRADESCOPE,
    MOODLE,
    PLAIN,
    Person,
    Roster,
    Submission,
)
from autograder.common.errors import UploadError, UsageError
from autograder.common.grouping import grouped
from autograder.common.settings import Settings
from autograder.common.text import listing
from autograder.intake.read import read_files
from autograder.intake.walk import readable


@dataclass
class Clues:
    """What is known of an export apart from the names in it."""

    settings: Settings
    layout: str | None  # From --layout.
    gradebook: Gradebook | None
    not_work: list[Path]  # The instructor's own files, which may be inside the export's folder.

    def is_enrolled(self, id: str) -> bool:
        return bool(self.gradebook and self.gradebook.by_lms_id.find(id))


def read_roster(path: Path, clues: Clues) -> tuple[Export, Roster]:
    """A folder that is alone at the top may only wrap the class, so this looks inside it."""
    export = open_export(path)
    own = {each.resolve() for each in clues.not_work}
    while True:
        place = path.resolve().joinpath(*export.inside)
        items = [item for item in export.items() if place / item not in own]
        if not items:
            raise UsageError(f"{path} holds no submissions.")
        if (layout := _layout(export, items, clues)) != PLAIN:
            return export, _read(layout, export, items, clues)
        if len(items) > 1 or not export.is_folder(items[0]):
            break
        inner = open_export(path, (*export.inside, items[0]))
        if _is_one_students(inner, clues):
            break
        export = inner
    if clues.layout not in (None, PLAIN):
        raise UsageError(f"Nothing in {path} is named as in a {clues.layout} export.")
    return export, Roster(PLAIN, _by_stem(export, items))


def _is_one_students(folder: Export, clues: Clues) -> bool:
    items = folder.items()
    if _layout(folder, items, clues) != PLAIN:
        return False
    is_lone_file = len(items) == 1 and not folder.is_folder(items[0])
    return not items or is_lone_file or f"{clues.settings.module}.py" in items


def _layout(export: Export, items: list[str], clues: Clues) -> str:
    """The system that accounts for most of the work. A close result is refused as unclear."""
    recognised: dict[str, Collection[str]] = {
        GRADESCOPE: items if gradescope.METADATA in items else [],
        BLACKBOARD: matching(blackboard.PATTERN, items),
        MOODLE: matching(moodle.PATTERN, items),
        BRIGHTSPACE: brightspace.recognise(items),
        CANVAS: canvas.recognise([item for item in items if not export.is_folder(item)]),
    }
    if clues.layout:
        return clues.layout if recognised.get(clues.layout) else PLAIN
    most = max(map(len, recognised.values()))
    if not most:
        return PLAIN
    # Canvas loses a tie, since the other systems' names can fit its pattern by chance.
    layout = next(name for name, own in recognised.items() if len(own) == most)
    others = [
        item
        for item in items
        if item not in recognised[layout]
        and (export.is_folder(item) or item.lower().endswith(CODE_SUFFIXES))
    ]
    if most > len(others) or (clues.gradebook and clues.gradebook.system == layout and most > 1):
        return layout
    if 2 * most < len(others):
        return PLAIN
    fitting, other = readable(next(iter(recognised[layout]))), readable(others[0])
    cause = f"some names are as {layout} writes them ({fitting}), and as many are not ({other})"
    raise _unclear(cause, layout)


def _unclear(cause: str, layout: str) -> UsageError:
    return UsageError(
        f"Nothing was graded: {cause}. Add --layout {layout.lower()} if this is a {layout} "
        "download, or --layout plain if each file or folder is one student's."
    )


def _read(layout: str, export: Export, items: list[str], clues: Clues) -> Roster:
    roster = Roster(layout, [])
    recognised: Collection[str]
    if layout == GRADESCOPE:
        roster.submissions, others = gradescope.submissions(export, items)
        recognised = set(items) - set(others)
    elif layout == CANVAS:
        recognised = splits = canvas.recognise(items)
        roster.submissions = canvas.submissions(splits, clues.is_enrolled)
        _refuse_a_class_as_one_student(export, roster.submissions, clues)
    elif layout == BLACKBOARD:
        recognised = matches = matching(blackboard.PATTERN, items)
        roster.submissions, roster.title = blackboard.submissions(
            export, matches, clues.is_enrolled
        )
    elif layout == MOODLE:
        recognised = matches = matching(moodle.PATTERN, items)
        roster.submissions = moodle.submissions(matches)
    else:
        recognised = matches = brightspace.recognise(items)
        roster.submissions = brightspace.submissions(export, matches)
    others = [item for item in items if item not in recognised and item != brightspace.INDEX]
    for stray in _by_stem(export, others):
        stray.notes, stray.is_attributed = ["The export does not say whose this is."], False
        roster.submissions.append(stray)
    return roster


def _refuse_a_class_as_one_student(export: Export, found: list[Submission], clues: Clues) -> None:
    """hw_2027_11_ada.py and hw_2027_12_bob.py fit Canvas's pattern, as two files of user 2027."""
    if clues.layout or len({each.people[0].name for each in found}) > 1:
        return
    usual = f"{clues.settings.module}.py"
    for submission in found:
        user = submission.people[0].id
        has_the_usual_name = any(name == usual for _, name in submission.items)
        if submission.is_attributed and not (has_the_usual_name or clues.is_enrolled(user)):
            rivals = _items_with_the_same_function(export, submission, clues.settings)
            if len(rivals) > 1:
                names = listing(map(readable, rivals[:3]))
                raise _unclear(f"{names} could be Canvas user {user}'s, or a class's", CANVAS)


def _items_with_the_same_function(
    export: Export, work: Submission, settings: Settings
) -> list[str]:
    """The largest set of items that all define one graded function."""
    definers: dict[str, set[str]] = {}
    for item, name in work.items:
        with suppress(UploadError, OSError):
            upload = read_files(export.files(item, name), settings)
            for function in functions_defined(upload, settings):
                definers.setdefault(function, set()).add(item)
    return max((sorted(items) for items in definers.values()), key=len, default=[])


def _by_stem(export: Export, items: list[str]) -> list[Submission]:
    def stem(item: str) -> str:
        return readable(item) if export.is_folder(item) else PurePosixPath(readable(item)).stem

    return [
        Submission([Person(name)], [(item, readable(item)) for item in own])
        for name, own in grouped(items, stem).items()
    ]
