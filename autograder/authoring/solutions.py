"""The assignment's own solutions, right and wrong, as uploads."""

import ast
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.assignment import Assignment
from autograder.common.errors import GraderFault, UploadError
from autograder.common.text import decode
from autograder.intake.read import read_path
from autograder.intake.upload import Source, Upload


@dataclass
class KnownMistake:
    path: Path
    function: str
    hint: str
    variants: dict[str, Upload]  # Each is the reference with the one function replaced.


def reference_upload(assignment: Assignment) -> Upload:
    try:
        return read_path(assignment.reference, assignment.settings)
    except UploadError as error:
        raise GraderFault(f"{assignment.reference}: {error}") from error


def known_mistakes(assignment: Assignment) -> list[KnownMistake]:
    reference = reference_upload(assignment)
    return [_read(path, assignment, reference) for path in assignment.mistakes()]


def _read(path: Path, assignment: Assignment, reference: Upload) -> KnownMistake:
    text = decode(path.read_bytes())
    try:
        tree = ast.parse(text)
    except SyntaxError as error:
        raise GraderFault(f"{path}, line {error.lineno}: {error.msg}") from error
    if not (hint := ast.get_docstring(tree)):
        raise GraderFault(f"{path}: open the file with a docstring, which is the student's hint.")
    settings = assignment.settings
    replaces = {
        node.name: max(functions, key=len)
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and (functions := [f for f in settings.functions if f"{node.name}_".startswith(f"{f}_")])
    }
    if len(set(replaces.values())) != 1:
        raise GraderFault(
            f"{path}: define wrong versions of exactly one function, each named FUNCTION or "
            "FUNCTION_something."
        )

    def upload(name: str) -> Upload:
        main = f"from {settings.module} import *\nfrom mistake import {name} as {replaces[name]}\n"
        sources = {"mistake.py": Source(text), "graded.py": Source(main)}
        return Upload(["graded.py"], reference.sources | sources, reference.data)

    function = next(iter(replaces.values()))
    return KnownMistake(path, function, " ".join(hint.split()), {n: upload(n) for n in replaces})
