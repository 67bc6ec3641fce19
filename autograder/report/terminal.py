"""The Report in a terminal: one problem in full, the rest in brief, and the score at the end."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from autograder.common.text import counted
from autograder.report.blocks import Block, Scores, Snippet, Text
from autograder.report.layout import (
    Layout,
    function_title,
    in_brief,
    points,
    printed_output,
    some_of,
)
from autograder.report.model import CheckReport, Images, Report, total
from autograder.report.problems import Problem
from autograder.report.terminal_lines import COLUMNS, UNLIMITED, Line, Screen, plain, rows

if TYPE_CHECKING:
    from rich.console import Console

ROWS_FOR_FULL_MARKS = 15
ROWS_FOR_ONE_FUNCTION = 50
ROWS_FOR_EACH_FURTHER_FUNCTION = 6
_BLANK: Line = []


@dataclass(frozen=True)
class Detail:
    """How much the short report shows. The defaults are the least that it can."""

    text_rows: int = 3
    code_rows: int = 4
    notes: int = 0
    other_problems: int = 0
    has_snippet: bool = False
    has_picture: bool = False
    has_printed: bool = False
    has_passed_rows: bool = False


# What to add to the least while there is room, the most useful first.
_ADDITIONS: tuple[dict[str, int], ...] = (
    {"notes": 1},
    {"text_rows": 8},
    *({"notes": count} for count in (2, 3, UNLIMITED)),
    {"code_rows": 8},
    {"has_snippet": True},
    {"has_picture": True},
    {"has_printed": True},
    *({"other_problems": count} for count in (1, 2, 4, UNLIMITED)),
    {"text_rows": UNLIMITED},
    *({"code_rows": count} for count in (14, UNLIMITED)),
    {"has_passed_rows": True},
)


def new_console() -> "Console":
    from rich.console import Console

    _escape_what_the_console_lacks()
    console = Console(markup=False, highlight=False, emoji=False, force_jupyter=False)
    console.width = min(console.width, 100) if console.is_terminal else 100
    return console


def print_report(
    layout: Layout, show_all: bool = False, footer: Sequence[Text] = (), clear: bool = False
) -> None:
    _escape_what_the_console_lacks()
    is_terminal = sys.stdout.isatty()
    width = min(shutil.get_terminal_size().columns, 100) if is_terminal else COLUMNS
    is_unicode = "utf" in (sys.stdout.encoding or "").lower()
    screen = Screen(is_terminal, max(width, 40), is_unicode)
    lines = report_lines(layout, screen, show_all, footer)
    if not is_terminal:  # Plain text needs no rich, which is slow to import.
        try:
            print(as_text(lines), flush=True)
        except BrokenPipeError:  # The reader, such as `head`, has seen enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise SystemExit(1) from None
        return
    from rich.text import Text as Styled

    with new_console() as console:
        if clear:
            console.clear()
        console.print(Styled("\n").join(Styled.assemble(*line) for line in lines), soft_wrap=True)


def details_text(report: Report, result: CheckReport) -> str:
    """One check's failure in full, with no reference to other checks, as pytest shows it."""
    alone = Report(title=report.title, results=[result], refusal=report.refusal)
    return as_text(_drawn(Screen(), Layout(alone, show_hidden=True).details(result))) + "\n"


def notebook_text(layout: Layout) -> str:
    """For a notebook's front end that shows no HTML, and where there is no --all to type."""
    lines = report_lines(layout, Screen())
    return as_text([line for line in lines if not plain(line).startswith("--all ")])


def as_text(lines: list[Line]) -> str:
    return "\n".join(map(plain, lines))


def report_lines(
    layout: Layout, screen: Screen, show_all: bool = False, footer: Sequence[Text] = ()
) -> list[Line]:
    ending = [*layout.score(), layout.next_step(), *footer]
    if show_all or not layout.was_graded:
        return _whole_report(layout, screen) + _drawn(screen, ending)

    def lines(detail: Detail, screen: Screen) -> list[Line]:
        return _short_report(layout, screen, detail) + _drawn(screen, ending)

    # Measured as an 80-column terminal would show it, whatever it is then shown on.
    standard, room = Screen(wraps=True), _max_rows(layout)
    everything = {name: value for each in _ADDITIONS for name, value in each.items()}
    detail = Detail(**everything)  # type: ignore[arg-type]
    if rows(lines(detail, standard)) > room:
        detail = Detail()
        for addition in _ADDITIONS:
            richer = replace(detail, **addition)  # type: ignore[arg-type]
            if rows(lines(richer, standard)) <= room:
                detail = richer
    return lines(detail, screen)


def _max_rows(layout: Layout) -> int:
    if not layout.first_problem:  # With --only, there is room for what the function printed.
        asks_for_more = layout.report.only and any(map(printed_output, layout.shown))
        return ROWS_FOR_ONE_FUNCTION if asks_for_more else ROWS_FOR_FULL_MARKS
    wrong = {problem.function for problem in layout.problems if problem.is_own_mistake}
    return ROWS_FOR_ONE_FUNCTION + ROWS_FOR_EACH_FURTHER_FUNCTION * max(len(wrong) - 1, 0)


def _short_report(layout: Layout, screen: Screen, detail: Detail) -> list[Line]:
    def drawn(blocks: Iterable[Block], indent: int = 0) -> list[Line]:
        lines = []
        for block in blocks:
            max_rows = detail.text_rows if isinstance(block, Text) else detail.code_rows
            lines += screen.draw(block, indent, max_rows)
        return lines

    first = layout.first_problem
    lines = [_title(layout)]
    if first:
        blocks = [
            block
            for block in layout.details(first.example)
            if (detail.has_snippet or not isinstance(block, Snippet))
            and (detail.has_picture or not isinstance(block, Images))
        ]
        lines += [_BLANK, *drawn([layout.first_problem_title()]), *drawn(blocks, 2), _BLANK]
    # A stub, or a function that fails through another, gets only its row in the table.
    others = [each for each in layout.problems if each.is_own_mistake and each is not first]
    for problem in others[: detail.other_problems]:
        summary, *cause = in_brief(problem)
        lines += [*drawn([summary]), *drawn(cause, 2), _BLANK]
    if layout.report.only and detail.has_printed and not (first and first.failure.printed):
        lines += drawn(next(filter(None, map(printed_output, layout.shown)), []))
    lines += drawn(_table(layout, detail.has_passed_rows))
    notes = [*(_as_note(each) for each in layout.problems if not each.lost), *layout.notes()]
    lines += drawn(notes[: detail.notes])
    lines += drawn([*layout.files(), _what_all_adds(layout, len(notes[detail.notes :]))])
    return lines + drawn(layout.all_passed())


def _as_note(problem: Problem) -> Text:
    """A problem that costs no points."""
    sentences = [block.text for block in in_brief(problem) if isinstance(block, Text)]
    return Text(" ".join(sentences), "hint", f"Check {problem.example.number} (no points lost)")


def _table(layout: Layout, is_whole: bool) -> list[Block]:
    table = layout.table()
    if is_whole:
        return [table]
    failed = [row for row in table.rows if row.tone == "bad"]
    passed = [function_title(row.function) for row in table.rows if row.tone == "good"]
    blocks: list[Block] = [Scores(failed[:6])]
    if rest := [function_title(row.function) for row in failed[6:]]:
        blocks.append(Text(some_of(rest), "bad", "Also failing"))
    return [*blocks, Text(some_of(passed), "good", "Passed")] if passed else blocks


def _what_all_adds(layout: Layout, unseen_notes: int) -> Text:
    more = f", {counted(unseen_notes, 'more note')}" if unseen_notes else ""
    more += ", and what your code printed" if any(map(printed_output, layout.shown)) else ""
    first = layout.first_problem
    if first and not more and not isinstance(first.failure.figure, Images | None):
        more = ", and --html FILE draws a chart of this fault"
    return Text(f"--all shows every check{more}.", "quiet")


def _whole_report(layout: Layout, screen: Screen) -> list[Line]:
    lines = [_title(layout), *_drawn(screen, layout.why_not_graded())]
    if not layout.was_graded:
        return lines + _drawn(screen, layout.notes())
    for function, results in layout.sections().items():
        earned, possible = total(results)
        score = f"  {points(earned, possible)}" if possible else ""
        lines += [_BLANK, [(f"{function_title(function)}{score}", "bold")]] if results else []
        seen = {""}
        for result in results:
            blocks = layout.details(result)
            if not result.failure and result.printed not in seen:
                seen.add(result.printed)
                blocks += printed_output(result)
            lines += [_heading(result), *_drawn(screen, blocks, 2)]
            lines += [_BLANK] if len(blocks) > 1 and result is not results[-1] else []
    summary: list[Block] = [layout.table(), *layout.notes(), *layout.files(), *layout.all_passed()]
    if layout.first_problem:
        summary.append(layout.first_problem_title())
    return [*lines, _BLANK, *_drawn(screen, summary)]


def _title(layout: Layout) -> Line:
    return [(Text(layout.report.title).text, "bold")]


def _heading(result: CheckReport) -> Line:
    mark = ("FAIL", "bold red") if result.max_score else ("NOTE", "bold yellow")
    score = f"  ({points(result.score, result.max_score)})" if result.max_score else ""
    hidden = "" if result.visibility == "visible" else f"  [{result.visibility}]"
    title = Text(f"{result.number} {result.title}").text
    return [
        mark if result.failure else ("pass", "green"),
        (f"  {title}", ""),
        (score + hidden, "dim"),
    ]


def _drawn(screen: Screen, blocks: Iterable[Block], indent: int = 0) -> list[Line]:
    return [line for block in blocks for line in screen.draw(block, indent)]


def _escape_what_the_console_lacks() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
