"""Reading an upload's outline, without running any of it."""

import ast
import re
import sys
from collections.abc import Iterator
from itertools import takewhile

from autograder.common.statements import DEFINITIONS, bound_and_read
from autograder.intake.upload import Upload
from autograder.worker.choose import choose, is_written_script, offered, parts_by_module
from autograder.worker.load_messages import Survey, Surveyed
from autograder.worker.messages import Place
from autograder.worker.parse import is_main_guard, parse

MAX_LISTED = 500


def survey(request: Survey) -> Surveyed:
    upload, settings = request.upload, request.settings
    choices = choose(upload, settings)
    graded = list(dict.fromkeys(choice.file for choice in choices.values()))
    main = graded[0]
    spelled, written = {}, []
    for module, parts in parts_by_module(settings).items():
        file = choices[module].file if module in choices else None
        names = offered(upload, file) if file else {}
        for part in parts:
            # A written alias beats the template's stub.
            spelled[part] = max(settings.names()[part], key=lambda name: names.get(name, -1))
            is_script = settings.functions[part].script
            if file and (
                is_written_script(upload, file) if is_script else names.get(spelled[part])
            ):
                written.append(part)
    contested = max(choices.values(), key=lambda choice: (choice.is_tie, bool(choice.rivals)))
    files = _with_helpers(upload, graded)
    return Surveyed(
        main=main,
        files={module: choice.file for module, choice in choices.items()},
        rivals=contested.rivals[:10],
        is_tie=contested.is_tie,
        written=written,
        spelled=spelled,
        broken=[block for file in files for block in parse(file, upload.sources[file]).broken],
        imports=[
            (library, place)
            for file in files
            for library, place in _libraries(upload, file)
            if library not in choices
        ][:MAX_LISTED],
        header=_header(upload.sources[main].text, _statements(upload, main))[:20_000],
        definitions=[found for file in graded for found in _definitions(upload, file)][:MAX_LISTED],
        guarded=[name[:100] for file in files for name in _guarded(upload, file)][:MAX_LISTED],
    )


def _statements(upload: Upload, file: str) -> list[ast.stmt]:
    return parse(file, upload.sources[file]).statements


def _imports(upload: Upload, file: str) -> Iterator[tuple[str, Place]]:
    for statement in _statements(upload, file):
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                yield from ((alias.name, Place(file, node.lineno)) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module, Place(file, node.lineno)


def _with_helpers(upload: Upload, graded: list[str]) -> list[str]:
    files = list(graded)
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


def _guarded(upload: Upload, file: str) -> Iterator[str]:
    for statement in filter(is_main_guard, _statements(upload, file)):
        yield from sorted(bound_and_read(statement)[0])


def _definitions(upload: Upload, file: str) -> Iterator[tuple[str, Place, bool]]:
    """Every function and class, and the variables of the top level."""
    pending = [(statement, True) for statement in _statements(upload, file)]
    for statement, is_top in pending:
        place = Place(file, statement.lineno)
        if isinstance(statement, DEFINITIONS):
            yield statement.name[:100], place, is_top
        elif is_top and isinstance(statement, ast.Assign | ast.AnnAssign):
            yield from ((name[:100], place, True) for name in sorted(bound_and_read(statement)[0]))
        pending += [(inner, False) for inner in getattr(statement, "body", [])]
