"""The Report as HTML. The tags are plain, so it reads well if a sanitiser strips the styles."""

import base64
from collections.abc import Iterable
from html import escape

from autograder.common.text import counted, printable
from autograder.report import stylesheet
from autograder.report.blocks import Block, Code, Scores, Snippet, Text
from autograder.report.layout import Layout, function_title, points, printed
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
    body = _Body(Layout(report, show_hidden), has_links=True).html()
    style = stylesheet.FEEDBACK + stylesheet.PAGE
    return _PAGE.format(title=_title(report), style=style, body=body)


def for_notebook(report: Report) -> str:
    """The page as a cell's output. It has no links, since several cells would share the ids."""
    body = _Body(Layout(report), has_links=False).html()
    return _IN_NOTEBOOK.format(style=stylesheet.FEEDBACK, body=body)


def fragment(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


class _Body:
    def __init__(self, layout: Layout, has_links: bool) -> None:
        self.layout, self.has_links = layout, has_links

    def html(self) -> str:
        layout = self.layout
        header = [
            f"<h1>{_title(layout.report)}</h1>",
            f'<div class="score">{fragment(layout.score())}</div>' if layout.score() else "",
            fragment([*layout.why_not_graded(), *layout.all_passed()]),
            _table(layout.table(), self.has_links) if layout.was_graded else "",
            fragment([*layout.notes(), *layout.files()]),
        ]
        sections = layout.sections()
        order = dict.fromkeys(
            [*(each.function for each in layout.problems if each.lost), *sections]
        )
        main = "\n".join(self._part(function, sections[function]) for function in order)
        return f"<header>{''.join(header)}</header>\n<main>{main}</main>"

    def _part(self, function: str, results: list[CheckReport]) -> str:
        """Each problem once. The checks that repeat it, and those that passed, are folded away."""
        examples = [p.example for p in self.layout.problems if p.function == function]
        repeats = [each for each in results if each.failure and not self.layout.is_example(each)]
        passed = [result for result in results if not result.failure]
        html = [f"<h2>{_text(function_title(function))} {_points(*total(results))}</h2>"]
        html += map(self._check, examples)
        if repeats:
            label = counted(len(repeats), "more failed check" if examples else "failed check")
            html.append(_folded(label, map(self._check, repeats)))
        if passed:
            html.append(
                _folded(f"{counted(len(passed), 'check')} passed", map(self._check, passed))
            )
        if printing := {result.printed: result for result in reversed(results) if printed(result)}:
            outputs = [
                _block(Code(f"In check {result.number}", result.printed.rstrip()))
                for result in reversed(printing.values())
            ]
            html.append(_folded("What your code printed", outputs))
        if pending := self.layout.pending.get(function):
            html.append(_block(Text(f"{counted(round(pending, 6), 'point')} pending.", "quiet")))
        anchor = f' id="part-{escape(function)}"' if self.has_links else ""
        return f"<section{anchor}>{''.join(html)}</section>"

    def _check(self, result: CheckReport) -> str:
        status = "failed" if result.failure else "passed"
        mark = f"<b>{status.capitalize()}</b>"
        if self.layout.lead and result is self.layout.lead.example:
            status, mark = "lead", f'<b class="bad">{self.layout.lead_title().label}:</b>'
        title = _text(f"{result.number} {result.title}")
        heading = f"<h3>{mark} {title} {_points(result.score, result.max_score)}</h3>"
        return f'<div class="check {status}">{heading}{fragment(self.layout.details(result))}</div>'


def _text(text: str) -> str:
    return escape(printable(text), quote=False)


def _title(report: Report) -> str:
    return _text(f"{report.title}: {report.student}" if report.student else report.title)


def _points(earned: float, possible: float) -> str:
    return f'<span class="quiet">({points(earned, possible)})</span>' if possible else ""


def _folded(label: str, parts: Iterable[str]) -> str:
    return f"<details><summary>{label}</summary>{''.join(parts)}</details>"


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
