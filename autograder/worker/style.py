"""Running pylint on text alone, so that nothing of the student's can configure it or be run."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.common.statements import DEFINITIONS
from autograder.intake.upload import IPYTHON_SYNTAX, Source
from autograder.worker.choose import imports
from autograder.worker.load_messages import Lint, Linted
from autograder.worker.messages import Place
from autograder.worker.signatures import MUTABLE_DEFAULT, graded_definitions, parameters

if TYPE_CHECKING:
    from pylint.message import Message

MAX_MESSAGES = 10
# These depend on the file's name or place, on what is installed, or on Python's version.
_DISABLED = """
    import-error no-name-in-module relative-beyond-top-level deprecated-module deprecated-method
    deprecated-class deprecated-argument deprecated-decorator deprecated-attribute
"""
# These quote a name, and are excused if the assignment chose that name.
_ABOUT_A_NAME = ("invalid-name", "disallowed-name", "redefined-builtin")
# These are excused on a signature that has no more parameters than the assignment's.
_ABOUT_THE_SHAPE = """
    too-many-arguments too-many-positional-arguments too-few-public-methods
    keyword-arg-before-vararg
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
    excuses = {name: set(_excuses(request, file)) for name, file in files.items()}
    kept = [
        each
        for each in sorted(reporter.messages, key=lambda each: (each.module, each.line or 0))
        if (each.line, _subject(each)) not in excuses.get(each.module, ())
    ]
    messages = [
        (Place(files[each.module], each.line or 1), f"{each.msg[:200]} ({each.symbol})")
        for each in kept
        if each.module in files
    ]
    stats = run.linter.stats
    score: float = stats.global_note
    if len(kept) < len(reporter.messages) and not stats.fatal:  # pylint's formula, for the rest.
        score = max(0, 10 - sum(_COSTS.get(each.category, 0) for each in kept) / stats.statement)
    return Linted(round(score, 2), len(messages), messages[:MAX_MESSAGES])


def _subject(message: "Message") -> str:
    """What an excuse has to match: the name that the message quotes, or else its kind."""
    quoted = re.search(r"""["'](\w+)["']""", message.msg)
    return quoted[1] if quoted and message.symbol in _ABOUT_A_NAME else message.symbol


def _excuses(request: Lint, file: str) -> Iterator[tuple[int, str]]:
    """The line and the subject of each message that the assignment's own signatures would cause."""
    for label, node in graded_definitions(file, request.upload.sources[file], request.parts):
        if label not in request.dictated and label not in request.parts:
            continue  # A method that the student added.
        dictated = request.dictated.get(label, [])
        subjects = request.parts.get(label, [label.rpartition(".")[2]]).copy()
        subjects += [each.removesuffix(MUTABLE_DEFAULT) for each in dictated]
        own = parameters(node)
        if len(own) <= len(dictated):
            subjects += _ABOUT_THE_SHAPE.split()
        if _mutable_defaults(own) <= _mutable_defaults(dictated):
            subjects.append("dangerous-default-value")
        first = vars(node)["lineno"]
        end = node.body[0].lineno if isinstance(node, DEFINITIONS) else first
        yield from product(range(first, max(end, first + 1)), subjects)


def _mutable_defaults(signature: list[str]) -> int:
    return sum(each.endswith(MUTABLE_DEFAULT) for each in signature)


def _as_linted(source: Source) -> str:
    """The text without its text cells, magics and pylint directives. No line moves."""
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
