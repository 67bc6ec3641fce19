"""The Report in a terminal."""

import io
import sys

from rich.console import Console
from rich.padding import Padding
from rich.text import Text as Styled

from autograder.report.layout import Block, Code, Layout, Scores, Text, function_title, points
from autograder.report.model import CheckReport, Images, Report, total

STYLES = {"plain": "", "good": "green", "bad": "red", "hint": "yellow", "quiet": "dim"}
_INDENT = 6


def new_console(file: io.StringIO | None = None) -> Console:
    if not file and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(file=file, markup=False, highlight=False, emoji=False, force_jupyter=False)
    console.width = min(console.width, 100) if console.is_terminal else 100
    return console


def print_report(console: Console, report: Report, show_hidden: bool = False) -> None:
    layout = Layout(report, show_hidden)
    with console:
        console.print(report.title, style="bold")
        for block in layout.summary():
            print_block(console, block, 0)
        for function, results in layout.sections().items():
            earned, possible = total(results)
            score = f"  {points(earned, possible)}" if possible else ""
            console.print(f"\n{function_title(function)}{score}", style="bold")
            for result in results:
                console.print(_heading(result), soft_wrap=True)
                for block in (details := layout.details(result)):
                    print_block(console, block, _INDENT)
                if len(details) > 1:
                    console.print()


def details_text(report: Report, result: CheckReport) -> str:
    console = new_console(text := io.StringIO())
    for block in Layout(report, show_hidden=True).details(result):
        print_block(console, block, 0)
    return text.getvalue()


def _heading(result: CheckReport) -> Styled:
    mark = ("FAIL", "bold red") if result.max_score else ("NOTE", "bold yellow")
    score = f"  ({points(result.score, result.max_score)})" if result.max_score else ""
    hidden = "" if result.visibility == "visible" else f"  [{result.visibility}]"
    return Styled.assemble(
        mark if result.failure else ("pass", "green"),
        f"  {result.number} {result.title}",
        (score + hidden, "dim"),
    )


def print_block(console: Console, block: Block, indent: int) -> None:
    margin = " " * indent
    if isinstance(block, Text):
        style = STYLES[block.tone]
        label = (f"{block.label}: " if block.label else "", f"bold {style}")
        text = Styled.assemble(label, (block.text, style))
        if console.is_terminal:
            console.print(Padding(text, (0, 0, 0, indent), expand=False))
        else:  # Whoever reads the file or the pipe can wrap it, or search it.
            console.print(margin + text.plain, soft_wrap=True)
    elif isinstance(block, Scores):
        width = max(len(row[0]) for row in block.rows)
        for function, score, remark, tone in block.rows:
            row = f"  {function:<{width}}  {score:>9}  "
            console.print(Styled.assemble(row, (remark, STYLES[tone])), soft_wrap=True)
    elif isinstance(block, Code):
        console.print(_code(block, margin), soft_wrap=True)
    elif isinstance(block, Images):
        for line in _shaded(block, "utf" in console.encoding, console.width - indent):
            console.print(margin + line, soft_wrap=True)


def _code(block: Code, margin: str) -> Styled:
    label = (f"{margin}{block.label}:", "bold")
    if block.is_for_pasting:  # At the left edge, since Python minds indentation.
        return Styled.assemble(label, (f"\n{block.text}", "cyan"))
    if "\n" not in block.text:
        return Styled.assemble(label, f" {block.text}")
    # The bar keeps a student's lines from passing for the grader's.
    return Styled.assemble(label, *(f"\n{margin}| {line}" for line in block.text.split("\n")))


def _shaded(images: Images, has_blocks: bool, width: int) -> list[str]:
    shades = " ░▒▓█" if has_blocks else " .:*#"
    drawn = []
    for label, levels in images.levels().items():
        rows = ["".join(2 * shades[round(abs(level) * 4)] for level in row) for row in levels]
        across = max(len(rows[0]), len(label))
        drawn.append([f" {label:<{across}} ", *(f"|{row:<{across}}|" for row in rows)])
    if sum(len(panel[0]) + 1 for panel in drawn) > width:
        return [line for panel in drawn for line in panel]
    return [" ".join(parts) for parts in zip(*drawn, strict=True)]
