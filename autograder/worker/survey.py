"""Choosing the file to grade and reading its outline, without running any of it."""

import ast
import re
import sys
from collections.abc import Iterator
from itertools import takewhile
from pathlib import PurePosixPath

from autograder.common.statements import DEFINITIONS, bound_and_read, needed
from autograder.intake.upload import Upload
from autograder.worker.load_messages import Survey, Surveyed
from autograder.worker.messages import Place
from autograder.worker.parse import parse

MAX_LISTED = 500


def survey(request: Survey) -> Surveyed:
    upload, names = request.upload, request.names
    ranks = {file: _rank(upload, file, names) for file in upload.candidates}
    leaders = [file for file in ranks if ranks[file] == max(ranks.values())]
    proper = [file for file in leaders if PurePosixPath(file).name == f"{request.module}.py"]
    main = min(proper or leaders, key=lambda file: (file.count("/"), not file.endswith(".py")))
    rivals = [
        file
        for file in leaders
        if file != main and _essence(upload, file, names) != _essence(upload, main, names)
    ]
    is_tie = bool(rivals) and ranks[main][0] > 0 and not (proper and set(rivals).isdisjoint(proper))
    provided = _provided(upload, main, set())
    spelled = spellings(upload, main, names)
    files = _with_helpers(upload, main)
    return Surveyed(
        main=main,
        rivals=rivals[:10],
        is_tie=is_tie,
        written=[function for function, name in spelled.items() if provided.get(name)],
        spelled=spelled,
        broken=[block for file in files for block in parse(file, upload.sources[file].text).broken],
        imports=[found for file in files for found in _libraries(upload, file)][:MAX_LISTED],
        header=_header(upload.sources[main].text, _statements(upload, main))[:20_000],
        definitions=list(_definitions(upload, main))[:MAX_LISTED],
        guarded=[name[:100] for name in _guarded(_statements(upload, main))][:MAX_LISTED],
    )


def spellings(upload: Upload, main: str, names: dict[str, list[str]]) -> dict[str, str]:
    """The name to call each function by. A written alias beats the template's stub."""
    provided = _provided(upload, main, set())
    return {
        function: max(accepted, key=lambda name: (provided.get(name, False), name in provided))
        for function, accepted in names.items()
    }


def _statements(upload: Upload, file: str) -> list[ast.stmt]:
    return parse(file, upload.sources[file].text).statements


def _rank(upload: Upload, file: str, names: dict[str, list[str]]) -> tuple[int, ...]:
    """Most functions written, then most defined, then most defined here and not imported."""
    provided, own = _provided(upload, file, set()), _provided(upload, file, set(upload.sources))
    groups = ({name for name in provided if provided[name]}, set(provided), set(own))
    return tuple(sum(not group.isdisjoint(each) for each in names.values()) for group in groups)


def _provided(upload: Upload, file: str, closed: set[str]) -> dict[str, bool]:
    """The names that a file offers, and whether each is more than a stub."""
    closed.add(file)
    parsed = parse(file, upload.sources[file].text)
    helpers: dict[str, dict[str, bool]] = {}
    provided = {}
    for statement in parsed.statements:
        match statement:
            case ast.FunctionDef(name=name):
                provided[name] = not _is_stub(statement)
            case ast.Assign(targets=[ast.Name(id=name)]):
                provided[name] = True
            case ast.ImportFrom(module=str(module), names=[alias]):
                helper = upload.helper(file, module)
                if helper and helper not in closed:
                    helpers[module] = _provided(upload, helper, closed)
                offered = helpers.get(module, {})
                if alias.name == "*":
                    provided.update(offered)
                elif alias.name in offered:
                    provided[alias.asname or alias.name] = offered[alias.name]
            case ast.If() | ast.Try() | ast.With():
                inner = [node for node in ast.walk(statement) if isinstance(node, ast.FunctionDef)]
                provided.update({node.name: not _is_stub(node) for node in inner})
    return provided | {block.name: True for block in parsed.broken}


def _is_stub(function: ast.FunctionDef) -> bool:
    for statement in function.body:
        match statement:
            case ast.Pass() | ast.Raise() | ast.Expr(ast.Constant()):
                continue
            case ast.Return(None | ast.Constant(None)):
                continue
        return False
    return True


def _essence(upload: Upload, file: str, names: dict[str, list[str]]) -> set[str]:
    """The code that the functions depend on, so that two copies are no tie."""
    statements = _statements(upload, file)
    roots = [name for accepted in names.values() for name in accepted]
    essence = {ast.dump(statements[position]) for position in needed(statements, roots)}
    return essence | {block.error for block in parse(file, upload.sources[file].text).broken}


def _imports(upload: Upload, file: str) -> Iterator[tuple[str, Place]]:
    for statement in _statements(upload, file):
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                yield from ((alias.name, Place(file, node.lineno)) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module, Place(file, node.lineno)


def _with_helpers(upload: Upload, main: str) -> list[str]:
    files = [main]
    if len(upload.sources) > 1:
        for file in files:
            for module, _ in _imports(upload, file):
                if (helper := upload.helper(file, module)) and helper not in files:
                    files.append(helper)
    return files


def _libraries(upload: Upload, file: str) -> Iterator[tuple[str, Place]]:
    for module, place in _imports(upload, file):
        library = module.partition(".")[0]
        is_own = upload.helper(file, library) or upload.has_package(file, library)
        if library not in sys.stdlib_module_names and not is_own:
            yield library[:100], place


def _header(text: str, statements: list[ast.stmt]) -> str:
    """The comments and strings above the first definition, even if imports come first."""
    opening = takewhile(lambda statement: not isinstance(statement, DEFINITIONS), statements)
    strings = [
        str(statement.value.value)
        for statement in opening
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    ]
    # The text is searched too, since a docstring that does not parse is no statement.
    above = re.split(r"(?m)^(?:def|class) ", text, maxsplit=1)[0]
    written = re.findall(r'''(?ms)^[ \t]*(#[^\n]*|""".*?"""|\'{3}.*?\'{3})''', above)
    return "\n".join([*strings, *written])


def _guarded(statements: list[ast.stmt]) -> Iterator[str]:
    for statement in statements:
        match statement:
            case ast.If(ast.Compare(ast.Name("__name__"))):
                yield from sorted(bound_and_read(statement)[0])


def _definitions(upload: Upload, file: str) -> Iterator[tuple[str, Place, bool]]:
    pending = [(statement, True) for statement in _statements(upload, file)]
    for statement, is_top in pending:
        if isinstance(statement, ast.FunctionDef):
            yield statement.name[:100], Place(file, statement.lineno), is_top
        pending += [(inner, False) for inner in getattr(statement, "body", [])]
