"""A CSV file as an LMS, Excel or a person saved it, in which single cells can be replaced.

The csv module forgets how each cell was quoted, and a gradebook must go back as it came.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit
from bs4.dammit import EncodingDetector

from autograder.common.errors import UsageError

MAX_BYTES = 50 * 2**20
_SEPARATORS = ",;\t|"
_LINES_ABOVE_THE_HEADINGS = 20


@dataclass
class Line:
    number: int  # As a spreadsheet numbers its rows.
    cells: list[str]
    spans: list[tuple[int, int]]  # Where each cell is in the text, quotes included.

    def at(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass
class Sheet:
    path: Path
    text: str
    encoding: str
    byte_order_mark: bytes
    separator: str
    headings: list[str]
    lines: list[Line]  # Those below the headings that are not empty.

    def with_cells(self, column: int, values: dict[int, str]) -> str:
        """The text, with this column's cell replaced on the lines of these numbers."""
        pieces, done = [], 0
        for line in self.lines:
            if (value := values.get(line.number)) is None:
                continue
            lacking = max(0, column + 1 - len(line.spans))  # The line may end before the column.
            start, end = (line.spans[-1][1],) * 2 if lacking else line.spans[column]
            all_quoted = all(self.text[a] == '"' for a, b in line.spans if a < b)
            if all_quoted or self.text[start:end].startswith('"') or self.separator in value:
                value = f'"{value}"'
            pieces += [self.text[done:start], self.separator * lacking, value]
            done = end
        return "".join(pieces) + self.text[done:]


def read_sheet(path: Path, is_headings: Callable[[list[str], list[str]], bool]) -> Sheet | None:
    """None if no line near the top is the headings, as `is_headings(line, next_line)` judges."""
    if not path.is_file():
        raise UsageError(f"There is no file at {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is too large: over {MAX_BYTES >> 20} MB.")
    content = path.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook. Save it as CSV.")
    body, _ = EncodingDetector.strip_byte_order_mark(content)
    decoded = UnicodeDammit(content or b" ", user_encodings=["utf-8", "cp1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    for separator in _SEPARATORS:
        lines = (line for line in _lines(text, separator) if any(line.cells))
        line, following = next(lines, None), next(lines, None)
        while line and line.number <= _LINES_ABOVE_THE_HEADINGS:
            if is_headings(line.cells, following.cells if following else []):
                below = [following, *lines] if following else []
                _refuse_open_quotes(path, text, below)
                mark = content.removesuffix(body) if body else content
                return Sheet(path, text, encoding, mark, separator, line.cells, below)
            line, following = following, next(lines, None)
    return None


def _lines(text: str, separator: str) -> Iterator[Line]:
    mark = re.escape(separator)
    cell = re.compile(rf'( *"([^"]*(?:""[^"]*)*)" *|[^{mark}\r\n]*)({mark}|\r*\n|\r|\Z)')
    line = Line(1, [], [])
    for found in cell.finditer(text):
        value = found[1] if found[2] is None else found[2].replace('""', '"')
        line.cells.append(unicodedata.normalize("NFC", value).replace("\xa0", " ").strip())
        line.spans.append(found.span(1))
        if found[3] != separator:
            yield line
            line = Line(line.number + 1, [], [])


def _refuse_open_quotes(path: Path, text: str, lines: list[Line]) -> None:
    for line in lines:
        if any(text[a:b].startswith('"') and text.count('"', a, b) % 2 for a, b in line.spans):
            raise UsageError(f"{path}, row {line.number}: a quotation mark is never closed.")
