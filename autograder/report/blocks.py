"""The pieces that feedback is made of. A terminal and a page each draw them in their own way."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from autograder.common.text import clip, printable
from autograder.report.model import Figure

Tone = Literal["plain", "good", "bad", "hint", "quiet"]


@dataclass
class Text:
    text: str
    tone: Tone = "plain"
    label: str = ""

    def __post_init__(self) -> None:
        self.text = clip(" ".join(printable(self.text).split()), 3000)


@dataclass
class Code:
    """Text whose spacing matters: a call, a value, a table, a traceback."""

    label: str
    text: str
    focus: int = 0  # The position in the text that must still show if the text is shortened.

    def __post_init__(self) -> None:
        self.label, self.text = printable(self.label), clip(printable(self.text), 4000)


@dataclass
class Snippet:
    """Code to paste and run, so it is shown whole or not at all."""

    label: str
    text: str

    def __post_init__(self) -> None:
        self.text = printable(self.text)


class Row(NamedTuple):
    function: str
    points: str
    remark: str
    tone: Tone


@dataclass
class Scores:
    rows: list[Row]


Block = Text | Code | Snippet | Scores | Figure
