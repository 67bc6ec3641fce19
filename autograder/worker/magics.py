"""IPython's own syntax, turned into the Python that has the same effect on a notebook's names."""

import ast
import re
from pathlib import PurePosixPath

from autograder.intake.notebook import END_CAPTURE, PYTHON_CELL_MAGICS, START_CAPTURE, captured_name
from autograder.intake.upload import IPYTHON_SYNTAX

HOOK = "__jupyter__"  # The builtin through which translated magics reach jupyter.py.

# A magic or a shell command that goes on over several lines, each ending in a backslash.
_CONTINUED = re.compile(r"^[ \t]*(?:\w[\w, ]{0,80}= *)?[%!](?:.*\\\n)+.*", re.M)
_OS = "__import__('os')"
_PYLAB = (
    "import numpy, matplotlib, numpy as np; from matplotlib import pylab, pyplot, pyplot as plt"
)
_PYLAB_ALL = "; from matplotlib.pylab import *; from numpy import *"
# The options of %timeit, which come before the statement. Some take a value.
_OPTIONS = re.compile(r"(?:(?:-[a-z]*?[nrpv] *\w+|-[a-z]+) +)*")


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
    except Exception:  # IPython raises many kinds. Python's own parser will name the error.
        return text


class Magics(ast.NodeTransformer):
    """Replaces the `get_ipython()` calls. Most have no bearing on a grade, and become `pass`."""

    def visit_Module(self, node: ast.Module) -> ast.Module:
        self.generic_visit(node)
        node.body = list(map(_run_as_import, node.body))
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        statements = self._translated(node.value)
        if statements is None:
            return self.generic_visit(node)
        return statements or ast.copy_location(ast.Pass(), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match self._translated(node):
            case None:
                return self.generic_visit(node)
            case [ast.Expr(value)]:  # x = %time f()
                return value
        return ast.copy_location(ast.List([], ast.Load()), node)  # Other magics give an empty list.

    def _parse(self, code: str) -> list[ast.stmt]:
        tree = ast.parse(as_python(code))
        self.generic_visit(tree)
        return tree.body

    def _translated(self, call: ast.expr) -> list[ast.stmt] | None:
        """The statements that a magic stands for. None if the call is no magic."""
        match call:
            case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
                texts = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
            case _:
                return None
        match method, texts:
            case "run_cell_magic", ["capture", options, body] if name := captured_name(options):
                code = f"{name} = {START_CAPTURE}\n{body}\n{END_CAPTURE}"
            case "run_cell_magic", [name, _, body] if name in PYTHON_CELL_MAGICS:
                code = body
            case "run_cell_magic", ["timeit", line, body]:
                code = _timeit(f"{line} \n{body}")
            case "run_line_magic", [name, line]:
                code = _line_magic(name, line)
            case "magic", [whole]:  # From an old nbconvert.
                code = _line_magic(*whole.partition(" ")[::2])
            case "system", [command] if command.startswith(("mkdir ", "unzip ")):
                code = f"{HOOK}.shell({command!r})"
            case "getoutput", [command]:  # files = !ls
                code = f"{HOOK}.shell({command!r})"
            case _:
                code = ""
        statements = self._parse(code)
        for statement in statements:
            for node in ast.walk(statement):
                ast.copy_location(node, call)
        return statements


def _line_magic(name: str, line: str) -> str:
    """The code that has its effect on names and files. Empty if it has none."""
    match name:
        case "time" | "prun":
            return "" if name == "prun" and line.startswith("-") else line
        case "timeit":
            return _timeit(line)
        case "pwd":
            return f"{_OS}.getcwd()"
        case "env" if re.fullmatch(r"\w*", line):
            return f"{_OS}.environ.get({line!r}, '')" if line else f"dict({_OS}.environ)"
        case "env" | "set_env" if re.match(r"\w+[= ]", line):
            variable, value = re.split(" *[= ] *", line, maxsplit=1)
            return f"{_OS}.environ[{variable!r}] = {value!r}"
        case "cd":  # Only into a folder of the upload. Any other is on the student's computer.
            path = repr(line.strip("'\""))
            is_below = re.match(r"['\"]?(\./)?\w|['\"]?/content", line)
            return f"{_OS}.path.isdir({path}) and {_OS}.chdir({path})" if is_below else ""
        case "mkdir":
            return f"{HOOK}.shell({'mkdir ' + line!r})"
        case "pylab":
            return _PYLAB + ("" if "--no-import" in line else _PYLAB_ALL)
        case "run":
            words = [word.strip("'\"") for word in re.findall(r"""".*?"|'.*?'|\S+""", line)]
            path = next((word for word in words if not word.startswith("-")), "")
            name = PurePosixPath(path.replace("\\", "/")).name
            return f"{HOOK}.run({name!r}, {'-i' in words})" if name else ""
        case "start_capture" | "end_capture":  # Written by intake, around a %%capture cell.
            return f"{HOOK}.{name}()"
    return ""


def _timeit(line: str) -> str:
    """It runs only if its result is asked for: as a value with -o, or in a variable with -v."""
    statement = _OPTIONS.sub("", line.lstrip(" "), count=1)
    options = line.removesuffix(statement)
    call = f"{HOOK}.timeit({statement!r})"
    if variable := re.search(r"v *([A-Za-z_]\w*)", options):
        return f"({variable[1]} := {call})"
    return call if "o" in options else ""


def _run_as_import(statement: ast.stmt) -> ast.stmt:
    """A top-level %run becomes `from FILE import *`, which every analysis of names can follow."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(hook), "run"), [ast.Constant(str(file)), _])):
            if hook == HOOK and not re.search(r"[${]", file):
                everything = ast.copy_location(ast.alias("*"), statement)
                vars(everything)["stands_for"] = statement
                as_import = ast.ImportFrom(PurePosixPath(file).stem, [everything], 0)
                return ast.copy_location(as_import, statement)
    return statement


def as_executed(statement: ast.stmt) -> ast.stmt:
    """The statement to run: the %run itself, where _run_as_import made an import of one."""
    if isinstance(statement, ast.ImportFrom):
        return getattr(statement.names[0], "stands_for", statement)
    return statement
