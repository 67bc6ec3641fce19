"""An LMS's gradebook export: who is in the class, and where this assignment's scores go."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from autograder.classroom.roster import MOODLE, Person
from autograder.classroom.spreadsheet import Sheet
from autograder.classroom.words import IdIndex, name_key, plain_words
from autograder.common.errors import UsageError
from autograder.common.grouping import grouped
from autograder.common.text import listing


@dataclass
class Entry:
    """One student's row. Only Moodle's worksheet has the last three fields."""

    person: Person
    groups: list[str] = field(default_factory=list)  # The cells that may name their group.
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
        """Set the factor. If the totals differ, the instructor must choose with --points."""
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

    def __post_init__(self) -> None:
        people = [entry.person for entry in self.entries]
        self.by_lms_id = IdIndex([each.id] for each in people)  # As in the system's downloads.
        self.by_other_id = IdIndex([each.email, *each.other_ids] for each in people)
        self._by_name = grouped(range(len(people)), lambda at: name_key(people[at].name))

    def named(self, name: str) -> list[int]:
        return self._by_name.get(name_key(name), []) if plain_words(name) else []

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
        marks = {  # The decimal marks of the scores that are there already.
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
