"""adjustments.csv: the instructor's own score, due date or note for a student."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.classroom.roster import Person
from autograder.classroom.spreadsheet import Line, Sheet, read_sheet
from autograder.classroom.times import typed_time
from autograder.classroom.words import IdIndex, plain_words
from autograder.common.errors import UsageError
from autograder.common.text import clip, listing

ADJUSTMENTS = "adjustments.csv"
HEADINGS = ("id", "score", "due", "note")
MAX_NOTE_LENGTH = 2000
MAX_PROBLEMS_PRINTED = 20


@dataclass(frozen=True)
class Decision:
    """One row of the file."""

    score: float | None = None
    due: datetime | None = None
    note: str = ""


def create_if_absent(path: Path) -> None:
    if not (path.exists() or path.is_symlink()):
        with path.open("xb") as file:  # The byte order mark makes Excel save it again as UTF-8.
            file.write(f"{','.join(HEADINGS)}\r\n".encode("utf-8-sig"))


def read_adjustments(path: Path, people: list[Person], max_score: float) -> dict[Person, Decision]:
    sheet = read_sheet(path, lambda cells, _: "id" in _names(cells) and len(cells) > 1)
    if not sheet:
        if not re.search(rb"\w", path.read_bytes()):
            return {}
        raise UsageError(f"{path}, row 1: it must hold the headings {','.join(HEADINGS)}.")
    reader = _Reader(sheet, people, max_score)
    decisions: dict[Person, Decision] = {}
    first_rows: dict[Person, int] = {}
    problems = []
    for line in sheet.lines:
        try:
            person, decision = reader.read(line)
            if decisions.setdefault(person, decision) != decision:
                raise ValueError(f"{person.name_and_id} is in row {first_rows[person]} already")
            first_rows.setdefault(person, line.number)
        except ValueError as problem:
            problems.append(f"{path}, row {line.number}: {problem}.")
    if problems:
        raise UsageError("\n".join(["Nothing was graded.", *problems[:MAX_PROBLEMS_PRINTED]]))
    return decisions


def _names(headings: list[str]) -> list[str]:
    return [" ".join(plain_words(heading)) for heading in headings]


class _Reader:
    """Reads one row at a time. A ValueError says what is wrong with that row."""

    def __init__(self, sheet: Sheet, people: list[Person], max_score: float) -> None:
        self.sheet, self.people, self.max_score = sheet, people, max_score
        names = _names(sheet.headings)
        lacking = [name for name in HEADINGS if name not in names]
        # A column of the instructor's own is fine, unless it may be one of ours misspelt.
        if lacking and (unknown := [name for name in names if name and name not in HEADINGS]):
            raise UsageError(
                f'{sheet.path} has the heading "{unknown[0]}", and lacks {listing(lacking)}.'
            )
        if twice := [name for name in HEADINGS if names.count(name) > 1]:
            raise UsageError(f"{sheet.path} has the heading {twice[0]} twice.")
        self.columns = {name: names.index(name) for name in HEADINGS if name in names}
        self.by_id = IdIndex([each.id] for each in people)
        self.by_other_id = IdIndex([each.email, *each.other_ids] for each in people)

    def read(self, line: Line) -> tuple[Person, Decision]:
        id, score, due, note = (line.at(self.columns.get(name)) for name in HEADINGS)
        width = len(self.sheet.headings)
        if any(line.cells[width:]):
            if self.columns.get("note") != width - 1:
                raise ValueError("it has more cells than there are headings")
            # A note that was typed with commas and no quotes.
            note = self.sheet.text[line.spans[width - 1][0] : line.spans[-1][1]].strip()
        if len(note) > MAX_NOTE_LENGTH:
            raise ValueError(f"the note is over {MAX_NOTE_LENGTH:,} characters long")
        return self._person(id), Decision(self._score(score), self._due(due), note)

    def _person(self, id: str) -> Person:
        found = [self.people[at] for at in self.by_id.find(id) or self.by_other_id.find(id)]
        if len(found) > 1:
            names = listing((person.name_and_id for person in found), "or")
            raise ValueError(f"the id {id} could be {names}. Give their email instead")
        if not found:
            raise ValueError(
                f'nobody has the id "{clip(id, 80)}". Give one from grades.csv, or add --gradebook '
                "for a student who handed in nothing"
            )
        return found[0]

    def _score(self, text: str) -> float | None:
        if not text:
            return None
        # A decimal comma is fine, but 1,250 could be a thousands separator.
        if not re.fullmatch(r"\+?(\d+(\.\d*|,\d\d?)?|\.\d+)([eE][+-]?\d+)?", text):
            raise ValueError(f'the score "{clip(text, 80)}" is not a number of points, such as 7.5')
        score = float(text.replace(",", "."))
        if score > 2 * self.max_score:  # Too much for extra credit: probably a percentage.
            raise ValueError(f"the score {text} is over twice the {self.max_score:g} possible")
        return score

    def _due(self, text: str) -> datetime | None:
        try:
            return typed_time(text) if text else None
        except ValueError as problem:
            raise ValueError(f'the due date "{clip(text, 80)}" {problem}') from None
