"""An LMS's gradebook export: who is in the class, and where this assignment's scores go."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from unicodedata import normalize

from autograder.classroom.roster import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, Person
from autograder.classroom.spreadsheet import Line, Sheet, read_sheet
from autograder.classroom.times import exported_time
from autograder.classroom.words import IdIndex, plain_id, plain_words
from autograder.common.errors import UsageError
from autograder.common.metadata import number
from autograder.common.text import listing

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


@dataclass
class Entry:
    person: Person
    groups: list[str] = field(default_factory=list)  # The cells that may name their Moodle group.
    time: datetime | None = None
    is_flagged_late: bool = False


@dataclass
class Column:
    position: int
    heading: str
    title: str
    id: str = ""
    points: float | None = None
    factor: float = 1  # By which scores are multiplied on their way into it.

    def fit(self, max_score: float, choice: str | None) -> None:
        """Settle the factor. Only the instructor knows what another total in the LMS means."""
        if not self.points or abs(self.points - max_score) < 0.005 or choice == "keep":
            return
        if not (choice and max_score):
            raise UsageError(
                f'Nothing was graded: the column "{self.heading}" is out of {self.points:g}, but '
                f"the assignment is out of {max_score:g}. Add --points scale to turn full marks "
                f"into {self.points:g}, or --points keep to write the scores as they are."
            )
        self.factor = self.points / max_score


@dataclass
class Gradebook:
    system: str
    sheet: Sheet
    entries: list[Entry]
    columns: list[Column]
    by_lms_id: IdIndex = field(default_factory=IdIndex)  # The id that the system's download uses.
    by_other_id: IdIndex = field(default_factory=IdIndex)

    def __post_init__(self) -> None:
        for position, entry in enumerate(self.entries):
            self.by_lms_id.add(position, entry.person.id)
            self.by_other_id.add(position, entry.person.email, *entry.person.other_ids)

    def column_for(self, titles: list[str], given: str | None) -> Column:
        """The column that --column names, or else the only one that has the assignment's title."""
        if given:
            found = [each for each in self.columns if given in (each.heading, each.id)]
            found = found or self._titled(given)
        elif self.system == MOODLE:  # A worksheet is for one assignment.
            found = [each for each in self.columns if each.points is not None]
        else:  # "Program 11: Digit Dimensions" is often "Program 11" in the LMS.
            parts = [part for title in titles for part in title.split(":", 1)]
            found = self._titled(*titles) or self._titled(*parts)
        if len(found) == 1:
            return found[0]
        wanted = f'"{given or titles[0]}"'
        if not self.columns:
            raise UsageError(
                f"{self.sheet.path} has no column for scores. Create {wanted} in {self.system}, "
                "and download the gradebook again."
            )
        problem = f"{len(found)} columns" if found else "no column"
        choices = listing((f'"{each.heading}"' for each in found or self.columns), "or")
        raise UsageError(
            f"Nothing was graded: {self.sheet.path} has {problem} for {wanted}. "
            f"Add --column with one of its headings: {choices}."
        )

    def _titled(self, *titles: str) -> list[Column]:
        wanted = set(filter(None, map(plain_words, titles)))
        return [each for each in self.columns if plain_words(each.title) in wanted]

    def filled(self, column: Column, scores: dict[int, float]) -> bytes:
        """The same file, with these scores on the rows of these numbers."""
        sheet = self.sheet
        marks = {
            found[1]
            for line in sheet.lines
            for each in self.columns
            if (found := re.fullmatch(r"\d+([.,])\d\d?", line.at(each.position)))
        }
        mark = "," if marks == {","} else "."
        cells = {row: f"{score:.10g}".replace(".", mark) for row, score in scores.items()}
        text = sheet.with_cells(column.position, cells)
        if self.system == MOODLE and sheet.encoding != "utf-8":  # Its import expects UTF-8.
            return text.encode()
        return sheet.byte_order_mark + text.encode(sheet.encoding, errors="replace")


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
            # Canvas's own number means nothing outside Canvas.
            others = tuple(filter(None, ids[1:] if system == CANVAS else ids))
            entries.append(Entry(Person(main, name, address, others, line.number)))
    return entries, _score_columns(system, sheet)


def _score_columns(system: str, sheet: Sheet) -> list[Column]:
    is_points = (line for line in sheet.lines[:3] if "pointspossible" in map(_key, line.cells))
    possible = next(is_points, Line(0, [], [])) if system == CANVAS else Line(0, [], [])
    columns = []
    for position, heading in enumerate(sheet.headings):
        found = re.fullmatch(_SCORE_HEADINGS[system], normalize("NFKC", heading), re.I | re.S)
        if found and _key(heading) not in _CANVAS_OWN and "read only" not in possible.at(position):
            parts = found.groupdict("")
            points = _points(parts.get("points") or possible.at(position))
            columns.append(Column(position, heading, parts["title"], parts.get("id", ""), points))
    return columns


def _moodle(sheet: Sheet) -> tuple[list[Entry], list[Column]]:
    """Its headings are in the teacher's language, so without English ones we go by their order."""

    def position(*keys: str, otherwise: int | None) -> int | None:
        if _position(sheet, "identifier") is None or _position(sheet, "grade") is None:
            return otherwise
        return _position(sheet, *keys)

    start = next(index for index, heading in enumerate(sheet.headings) if heading)
    identifier = position("identifier", otherwise=start)
    lines = [line for line in sheet.lines if _PARTICIPANT.fullmatch(line.at(identifier))]
    everywhere = range(start, len(sheet.headings))

    def follows_the_grade(at: int) -> bool:
        """The maximum is the same number for everyone, after a column of numbers and blanks."""
        maxima, grades = ({line.at(column) for line in lines} for column in (at, at - 1))
        numbers = (*maxima, *grades - {""})
        return len(maxima) == 1 and all(_points(cell) is not None for cell in numbers)

    maxima = list(filter(follows_the_grade, everywhere[1:]))
    maximum = position("maximumgrade", otherwise=maxima[-1] if maxima else None)
    grade = position("grade", otherwise=maximum and maximum - 1)
    bracketed = (at for at in everywhere if _is_bracketed(sheet.headings[at]))
    handed_in = position("lastmodifiedsubmission", otherwise=next(bracketed, None))
    name = position("fullname", otherwise=start + 1)
    described = range(start + 2, grade or 0)  # Email, status and group, in another language.
    group, status = position("group", otherwise=None), position("status", otherwise=None)

    def entry(line: Line) -> Entry:
        cells = [line.at(at) for at in described]
        email = next((cell for cell in line.cells if re.fullmatch(r"\S+@\S+", cell)), "")
        remarks = line.at(status) or " ".join(cells)
        # The only date in a status is that of "Extension granted until".
        extension = exported_time(remarks) if re.search(r"\d{4}", remarks) else None
        participant = re.findall(r"\d+", line.at(identifier))[-1]
        id_number = line.at(position("idnumber", otherwise=None))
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
