"""A Jupyter or Colab notebook as one Python source."""

import re

import msgspec

from autograder.intake.upload import Source

# The cell magics whose body is still Python.
_PYTHON_CELL = re.compile(r"%%(time|timeit|capture|writefile|file|prun)\b.*")


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def looks_like_notebook(text: str) -> bool:
    return text.lstrip().startswith("{") and '"cells"' in text


def notebook_source(text: str) -> Source:
    """Raises ValueError if the notebook is damaged. Line magics are left for the parser."""
    try:
        notebook = msgspec.json.decode(text, type=_Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(error) from error
    lines: list[str] = []
    cells: list[tuple[int, int]] = []
    for number, cell in enumerate(notebook.cells, 1):
        body = re.split(r"\r\n?|\n", "".join(cell.source))
        first = next((index for index, line in enumerate(body) if line.strip()), 0)
        if cell.cell_type != "code":
            if not cells:  # A text cell at the top may be the opening comment.
                lines += [f"# {line}" for line in body]
            continue
        if _PYTHON_CELL.match(body[first]):
            body[first] = ""
        elif body[first].startswith("%%"):
            continue
        # Jupyter forgives a cell that is indented as a whole.
        indent = body[first][: len(body[first]) - len(body[first].lstrip())]
        cells.append((len(lines) + 1, number))
        lines += [line.removeprefix(indent) for line in body]
    return Source("\n".join(lines) + "\n", cells)
