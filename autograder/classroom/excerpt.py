"""Finding the graded functions in a student's text.

This uses regular expressions and no parser, since only a confined worker may parse their code.
"""

import re

from autograder.common.settings import Settings
from autograder.intake.upload import Upload

MAX_LENGTH = 5000
_STATEMENT_START = re.compile(r"^(?=[A-Za-z_@])", re.M)
_DEFINED = re.compile(r"(?:def|class)\s+(\w+)|(\w+)\s*=(?!=)")


def functions_defined(upload: Upload, settings: Settings) -> set[str]:
    text = "\n".join(upload.sources[file].text for file in upload.candidates)
    defined = set(re.findall(r"\b(?:def|class)\s+(\w+)", text))
    return {function for function, names in settings.names().items() if defined & set(names)}


def excerpt(upload: Upload, main: str, function: str, settings: Settings) -> str:
    """The function with what it needs, as the start of a file in mistakes/. Empty if not found."""
    names = settings.names().get(function, [function])
    for file in sorted(upload.sources, key=lambda file: file != main):
        statements = _STATEMENT_START.split(upload.sources[file].text)
        defined = {
            found[1] or found[2]: position
            for position, statement in enumerate(statements)
            if (found := _DEFINED.match(statement))
        }
        if name := next((name for name in names if name in defined), None):
            own = statements[defined[name]]
            statements[defined[name]] = re.sub(rf"\b{name}\b", function, own, count=1)
            return _with_its_needs(statements, defined, name, settings)[:MAX_LENGTH]
    return ""


def _with_its_needs(
    statements: list[str], defined: dict[str, int], name: str, settings: Settings
) -> str:
    """The statement that defines `name`, with the definitions and imports that it uses."""
    needed, pending, used = {defined[name]}, [defined[name]], set()
    while pending:
        words = set(re.findall(r"\w+", statements[pending.pop()]))
        used |= words
        # A mistake replaces one graded function, and takes any other from the reference.
        fresh = {defined[word] for word in words - set(settings.functions) if word in defined}
        pending += fresh - needed
        needed |= fresh
    imports = [
        statement.strip()
        for statement in statements
        if statement.startswith(("import ", "from "))
        and (
            "*" in statement
            or used.intersection(re.findall(r"\w+", statement)[1:]) - {"import", "as"}
        )
    ]
    if others := sorted(used.intersection(settings.functions) - {name}):
        imports.append(f"from {settings.module} import {', '.join(others)}")
    parts = ["\n".join(imports), *(statements[position].rstrip() for position in sorted(needed))]
    return "\n\n\n".join(filter(None, parts))
