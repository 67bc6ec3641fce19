"""IPython's own syntax, turned into the Python that has the same effect on a notebook's names."""

import ast
import re
from pathlib import PurePosixPath

from autograder.intake.notebook import PYTHON_CELL_MAGICS
from autograder.intake.upload import IPYTHON_SYNTAX

_CONTINUED = re.compile(r"^[ \t]*(?:\w[\w, ]{0,80}= *)?[%!](?:.*\\\n)+.*", re.M)
_PYLAB = (
    "import numpy, matplotlib, numpy as np; from matplotlib import pylab, pyplot, pyplot as plt"
)
_OS = "__import__('os')"
_PYLAB_ALL = "; from matplotlib.pylab import *; from numpy import *"


def as_python(text: str) -> str:
    """With `get_ipython()` calls for the magics, as nbconvert writes them. No line moves."""
    if not IPYTHON_SYNTAX.search(text):
        return text
    from IPython.core.inputtransformer2 import TransformerManager

    # IPython would drop the leading empty lines, and join those that end in a backslash.
    text = _CONTINUED.sub(lambda it: it[0].replace("\\\n", " ") + "\n" * it[0].count("\n"), text)
    above = text[: len(text) - len(text.lstrip())].count("\n")
    try:
        return "\n" * above + str(TransformerManager().transform_cell(text))  # type: ignore[no-untyped-call]
    except Exception:  # Its tokenizer gives up in many ways. Python's will name the error.
        return text


class Magics(ast.NodeTransformer):
    """Replaces the `get_ipython()` calls. Most have no bearing on a grade, and become `pass`."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        statements = self._meaning(node.value)
        if statements is None:
            return self.generic_visit(node)
        return statements or ast.copy_location(ast.Pass(), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match self._meaning(node):
            case None:
                return self.generic_visit(node)
            case [ast.Expr(value)]:  # x = %time f()
                return value
        return ast.copy_location(ast.List([], ast.Load()), node)  # files = !ls

    def _parse(self, code: str) -> list[ast.stmt]:
        tree = ast.parse(as_python(code))
        self.visit(tree)
        return tree.body

    def _meaning(self, call: ast.expr) -> list[ast.stmt] | None:
        match call:
            case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
                texts = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
            case _:
                return None
        if method == "magic" and texts:  # From an old nbconvert.
            method, texts = "run_line_magic", list(texts[0].partition(" ")[::2])
        statements = []
        match method, texts:
            case "run_cell_magic", [name, _, body] if name in PYTHON_CELL_MAGICS:
                statements = self._parse(body)
            case "run_line_magic", ["time", code]:
                statements = self._parse(code)
            case "run_line_magic", ["prun", code] if not code.startswith("-"):
                statements = self._parse(code)
            case "run_line_magic", ["env" | "set_env", setting] if re.match(r"\w+[= ]", setting):
                name, value = re.split(" *[= ] *", setting, maxsplit=1)
                statements = self._parse(f"{_OS}.environ[{name!r}] = {value!r}")
            case "run_line_magic", ["cd", folder] if re.match(r"['\"]?(\./)?\w", folder):
                path = repr(folder.strip("'\""))  # Only a folder of the upload can be here too.
                statements = self._parse(f"{_OS}.path.isdir({path}) and {_OS}.chdir({path})")
            case "run_line_magic", ["pylab", options]:
                statements = self._parse(_PYLAB + ("" if "--no-import" in options else _PYLAB_ALL))
            case "run_line_magic", ["run", command]:
                statements = _run(command)
        for statement in statements:
            for node in ast.walk(statement):
                ast.copy_location(node, call)
        return statements


def run_mode(statement: ast.stmt) -> str:
    """For what was a %run: "shared" if the file runs among the notebook's names, else "apart"."""
    return (
        str(getattr(statement.names[0], "run", "")) if isinstance(statement, ast.ImportFrom) else ""
    )


def _run(command: str) -> list[ast.stmt]:
    """As `from FILE import *`, which every analysis can follow, with a mark for the loader."""
    words = [word.strip("'\"") for word in re.findall(r"""".*?"|'.*?'|\S+""", command)]
    path = PurePosixPath(next((w for w in words if not w.startswith("-")), "").replace("\\", "/"))
    if not path.stem:
        return []
    everything = ast.alias("*")
    vars(everything)["run"] = "shared" if "-i" in words or path.suffix == ".ipynb" else "apart"
    return [ast.ImportFrom(path.stem, [everything], 0)]
