"""The Report as HTML. The tags are plain, so it reads well if a sanitiser strips the styles."""

import base64
from html import escape

from autograder.common.text import printable
from autograder.report.layout import Block, Code, Layout, Scores, Text, function_title, points
from autograder.report.model import CheckReport, Report, total

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 16px/1.45 system-ui, sans-serif; color: #222; background: #fff;
  max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }}
h1 {{ font-size: 1.5rem }} h2 {{ font-size: 1.2rem; margin: 1.6rem 0 .4rem }}
h3 {{ font-size: 1rem; font-weight: 500; margin: .25rem 0 }} p {{ margin: .5rem 0 }}
header > p:first-of-type {{ font-size: 1.3rem }}
section {{ border-left: 4px solid #1a7f37; padding-left: .8rem; margin: .3rem 0 }}
section.failed {{ border-color: #b42318; margin: .8rem 0 }}
pre {{ background: #f4f5f7; padding: .5rem .7rem; margin: 0; font-size: .85rem; overflow-x: auto }}
td {{ padding: .1rem 1.2rem .1rem 0 }} img {{ max-width: 100% }}
.good {{ color: #1a7f37 }} .bad {{ color: #b42318 }} .quiet {{ color: #666 }}
p.hint {{ background: #fff6d9; padding: .5rem .7rem }}
</style>
<header><h1>{title}</h1>
{summary}</header>
<main>{sections}</main>
</html>
"""


def fragment(blocks: list[Block]) -> str:
    return "\n".join(map(_block, blocks))


def page(report: Report, show_hidden: bool = False) -> str:
    layout = Layout(report, show_hidden)
    sections = []
    for function, results in layout.sections().items():
        heading = f"{escape(function_title(function))} {_points(*total(results))}"
        sections.append(f'<h2 id="part-{escape(function)}">{heading}</h2>')
        sections += [_section(result, layout.details(result)) for result in results]
    summary = fragment(layout.summary())
    title = f"{report.title}: {printable(report.student)}" if report.student else report.title
    return _PAGE.format(title=escape(title), summary=summary, sections="\n".join(sections))


def _points(earned: float, possible: float) -> str:
    return f'<span class="quiet">({points(earned, possible)})</span>' if possible else ""


def _section(result: CheckReport, details: list[Block]) -> str:
    status = "failed" if result.failure else "passed"
    title = f"{escape(result.number)} {escape(result.title)}"
    score = _points(result.score, result.max_score)
    heading = f"<h3><b>{status.capitalize()}</b> {title} {score}</h3>"
    return f'<section class="{status}">{heading}\n{fragment(details)}</section>'


def _block(block: Block) -> str:
    if isinstance(block, Text):
        label = f"<b>{block.label}:</b> " if block.label else ""
        return f'<p class="{block.tone}">{label}{escape(block.text, quote=False)}</p>'
    if isinstance(block, Code):
        text = escape(block.text, quote=False)
        if "\n" not in text and not block.is_for_pasting:
            return f"<p><b>{block.label}:</b> <code>{text}</code></p>"
        return f"<p><b>{block.label}:</b></p><pre>{text}</pre>"
    if isinstance(block, Scores):
        rows = [
            f'<tr><td>{escape(name)} </td><td>{score} </td><td class="{tone}">{remark}</td></tr>'
            for name, score, remark, tone in block.rows
        ]
        return "<table>{}</table>".format("\n".join(rows))
    from autograder.report.drawing import draw

    png, words = draw(block)
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<p><img src="{source}" alt="{escape(words)}"></p>'
