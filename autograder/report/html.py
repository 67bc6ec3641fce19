"""The Report as HTML. The tags are plain, so it reads well if a sanitiser strips the styles."""

import base64
from collections.abc import Iterable
from html import escape

from autograder.common.grouping import grouped
from autograder.common.text import counted, printable
from autograder.report import stylesheet
from autograder.report.blocks import Block, Code, Scores, Snippet, Text
from autograder.report.layout import Layout, function_title, points, printed_output
from autograder.report.model import CheckReport, Report, total

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<body class="feedback">
{body}
</body>
</html>
"""
# The last two classes keep a notebook from reading a student's dollar signs as mathematics.
_IN_NOTEBOOK = """<style>{style}</style>
<div class="feedback tex2jax_ignore mathjax_ignore">{body}</div>"""


def page(report: Report, show_hidden: bool = False) -> str:
    body = _body(Layout(report, show_hidden), has_links=True)
    style = stylesheet.FEEDBACK + stylesheet.PAGE
    return _PAGE.format(title=_title(report), style=style, body=body)


def for_notebook(report: Report) -> str:
    """The page as a cell's output. It has no links, since several cells would share the ids."""
    body = _body(Layout(report), has_links=False)
    return _IN_NOTEBOOK.format(style=stylesheet.FEEDBACK, body=body)


def fragment(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _body(layout: Layout, has_links: bool) -> str:
    header = [
        f"<h1>{_title(layout.report)}</h1>",
        f'<div class="score">{fragment(layout.score())}</div>' if layout.score() else "",
        fragment([*layout.why_not_graded(), *layout.all_passed()]),
        _table(layout.table(), has_links) if layout.was_graded else "",
        fragment([*layout.notes(), *layout.files()]),
    ]
    sections, main = layout.sections(), []
    with_points_lost = [problem.function for problem in layout.problems if problem.lost]
    for function in dict.fromkeys([*with_points_lost, *sections]):
        anchor = f' id="part-{escape(function)}"' if has_links else ""
        main.append(f"<section{anchor}>{_part(layout, function, sections[function])}</section>\n")
    return f"<header>{''.join(header)}</header>\n<main>{''.join(main)}</main>"


def _part(layout: Layout, function: str, results: list[CheckReport]) -> str:
    """Each problem once. The checks that repeat it, and those that passed, are folded away."""
    examples = [problem.example for problem in layout.problems if problem.function == function]
    repeats = [each for each in results if each.failure and each not in examples]
    passed = [each for each in results if not each.failure]
    printing = grouped(filter(printed_output, results), lambda result: result.printed)
    outputs = [Code(f"In check {own[0].number}", text.rstrip()) for text, own in printing.items()]
    failed = counted(len(repeats), "more failed check" if examples else "failed check")
    html = [
        f"<h2>{_text(function_title(function))} {_points(*total(results))}</h2>",
        _checks(layout, examples),
        _folded(failed, _checks(layout, repeats)),
        _folded(f"{counted(len(passed), 'check')} passed", _checks(layout, passed)),
        _folded("What your code printed", fragment(outputs)),
    ]
    if pending := layout.pending.get(function):
        html.append(_block(Text(f"{counted(round(pending, 6), 'point')} pending.", "quiet")))
    return "".join(html)


def _checks(layout: Layout, results: list[CheckReport]) -> str:
    html = ""
    for result in results:
        status = "failed" if result.failure else "passed"
        mark = f"<b>{status.capitalize()}</b>"
        if layout.first_problem and result is layout.first_problem.example:
            status, mark = "lead", f'<b class="bad">{layout.first_problem_title().label}:</b>'
        title = _text(f"{result.number} {result.title}")
        heading = f"<h3>{mark} {title} {_points(result.score, result.max_score)}</h3>"
        html += f'<div class="check {status}">{heading}{fragment(layout.details(result))}</div>'
    return html


def _text(text: str) -> str:
    return escape(printable(text), quote=False)


def _title(report: Report) -> str:
    return _text(f"{report.title}: {report.student}" if report.student else report.title)


def _points(earned: float, possible: float) -> str:
    return f'<span class="quiet">({points(earned, possible)})</span>' if possible else ""


def _folded(label: str, content: str) -> str:
    return f"<details><summary>{label}</summary>{content}</details>" if content else ""


def _table(scores: Scores, has_links: bool = False) -> str:
    rows = []
    for row in scores.rows:
        name = _text(function_title(row.function))
        if has_links:
            name = f'<a href="#part-{escape(row.function)}">{name}</a>'
        rows.append(
            f'<tr><th scope="row">{name} </th><td class="points">{row.points} </td>'
            f'<td class="{row.tone}">{_text(row.remark)}</td></tr>'
        )
    return "<table>{}</table>".format("\n".join(rows))


def _block(block: Block) -> str:
    if isinstance(block, Text):
        label = f"<b>{_text(block.label)}:</b> " if block.label else ""
        return f'<p class="{block.tone}">{label}{_text(block.text)}</p>'
    if isinstance(block, Code | Snippet):
        label, text = f"<b>{_text(block.label)}:</b>", _text(block.text)
        if isinstance(block, Code) and "\n" not in text:
            return f"<p>{label} <code>{text}</code></p>"
        # A browser drops a line break that comes right after <pre>. The tabindex lets a
        # keyboard scroll a wide block.
        return f'<p>{label}</p><pre tabindex="0">\n{text}</pre>'
    if isinstance(block, Scores):
        return _table(block)
    from autograder.report.drawing import SHOWN_WIDTH, draw

    png, words = draw(block)
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<p><img src="{source}" width="{SHOWN_WIDTH}" alt="{escape(printable(words))}"></p>'
