"""The text with which a student defined a name."""

import ast

from autograder.common.statements import DEFINITIONS, IMPORTS
from autograder.intake.upload import Upload
from autograder.worker.names import bindings
from autograder.worker.parse import first_line, is_main_guard, module_of, statements_of


def source_text(upload: Upload, file: str, name: str, importers: tuple[str, ...] = ()) -> str:
    """Its last definition, or every statement that sets it. Empty if the file has neither."""
    lines, texts = upload.sources[file].text.split("\n"), list[str]()
    for statement in statements_of(upload, file):
        bound = bindings(statement)
        if isinstance(statement, ast.ImportFrom) and bound.keys() & {name, "*"}:
            helper = upload.helper(file, module_of(statement))
            if helper and helper not in importers:
                theirs = name if "*" in bound else statement.names[0].name
                text = source_text(upload, helper, theirs, (*importers, file))
                texts = [text] if text else texts
        elif name in bound and not (isinstance(statement, IMPORTS) or is_main_guard(statement)):
            if isinstance(statement, DEFINITIONS):
                texts.clear()
            texts.append("\n".join(lines[first_line(statement) - 1 : statement.end_lineno]))
    return "\n".join(texts)
