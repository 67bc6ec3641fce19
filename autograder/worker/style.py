"""Running pylint on text alone, so that nothing of the student's can configure it or be run."""

import ast
import os
import re
import sys
from pathlib import Path

from autograder.common.statements import DEFINITIONS
from autograder.intake.upload import IPYTHON_SYNTAX, Source, Upload
from autograder.worker.choose import imports
from autograder.worker.load_messages import Lint, Linted
from autograder.worker.messages import Place
from autograder.worker.names import bindings
from autograder.worker.parse import parse

MAX_MESSAGES = 10
# These depend on the file's name or place, on what is installed, or on Python's version.
_DISABLED = """
    import-error no-name-in-module relative-beyond-top-level deprecated-module deprecated-method
    deprecated-class deprecated-argument deprecated-decorator deprecated-attribute
"""
# These are excused on a graded part's signature, which is the assignment's choice.
_DICTATED = """
    invalid-name disallowed-name redefined-builtin dangerous-default-value too-many-arguments
    too-many-positional-arguments too-few-public-methods keyword-arg-before-vararg
"""
# What a message of each category takes from pylint's score, divided by the number of statements.
_COSTS = {"error": 50, "warning": 10, "refactor": 10, "convention": 10}
_KIT_IMPORT = re.compile(r"\s*(from check import|import check\b)")


def lint(request: Lint) -> Linted:
    from pylint.lint import Run
    from pylint.reporters import CollectingReporter

    upload = request.upload
    files = {f"graded_{number}": file for number, file in enumerate(upload.candidates)}
    for name, file in files.items():
        Path(f"{name}.py").write_bytes(_as_linted(upload.sources[file]).encode())
    # Looking inside libraries is slow, and gives other messages for other versions of them.
    modules = {module for file in upload.candidates for module, _ in imports(upload, file)}
    libraries = [
        module
        for module in sorted(modules)
        if re.fullmatch(r"\w[\w.]*", module) and module.split(".")[0] not in sys.stdlib_module_names
    ]
    options = {
        "rcfile": os.devnull,
        "persistent": "n",
        "py-version": "3.10",
        "disable": ",".join(_DISABLED.split()),
        "ignored-modules": ",".join(libraries),
        "additional-builtins": "check,display,get_ipython",
    }
    reporter = CollectingReporter()
    arguments = [f"--{option}={value}" for option, value in options.items()]
    run = Run([*arguments, *(f"{name}.py" for name in files)], reporter, exit=False)
    signatures = {
        name: _signature_lines(upload, file, request.parts) for name, file in files.items()
    }
    kept = [
        each
        for each in sorted(reporter.messages, key=lambda each: (each.module, each.line or 0))
        if not (each.symbol in _DICTATED.split() and each.line in signatures.get(each.module, ()))
    ]
    messages = [
        (Place(files[each.module], each.line or 1), f"{each.msg[:200]} ({each.symbol})")
        for each in kept
        if each.module in files
    ]
    stats = run.linter.stats
    score: float = stats.global_note
    if len(kept) < len(reporter.messages) and not stats.fatal:
        score = max(0, 10 - sum(_COSTS.get(each.category, 0) for each in kept) / stats.statement)
    return Linted(round(score, 2), len(messages), messages[:MAX_MESSAGES])


def _signature_lines(upload: Upload, file: str, parts: list[str]) -> set[int]:
    """The lines that open a graded part or a public method of one, or set a graded variable."""
    defined = bindings(*parse(file, upload.sources[file]).statements)
    nodes = [node for part in parts for node in defined.get(part, [])]
    lines: set[int] = set()
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            methods = (each for each in node.body if isinstance(each, ast.FunctionDef))
            nodes += [each for each in methods if not re.match("_[^_]", each.name)]
        lines.add(first := vars(node)["lineno"])
        if isinstance(node, DEFINITIONS):
            lines.update(range(first, node.body[0].lineno))
    return lines


def _as_linted(source: Source) -> str:
    """The text with its line numbers kept, less text cells, magics and pylint directives."""
    try:
        ast.parse(source.text)
        has_magics = False
    except (SyntaxError, ValueError):
        has_magics = True
    lines = source.text.split("\n")
    for at, line in enumerate(lines):
        if (cell := source.cell_at(at + 1)) and cell[1] in source.text_cells:
            lines[at] = ""
        elif (has_magics and IPYTHON_SYNTAX.match(line)) or _KIT_IMPORT.match(line):
            indent = line[: len(line) - len(line.lstrip())]
            lines[at] = indent and f"{indent}pass"
    # An encoding line could have pylint read other code than Python is given.
    text = re.sub("#.*", lambda it: re.sub(r"(pylint|coding)[:=]", r"\1;", it[0]), "\n".join(lines))
    return text.rstrip("\n") + "\n" if source.is_notebook else text
