"""Reading an upload's outline, without running any of it."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice, takewhile

from autograder.common.settings import Settings
from autograder.common.statements import DEFINITIONS, IMPORTS
from autograder.intake.upload import Upload
from autograder.worker import choose
from autograder.worker.load_messages import Conditional, Redefinition, Survey, Surveyed
from autograder.worker.messages import Place
from autograder.worker.names import bindings
from autograder.worker.parse import is_main_guard, is_stub, parse, statements_of
from autograder.worker.uses import Uses

MAX_LISTED = 500  # Lists and names are cut short, so that a huge upload has a small outline.


def survey(request: Survey) -> Surveyed:
    upload, settings = request.upload, request.settings
    choices = choose.choose(upload, settings)
    files = {module: choice.file for module, choice in choices.items()}
    graded = list(dict.fromkeys(files.values()))
    main, used = graded[0], choose.with_helpers(upload, graded)
    parsed = [parse(file, upload.sources[file]) for file in used]
    # If a notebook writes the graded file with %%writefile, the opening comment may be in either.
    with_header = [main, *{upload.sources[main].written_by} & upload.sources.keys()]
    outline = Surveyed(
        main=main,
        files=files,
        used=used[:MAX_LISTED],
        others=list(islice(_others(upload, settings, [*used, *with_header]), 10)),
        tied=next((choice.tied for choice in choices.values() if choice.tied), []),
        written=[],
        spelled={part: part for part in settings.functions},
        broken=[block for each in parsed for block in each.broken][:MAX_LISTED],
        imports=[found for file in used for found in _libraries(upload, file, files)][:MAX_LISTED],
        header="\n".join(_header(upload, file) for file in with_header)[:20_000],
        definitions=[found for file in graded for found in _definitions(upload, file)][:MAX_LISTED],
        ignored_stubs=[stub for each in parsed for stub in each.ignored_stubs][:MAX_LISTED],
        conditionals=[found for file in used for found in _conditionals(upload, file)][:MAX_LISTED],
        redefinitions={},
        breaches={},
    )
    for module, parts in choose.parts_by_module(settings).items():
        if module in files:
            _add_parts(outline, request, files[module], parts)
    return outline


def _add_parts(outline: Surveyed, request: Survey, file: str, parts: list[str]) -> None:
    upload, settings = request.upload, request.settings
    is_written = choose.all_names(upload, file, set())
    redefined = list(islice(_redefinitions(upload, file), MAX_LISTED))
    for part in parts:
        declared = settings.functions[part]
        # Of the part's accepted names: one that is written, or else one that is a stub.
        name = max(settings.names()[part], key=lambda name: is_written.get(name, -1))
        outline.spelled[part] = name
        if choose.is_written_script(upload, file) if declared.script else is_written.get(name):
            outline.written.append(part)
        if declared.forbid or redefined:
            uses = Uses(upload, outline.files, name, file, declared.script)
            if breach := uses.first(declared.forbid):
                outline.breaches[part] = breach
            # Only a function or a class is harmed by a redefinition, since it runs after the whole
            # file. A variable or a script sees each value in its turn.
            is_definition = any(
                isinstance(each, DEFINITIONS) and each.name == name
                for each in statements_of(upload, file)
            )
            found = [each for each in redefined if (each.name, file, None) in uses.globals]
            outline.redefinitions[part] = found[:3] if is_definition else []


def _others(upload: Upload, settings: Settings, used: list[str]) -> Iterator[str]:
    """The files that are not graded, although they have work on a part."""
    names = [name for accepted in settings.names().values() for name in accepted]
    has_script = any(part.script for part in settings.functions.values())
    for file in upload.candidates:
        if file not in used:
            own = choose.own_names(upload, file)
            if any(map(own.get, names)) or (has_script and choose.is_written_script(upload, file)):
                yield file


def _libraries(upload: Upload, file: str, files: dict[str, str]) -> Iterator[tuple[str, Place]]:
    """The file's imports that are neither the standard library's nor the student's own."""
    roots = (
        (module.partition(".")[0], line)
        for module, line in choose.imports(upload, file)
        if not module.startswith(("google.colab", "__main__"))  # The loader provides these.
    )
    for library, line in dict.fromkeys(roots):
        if library and library not in sys.stdlib_module_names:
            is_own = upload.helper(file, library) or upload.has_package(file, library)
            is_generated = re.search(rf"""open\(["']{library}\.py""", upload.sources[file].text)
            if not (is_own or is_generated or library in files):
                yield library[:100], Place(file, line)


def _header(upload: Upload, file: str) -> str:
    """The comments and strings above the first definition, even if imports come first."""
    text, statements = upload.sources[file].text, statements_of(upload, file)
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


def _conditionals(upload: Upload, file: str) -> Iterator[Conditional]:
    """The names that may be missing since they are set under a main guard or in a `try`."""
    for statement in statements_of(upload, file):
        if is_main_guard(statement):
            for name, nodes in bindings(statement).items():
                yield Conditional(name[:100], _place(file, nodes[0]), "main guard")
        elif isinstance(statement, ast.Try):
            failing = next(
                (each for each in statement.body if _import_fails(upload, file, each)), None
            )
            for name, nodes in bindings(*statement.body).items():
                at = _place(file, failing) if failing else None
                yield Conditional(name[:100], _place(file, nodes[0]), "try", at)


def _import_fails(upload: Upload, file: str, statement: ast.stmt) -> bool:
    match statement:
        case ast.Import([ast.alias(module), *_]) | ast.ImportFrom(str(module), level=0):
            library = module.partition(".")[0]
            return not (library in sys.modules or upload.helper(file, module) or find_spec(library))
    return False


def _redefinitions(upload: Upload, file: str) -> Iterator[Redefinition]:
    """The names that end up other than they were first written, or that hide a builtin."""
    first: dict[str, ast.AST] = {}
    last: dict[str, ast.AST] = {}
    for statement in statements_of(upload, file):
        if not is_main_guard(statement):
            for name, nodes in bindings(statement).items():
                if name not in first or is_stub(first[name]):
                    first[name] = nodes[-1]
                last[name] = nodes[-1]
    for name, node in last.items():
        if hasattr(builtins, name) and not isinstance(first[name], DEFINITIONS + IMPORTS):
            yield Redefinition(name, None, _place(file, first[name]))
        elif _differ(first[name], node):
            yield Redefinition(name[:100], _place(file, first[name]), _place(file, node))


def _differ(first: ast.AST, last: ast.AST) -> bool:
    are_imports = isinstance(first, IMPORTS) and isinstance(last, IMPORTS)
    return first is not last and not are_imports and ast.dump(first) != ast.dump(last)


def _place(file: str, node: ast.AST) -> Place:
    return Place(file, vars(node)["lineno"])


def _definitions(upload: Upload, file: str) -> Iterator[tuple[str, Place, bool]]:
    """Every function and class, and the variables of the top level."""
    pending = [(statement, True) for statement in statements_of(upload, file)]
    for statement, is_top in pending:
        place = Place(file, statement.lineno)
        if isinstance(statement, DEFINITIONS):
            yield statement.name[:100], place, is_top
        elif is_top and isinstance(statement, ast.Assign | ast.AnnAssign):
            yield from ((name[:100], place, True) for name in bindings(statement))
        pending += [(inner, False) for inner in getattr(statement, "body", [])]
