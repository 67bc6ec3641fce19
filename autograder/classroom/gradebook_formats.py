"""Reading a gradebook: which system wrote it, and which columns hold its people and scores."""

import re
from pathlib import Path
from unicodedata import normalize

from autograder.classroom.gradebook import Column, Entry, Gradebook
from autograder.classroom.roster import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, Person
from autograder.classroom.spreadsheet import Line, Sheet, read_sheet
from autograder.classroom.times import exported_time
from autograder.classroom.words import plain_id, plain_words
from autograder.common.errors import UsageError
from autograder.common.metadata import number

# A score's heading in each system. Canvas's may also be the title alone.
_SCORE_HEADINGS = {
    CANVAS: r"(?P<title>.+?)(\s*\((?P<id>\d+)\))?",
    BLACKBOARD: r"(?P<title>.+?)\s*(\[[^\[]*?(?P<points>\d[\d.,]*)[^\[]*\])?\s*\|(?P<id>\d+)",
    BRIGHTSPACE: r"(?P<title>.+?)[\s_]Points[\s_]Grade"
    r"(\s*<.*?(Max\s?Points:\s?(?P<points>[\d.,]+).*)?>)?",
}
_CANVAS_IDS = ("sisuserid", "sisloginid", "integrationid")
_CANVAS_OWN = ("student", "lastname", "firstname", "id", *_CANVAS_IDS, "rootaccount", "section")
_PARTICIPANT = re.compile(r"[^\d,;\t|]*[^\W\d_][^\d,;\t|]*?(\d+)")  # "Participant 7", translated.


def read_gradebook(path: Path) -> Gradebook:
    sheet = read_sheet(path, lambda headings, below: bool(_system(headings, below)))
    if not sheet:
        raise UsageError(
            f"{path} is not a gradebook that can be filled in. Give Canvas's gradebook export "
            "(with Student and ID), Moodle's grading worksheet for this assignment (with "
            "Identifier and Grade, or in another language with its columns as they came), or the "
            "grade export of Blackboard (with Username) or of Brightspace (with End-of-Line "
            "Indicator)."
        )
    system = _system(sheet.headings, sheet.lines[0].cells if sheet.lines else [])
    entries, columns = _moodle(sheet) if system == MOODLE else _with_headings(system, sheet)
    if not entries:
        raise UsageError(f"{path} lists no students.")
    return Gradebook(system, sheet, entries, columns)


def _key(heading: str) -> str:
    return "".join(plain_words(heading))


def _system(headings: list[str], below: list[str]) -> str:
    """The LMS that writes these headings, with this row below them. Empty if none does."""
    keys = set(map(_key, headings))
    if "id" in keys and keys & {"student", "lastname", "sisuserid", "section"}:
        return CANVAS
    if "endoflineindicator" in keys and keys & {"orgdefinedid", "username"}:
        return BRIGHTSPACE
    if {"identifier", "grade"} <= keys:
        return MOODLE
    if len(keys) < 3:
        return ""
    if "username" in keys or any(re.search(r"\]\s*\|\d+$", heading) for heading in headings):
        return BLACKBOARD
    # A worksheet in another language still has its two "Last modified (...)" headings.
    bracketed = [heading for heading in headings if _is_bracketed(heading)]
    first = next(filter(None, below), "")
    return MOODLE if len(bracketed) >= 2 and _PARTICIPANT.fullmatch(first) else ""


def _is_bracketed(heading: str) -> bool:
    return bool(re.search(r"\(\D+\)$", normalize("NFKC", heading)))


def _position(sheet: Sheet, *keys: str) -> int | None:
    headings = list(map(_key, sheet.headings))
    return next((headings.index(key) for key in keys if key in headings), None)


def _points(text: str | None) -> float | None:
    return number(normalize("NFKC", text or "").replace(",", "."))


def _with_headings(system: str, sheet: Sheet) -> tuple[list[Entry], list[Column]]:
    """Canvas, Blackboard and Brightspace differ only in what they call their columns."""
    keys = {
        CANVAS: ("id", *_CANVAS_IDS),
        BLACKBOARD: ("username", "studentid"),
        BRIGHTSPACE: ("orgdefinedid", "username"),
    }[system]
    id_columns = [_position(sheet, key) for key in keys]
    names = [_position(sheet, "student", "firstname"), _position(sheet, "lastname")]
    email = _position(sheet, "email", "emailaddress")
    if system == BLACKBOARD and id_columns[0] is None:  # Translated, but in the same order.
        names, id_columns = [1, 0], [2, 3]
    entries = []
    for line in sheet.lines:
        ids = [plain_id(line.at(column)) for column in id_columns]
        # Canvas's "Points Possible" row has no id. Nor has a repeated heading.
        main = ids[0] or (ids[1] if system == BRIGHTSPACE else "")
        if main and len(line.cells) > 1 and line.cells != sheet.headings:
            name = " ".join(filter(None, map(line.at, names)))
            address = line.at(email) or next((each for each in ids if "@" in each), "")
            # Canvas's ID is left out: it could equal another student's number on Gradescope.
            others = tuple(filter(None, ids[1:] if system == CANVAS else ids))
            entries.append(Entry(Person(main, name, address, others, line.number)))
    return entries, _score_columns(system, sheet)


def _score_columns(system: str, sheet: Sheet) -> list[Column]:
    is_points = (line for line in sheet.lines[:3] if "pointspossible" in map(_key, line.cells))
    possible = next(is_points, Line(0, [], []))  # Only Canvas has this row.
    columns = []
    for position, heading in enumerate(sheet.headings):
        found = re.fullmatch(_SCORE_HEADINGS[system], normalize("NFKC", heading), re.I | re.S)
        if found and _key(heading) not in _CANVAS_OWN and "read only" not in possible.at(position):
            parts = found.groupdict("")
            points = _points(parts.get("points") or possible.at(position))
            columns.append(Column(position, heading, parts["title"], parts.get("id", ""), points))
    return columns


def _moodle(sheet: Sheet) -> tuple[list[Entry], list[Column]]:
    """Columns are found by their English headings or, in another language, by their order."""

    is_english = {"identifier", "grade"} <= set(map(_key, sheet.headings))

    def position(key: str, otherwise: int | None = None) -> int | None:
        return _position(sheet, key) if is_english else otherwise

    start = next(index for index, heading in enumerate(sheet.headings) if heading)
    identifier = position("identifier", otherwise=start)
    lines = [line for line in sheet.lines if _PARTICIPANT.fullmatch(line.at(identifier))]
    everywhere = range(start, len(sheet.headings))

    def may_be_the_maximum(at: int) -> bool:
        """It is one number for everyone, right after the grades, which are numbers or blank."""
        maxima, grades = ({line.at(column) for line in lines} for column in (at, at - 1))
        numbers = (*maxima, *grades - {""})
        return len(maxima) == 1 and all(_points(cell) is not None for cell in numbers)

    maxima = list(filter(may_be_the_maximum, everywhere[1:]))
    maximum = position("maximumgrade", otherwise=maxima[-1] if maxima else None)
    grade = position("grade", otherwise=maximum and maximum - 1)
    bracketed = (at for at in everywhere if _is_bracketed(sheet.headings[at]))
    handed_in = position("lastmodifiedsubmission", otherwise=next(bracketed, None))
    name = position("fullname", otherwise=start + 1)
    described = range(start + 2, grade or 0)  # Email, status and group are among these.
    group, status = position("group"), position("status")

    def entry(line: Line) -> Entry:
        cells = [line.at(at) for at in described]
        email = next((cell for cell in line.cells if re.fullmatch(r"\S+@\S+", cell)), "")
        remarks = line.at(status) or " ".join(cells)
        # The only date in a status is that of "Extension granted until".
        extension = exported_time(remarks) if re.search(r"\d{4}", remarks) else None
        participant = re.findall(r"\d+", line.at(identifier))[-1]
        id_number = line.at(position("idnumber"))
        return Entry(
            Person(participant, line.at(name), email, (id_number,), line.number, extension),
            groups=cells if group is None else [line.at(group)],
            time=exported_time(line.at(handed_in)),
            is_flagged_late=bool(re.search(r"\d \w+ late\b", remarks)),
        )

    columns = [Column(at, sheet.headings[at], sheet.headings[at]) for at in everywhere]
    if grade and lines:
        columns[grade - start].points = _points(lines[0].at(maximum)) or 0
    return list(map(entry, lines)), columns
