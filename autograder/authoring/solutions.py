"""The assignment's own solutions, right and wrong, as uploads."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from autograder.authoring.assignment import Assignment
from autograder.common.errors import GraderFault, UploadError
from autograder.common.settings import Settings
from autograder.common.statements import names_in
from autograder.common.text import decode
from autograder.intake.read import read_with_neighbours
from autograder.intake.upload import Source, Upload


@dataclass
class KnownMistake:
    path: Path
    function: str
    hint: str
    variants: dict[str, Upload]  # Each is the reference with that one part replaced.


def reference_upload(assignment: Assignment) -> Upload:
    return _own_upload(assignment.reference, assignment.settings)


def template_upload(assignment: Assignment) -> Upload:
    if not assignment.template.is_file():
        raise GraderFault(f"{assignment.template} is missing.")
    return _own_upload(assignment.template, assignment.settings)


def as_handed_in(path: Path, settings: Settings) -> Upload:
    """What Gradescope gets: a whole folder, or a file and its modules, but no data beside it."""
    upload = read_with_neighbours(path, settings)
    return upload if path.is_dir() or path.suffix == ".ipynb" else replace(upload, data={})


def _own_upload(path: Path, settings: Settings) -> Upload:
    try:
        return read_with_neighbours(path, settings)
    except UploadError as error:
        raise GraderFault(f"{path}: {error}") from error


def known_mistakes(assignment: Assignment) -> list[KnownMistake]:
    reference = reference_upload(assignment)
    trees = [ast.parse(source.text) for source in reference.sources.values()]
    unchanged = {ast.dump(statement) for tree in trees for statement in tree.body}
    return [_read(path, assignment, reference, unchanged) for path in assignment.mistakes()]


def _read(
    path: Path, assignment: Assignment, reference: Upload, unchanged: set[str]
) -> KnownMistake:
    """`unchanged` holds the reference's statements, which a mistake may repeat."""
    text, settings = decode(path.read_bytes()), assignment.settings
    try:
        tree = ast.parse(text)
    except SyntaxError as error:
        raise GraderFault(f"{path}, line {error.lineno}: {error.msg}") from error
    if not (docstring := ast.get_docstring(tree)):
        raise GraderFault(f"{path}: open the file with a docstring, which is the student's hint.")
    hint = " ".join(docstring.split())
    changed = [statement for statement in tree.body if ast.dump(statement) not in unchanged]
    replaces = _replaced_parts(changed, settings)
    scripts = [name for name, part in settings.functions.items() if part.script]
    script = _part_named(path.stem, scripts) or (
        "" if replaces or scripts[1:] else "".join(scripts)
    )
    if script:
        file = f"{settings.module_of(script)}.py"
        upload = replace(reference, sources=reference.sources | {file: Source(text)})
        return KnownMistake(path, script, hint, {script: upload})
    replaces = replaces or _replaced_parts(tree.body, settings)  # The audit will say it is right.
    if len(set(replaces.values())) != 1:
        raise GraderFault(
            f"{path}: define wrong versions of exactly one function, class or variable, each named "
            "NAME or NAME_something. For a script, give the file such a name."
        )
    function = next(iter(replaces.values()))
    variants = {name: _replacing(function, name, text, reference, settings) for name in replaces}
    return KnownMistake(path, function, hint, variants)


def _replaced_parts(statements: list[ast.stmt], settings: Settings) -> dict[str, str]:
    """Each wrong version's name, with its part's. Beside a function, a variable is a helper."""
    parts = [name for name, part in settings.functions.items() if not part.script]
    for kind in (ast.FunctionDef, ast.ClassDef, (ast.Assign, ast.AnnAssign)):
        names = _defined([statement for statement in statements if isinstance(statement, kind)])
        if found := {name: part for name in names if (part := _part_named(name, parts))}:
            return found
    return {}


def _defined(statements: list[ast.stmt]) -> Iterator[str]:
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        else:
            yield from sorted(names_in(statement, ast.Store))


def _part_named(name: str, parts: list[str]) -> str:
    """The part that is meant by PART or PART_something."""
    return max((part for part in parts if f"{name}_".startswith(f"{part}_")), key=len, default="")


def _replacing(part: str, variant: str, text: str, reference: Upload, settings: Settings) -> Upload:
    """The part's file takes all that the reference's defines, and then the mistake's over it."""
    module = settings.module_of(part)
    joined = (
        "from right_version import *\n"
        "from mistake import *\n"
        f"from mistake import {variant} as {part}\n"
    )
    sources = {
        "right_version.py": reference.sources[f"{module}.py"],
        "mistake.py": Source(_importing_right_version(text, module)),
        f"{module}.py": Source(joined),
    }
    return replace(reference, sources=reference.sources | sources)


def _importing_right_version(text: str, module: str) -> str:
    """In a mistake, the assignment's module means the reference's. Lines keep their numbers."""
    edits = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and node.module == module:
            edits.append((node.lineno, node.col_offset + len("from"), "right_version"))
        for alias in node.names if isinstance(node, ast.Import) else []:
            if alias.name == module:
                new = "right_version" if alias.asname else f"right_version as {module}"
                edits.append((alias.lineno, alias.col_offset, new))
    lines = text.encode().splitlines(keepends=True)  # Columns count bytes.
    for number, column, new in sorted(edits, reverse=True):
        before, rest = lines[number - 1][:column], lines[number - 1][column:]
        lines[number - 1] = before + rest.replace(module.encode(), new.encode(), 1)
    return b"".join(lines).decode()
