"""Running pylint on text alone, so that nothing of the student's can configure it or be run."""

import ast
import os
import re
import sys
from pathlib import Path

from autograder.intake.upload import IPYTHON_SYNTAX, Source
from autograder.worker.choose import imports
from autograder.worker.load_messages import Lint, Linted
from autograder.worker.messages import Place

MAX_MESSAGES = 10
# These depend on the file's name or place, on what is installed, or on Python's version.
_DISABLED = """
    import-error no-name-in-module relative-beyond-top-level deprecated-module deprecated-method
    deprecated-class deprecated-argument deprecated-decorator deprecated-attribute
"""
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
    messages = [
        (Place(files[each.module], each.line or 1), f"{each.msg[:200]} ({each.symbol})")
        for each in sorted(reporter.messages, key=lambda each: (each.module, each.line or 0))
        if each.module in files
    ]
    return Linted(round(run.linter.stats.global_note, 2), len(messages), messages[:MAX_MESSAGES])


def _as_linted(source: Source) -> str:
    """Line for line, less a notebook's text cells and magics, and with no comment that commands."""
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
    return text.rstrip("\n") + "\n" if source.cells or source.is_export else text
