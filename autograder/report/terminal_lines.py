"""Blocks as lines of text, with a count of the rows that they take on a screen."""

import math
import textwrap
import unicodedata
from dataclasses import dataclass

from autograder.common.text import clip
from autograder.report.blocks import Block, Code, Scores, Snippet, Text
from autograder.report.layout import function_title
from autograder.report.model import Images

Line = list[tuple[str, str]]  # Pieces of text, each with its style as rich names it.

STYLES = {"plain": "", "good": "green", "bad": "red", "hint": "yellow", "quiet": "dim"}
COLUMNS = 80  # Rows are counted at this width, so that a wider window shows the same things.
UNLIMITED = 10**6
_NEGATIVE_SHADES = ("  ", "- ", "--", "=-", "==")


def plain(line: Line) -> str:
    return "".join(text for text, _ in line)


def rows(lines: list[Line]) -> int:
    return sum(_rows(plain(line)) for line in lines)


def _rows(text: str) -> int:
    """A wide character, such as a Chinese one, takes two columns."""
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return max(1, math.ceil((len(text) + wide) / COLUMNS))


@dataclass
class Screen:
    # A file or a pipe gets each sentence on one line, so that its reader can search it.
    wraps: bool = False
    width: int = COLUMNS
    has_shade_characters: bool = True

    def draw(self, block: Block, indent: int = 0, max_rows: int = UNLIMITED) -> list[Line]:
        """Only a Text or a Code is shortened to `max_rows`. Curves and points are left out."""
        margin = " " * indent
        if isinstance(block, Text):
            return self._text(block, margin, max_rows)
        if isinstance(block, Code):
            return self._code(block, margin, max_rows)
        if isinstance(block, Snippet):  # At the left edge, since Python minds indentation.
            code = [[(line, "cyan")] for line in block.text.split("\n")]
            return [[(f"{margin}{block.label}:", "bold")], *code]
        if isinstance(block, Scores):
            return _table(block)
        if isinstance(block, Images):
            return [[(margin + line, "")] for line in self._shaded(block, self.width - indent)]
        return []

    def _text(self, block: Text, margin: str, max_rows: int) -> list[Line]:
        style = STYLES[block.tone]
        label = f"{margin}{block.label}:" if block.label else ""
        whole = f"{block.label}: {block.text}" if label else block.text
        width = self.width - len(margin)
        if len(whole) > max_rows * width:
            whole = clip(whole, (max_rows - 1) * width + width // 2)
        wrapped = textwrap.wrap(whole, width, break_on_hyphens=False) if self.wraps else [whole]
        lines = [margin + line for line in wrapped or [""]]
        first = [(lines[0][: len(label)], f"bold {style}"), (lines[0][len(label) :], style)]
        return [first, *([(line, style)] for line in lines[1:])]

    def _code(self, block: Code, margin: str, max_rows: int) -> list[Line]:
        label = (f"{margin}{block.label}:", "bold")
        one_line: Line = [label, (f" {block.text}", "")]
        fits = len(plain(one_line)) <= self.width if self.wraps else rows([one_line]) <= max_rows
        if fits and "\n" not in block.text:
            return [one_line]
        bar = f"{margin}| "  # So that a student's output cannot imitate the grader's lines.
        lines = block.text.split("\n")
        if sum(_rows(bar + line) for line in lines) > max_rows:
            lines = _around_focus(block, COLUMNS - len(bar), max_rows)
        elif self.wraps:
            wrap = textwrap.TextWrapper(self.width - len(bar), break_on_hyphens=False).wrap
            lines = [part for line in lines for part in wrap(line) or [""]]
        return [[label], *([(bar + line, "")] for line in lines)]

    def _shaded(self, images: Images, width: int) -> list[str]:
        positive = [2 * shade for shade in (" ░▒▓█" if self.has_shade_characters else " .:*#")]
        reach = images.reach()

        def shade(pixel: float) -> str:
            return (positive if pixel > 0 else _NEGATIVE_SHADES)[round(4 * abs(pixel) / reach)]

        panels = []
        for label, pixels in images.panels.items():
            shaded = ["".join(map(shade, row)) for row in pixels]
            across = max(len(shaded[0]), len(label))
            panels.append([f" {label:<{across}} ", *(f"|{row:<{across}}|" for row in shaded)])
        steps = [reach * step / 4 for step in (-4, -2, 1, 2, 3, 4)]
        used = [step for step in steps if step > 0 or images.bounds()[0] < -reach / 8]
        key = "Key: " + "   ".join(f"{shade(step)} {step:.3g}" for step in used)
        if sum(len(panel[0]) + 1 for panel in panels) > width + 1:
            return [*(line for panel in panels for line in panel), key]
        return [*(" ".join(parts).rstrip() for parts in zip(*panels, strict=True)), key]


def _table(scores: Scores) -> list[Line]:
    width = max((len(function_title(row.function)) for row in scores.rows), default=0)
    return [
        [
            (f"  {function_title(row.function):<{width}}  {row.points:>9}  ", ""),
            (row.remark, STYLES[row.tone]),
        ]
        for row in scores.rows
    ]


def _around_focus(block: Code, width: int, max_rows: int) -> list[str]:
    """The first row and those around the focus, with a mark wherever rows are left out."""

    def split(text: str) -> list[str]:
        lines = text.split("\n")
        return [line[at : at + width] for line in lines for at in range(0, len(line) or 1, width)]

    every, count = split(block.text), max(max_rows - 3, 1)
    focus = len(split(block.text[: block.focus + 1])) - 1
    start = max(1, min(focus - count // 2, len(every) - count))
    before = ["[...]"] if start > 1 else []
    after = ["[...]"] if start + count < len(every) else []
    return [every[0], *before, *every[start : start + count], *after]
