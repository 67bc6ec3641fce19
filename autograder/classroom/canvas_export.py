"""Canvas's download: one flat list of NAME[_LATE]_USER_ATTACHMENT_FILE.

NAME may end in a number and FILE may start with one, so an item can often be split in more than
one way. The gradebook, or the items that can be split in only one way, decide which is right.
For group work, NAME is the group's and USER is one of its members.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from autograder.classroom.roster import Item, Person, Submission
from autograder.classroom.words import plain_words
from autograder.common.errors import UsageError
from autograder.common.grouping import grouped
from autograder.common.text import listing
from autograder.intake.walk import readable

# An attachment's number has no leading zero, which a month or a section often has.
_FILE = r"(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html"
_AFTER_THE_NAME = re.compile(rf"(?P<late>(?i:_late))?_(?P<user>\d+)_(?:{_FILE})")
_ANONYMOUS = re.compile(rf"(?P<late>(?i:late_))?anon_(?P<user>[A-Za-z0-9]+)_(?:{_FILE})")
_QUIZ = re.compile(rf"(?P<name>.*?\D)(?P<user>\d+)_question_\d+_(?:{_FILE})")

IsEnrolled = Callable[[str], bool]


@dataclass(frozen=True)
class Split:
    """One way to divide an item's name into its parts."""

    item: str
    name: str
    user: str
    attachment: int  # 0 for typed text or a link.
    file: str
    is_late: bool = False
    kind: str = "assignment"  # Or "anonymous", or "quiz".


def recognise(items: list[str]) -> dict[str, list[Split]]:
    """Each item's possible splits. Items that contradict each other are not from Canvas."""
    possible = {item: splits for item in items if (splits := _splits(item))}
    certain = [splits[0] for splits in possible.values() if len(splits) == 1]
    for own in grouped(certain, lambda split: split.user).values():
        if not _is_consistent(own):
            for split in own:
                del possible[split.item]
    return possible


def _splits(item: str) -> list[Split]:
    text = readable(item)

    def split(found: re.Match[str], name: str, user: str, is_late: bool, kind: str) -> Split:
        attachment = int(found["attachment"] or 0)
        return Split(item, name, user, attachment, found["file"] or text, is_late, kind)

    if found := _ANONYMOUS.fullmatch(text):
        return [split(found, "", found["user"], bool(found["late"]), "anonymous")]
    splits = []
    for gap in re.finditer("_", text):  # The name is empty if Canvas kept none of its letters.
        if found := _AFTER_THE_NAME.fullmatch(text, gap.start()):
            name, is_late = text[: gap.start()], bool(found["late"])
            splits.append(split(found, name, found["user"], is_late, "assignment"))
    # NAME can only be longer by numbers. In ada_7_90_hw_1_2_final.py, hw_1_2 is part of FILE.
    splits = [s for s in splits if re.fullmatch(r"(_\d+)*", s.name[len(splits[0].name) :])]
    splits = [each for each in splits if each.is_late] or splits  # LATE always follows NAME.
    if (found := _QUIZ.fullmatch(text)) and not (splits and "_question_" in splits[0].file):
        return [split(found, found["name"], found["user"], False, "quiz")]
    return splits


def _is_consistent(splits: list[Split]) -> bool:
    """In Canvas a user has one name, and each of their files a number of its own."""
    names = {(split.user, split.name) for split in splits}
    files = {(split.user, split.attachment) for split in splits}
    return len(names) == len(dict(names)) and len(files) == len(splits)


def submissions(possible: dict[str, list[Split]], is_enrolled: IsEnrolled) -> list[Submission]:
    enrolled = [_by_gradebook(splits, is_enrolled) for splits in possible.values()]
    certain = [splits[0] for splits in enrolled if len(splits) == 1]
    unsure = [splits for splits in enrolled if len(splits) > 1]
    settled = _by_certain_ones(certain, unsure) if certain else _by_one_rule(unsure)
    if still := [splits for splits in settled if len(splits) > 1]:
        users = listing((split.user for split in still[0]), "or")
        raise UsageError(
            f"Nothing was graded: in {readable(still[0][0].item)}, the Canvas user could be "
            f"{users}, and the other files do not settle it. Add --gradebook with Canvas's "
            "gradebook export, or --layout plain if this is not a Canvas download."
        )
    chosen = sorted((*certain, *(splits[0] for splits in settled)), key=lambda s: s.attachment)
    return [_submission(own) for own in grouped(chosen, lambda split: split.user).values()]


def _by_gradebook(splits: list[Split], is_enrolled: IsEnrolled) -> list[Split]:
    first = splits[0]
    if first.kind == "quiz":  # In smith2101, the user could be 2101 or 101.
        for cut in range(len(first.user)):
            if is_enrolled(user := first.user[cut:]):
                return [replace(first, name=first.name + first.user[:cut], user=user)]
    return [split for split in splits if is_enrolled(split.user)] or splits


def _by_certain_ones(certain: list[Split], unsure: list[list[Split]]) -> list[list[Split]]:
    """The splits most like the certain ones. Canvas counts ids up, so a class's are similar."""
    names = {split.user: split.name for split in certain}
    near_users = _near(int(user) for user in names if user.isdecimal())
    near_attachments = _near(split.attachment for split in certain if split.attachment)

    def fit(split: Split) -> int:
        """A user who is known by this very name outweighs two numbers of a likely size."""
        if split.user in names:
            return 3 if names[split.user] == split.name else -1
        return (int(split.user) in near_users) + (split.attachment in near_attachments)

    return [[each for each in splits if fit(each) == max(map(fit, splits))] for splits in unsure]


def _near(numbers: Iterable[int]) -> range:
    known = list(numbers)
    return range(min(known) // 2, 2 * max(known) + 1) if known else range(0)


def _by_one_rule(unsure: list[list[Split]]) -> list[list[Split]]:
    """When no item is certain, the doubtful number ends every NAME or starts every FILE."""
    short_names, long_names = ([splits[end] for splits in unsure] for end in (0, -1))
    plausible = [
        way
        for way in (short_names, long_names)
        if _is_consistent(way) and len({split.attachment for split in way}) == len(way)
    ]
    users, names = {split.user for split in short_names}, {split.name for split in short_names}
    if len(names) == 1 < len(users):  # Several users called "team" are team_1, team_2...
        plausible = [way for way in plausible if way is not short_names]
    if len(plausible) == 1 and all(len(splits) == 2 for splits in unsure):
        return [[split] for split in plausible[0]]
    return unsure


def _submission(own: list[Split]) -> Submission:
    last = own[-1]
    submission = Submission(
        [Person(last.user, last.name)],
        _as_the_student_named(own),
        is_attributed=last.kind != "anonymous",
        is_flagged_late=any(split.is_late for split in own),
    )
    names = [split.file for split in own if split.file.lower().endswith((".py", ".ipynb"))]
    if len(set(map(_without_count, names))) < len(names):
        submission.notes.append(
            f"{listing(names)} were handed in together, and graded as one upload."
        )
    if last.attachment and last.kind != "quiz":
        # Canvas takes the first two numbers between underscores for USER and ATTACHMENT.
        name = re.sub(r"(^|_)(?=\d)", "-", last.name) or "anon"
        submission.return_as = f"{name}_{last.user}_{last.attachment}_feedback.html"
    return submission


def is_name_of(name: str, person: Person) -> bool:
    """Whether NAME is this person's. Canvas runs the words together, and may drop accents."""

    def letters(text: str) -> list[str]:
        return sorted("".join(plain_words(text)))

    in_ascii = person.name.encode("ascii", "ignore").decode()
    return letters(name) in (letters(person.name), letters(in_ascii))


def _as_the_student_named(own: list[Split]) -> list[Item]:
    """Canvas renames a second upload of helper.py to helper-1.py, which cannot be imported."""
    items = []
    for bare, alike in grouped(own, lambda split: _without_count(split.file)).items():
        if len(alike) > 1:  # Such as part-1.py and part-2.py.
            items += [(split.item, split.file) for split in alike]
        elif bare.lower().endswith((".py", ".ipynb", ".zip")):
            items.append((alike[0].item, bare))
        else:  # Code may open a data file by either name.
            items += [(alike[0].item, name) for name in dict.fromkeys((bare, alike[0].file))]
    return items


def _without_count(file: str) -> str:
    return re.sub(r"-\d+(?=\.\w+$)", "", file)
