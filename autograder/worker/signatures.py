"""The signatures of the graded parts, which the assignment dictates and a student cannot change."""

import ast
from collections.abc import Iterable, Iterator

from autograder.common.settings import Settings
from autograder.intake.upload import Source
from autograder.worker.names import bindings
from autograder.worker.parse import parse

# The parameters of each function ("f") and method ("Stack.put"). A class or a variable has none.
# A parameter whose default is a list, a dict or the like has MUTABLE_DEFAULT after its name.
Signatures = dict[str, list[str]]
MUTABLE_DEFAULT = "=[]"


def dictated_by(sources: Iterable[Source], settings: Settings) -> Signatures:
    """From the template's and the reference's code. Only the style check has a use for them."""
    found: Signatures = {}
    for source in sources if settings.file_checks.style else ():
        for label, node in graded_definitions("", source, settings.names()):
            found[label] = sorted({*found.get(label, []), *parameters(node)})
    return found


def graded_definitions(
    file: str, source: Source, parts: dict[str, list[str]]
) -> Iterator[tuple[str, ast.AST]]:
    """What defines each part under any of its accepted names, and each method of a graded class."""
    defined = bindings(*parse(file, source).statements)
    for part, names in parts.items():
        for node in (node for name in names for node in defined.get(name, [])):
            yield part, node
            for member in node.body if isinstance(node, ast.ClassDef) else ():
                if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
                    yield f"{part}.{member.name}", member


def parameters(node: ast.AST) -> list[str]:
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return []
    args = node.args
    defaults = dict(zip((args.posonlyargs + args.args)[::-1], args.defaults[::-1], strict=False))
    defaults |= {
        arg: value for arg, value in zip(args.kwonlyargs, args.kw_defaults, strict=True) if value
    }
    mutable = (ast.List, ast.Dict, ast.Set, ast.Call, ast.Name)  # The last two may be.
    return [
        arg.arg + (MUTABLE_DEFAULT if isinstance(defaults.get(arg), mutable) else "")
        for arg in ast.iter_child_nodes(args)
        if isinstance(arg, ast.arg)
    ]
