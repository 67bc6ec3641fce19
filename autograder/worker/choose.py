"""Which of an upload's files to grade as each module, and which others those import."""

import ast
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.common.settings import Settings
from autograder.common.statements import DEFINITIONS, IMPORTS
from autograder.intake.upload import Upload
from autograder.worker.load_messages import MAX_TIED_VERSIONS
from autograder.worker.magics import as_executed
from autograder.worker.names import bindings, needed_for
from autograder.worker.parse import is_main_guard, is_stub, module_of, parse, statements_of


@dataclass
class Choice:
    file: str
    # If files with different code rank the same: for each version, the files that have it.
    tied: list[list[str]] = field(default_factory=list)


def choose(upload: Upload, settings: Settings) -> dict[str, Choice]:
    """A file for each module that the upload has, beginning with the main one."""
    modules = parts_by_module(settings)
    chosen: dict[str, Choice] = {}
    # Scripts go last: they have no name to look for, so they get a file that is not yet taken.
    for module in sorted(modules, key=lambda module: not _names(settings, modules[module])):
        files = list(upload.candidates)
        if module != settings.module and module.lower() not in map(_stem, files):
            files += [file for file in upload.sources if _stem(file) == module.lower()]
        if names := _names(settings, modules[module]):
            ranks = {file: _rank(upload, file, names) for file in files}
            if len(modules) > 1:  # Another module's file must not stand in for a missing one.
                ranks = {f: ranks[f] for f in files if any(ranks[f]) or _resembles(f, module)}
        else:
            taken = {choice.file for choice in chosen.values()}
            ranks = {
                file: _rank_as_script(upload, file, module)
                for file in files
                if _resembles(file, module)
                or not (file in taken or any(_resembles(file, other) for other in modules))
            }
        if ranks:
            is_script = any(settings.functions[part].script for part in modules[module])
            chosen[module] = _best(upload, module, ranks, None if is_script else names)
    found = {module: chosen[module] for module in modules if module in chosen}
    return found or {next(iter(modules)): Choice(upload.candidates[0])}


def parts_by_module(settings: Settings) -> dict[str, list[str]]:
    modules: dict[str, list[str]] = {settings.module: []}
    for name in settings.functions:
        modules.setdefault(settings.module_of(name), []).append(name)
    return {module: parts for module, parts in modules.items() if parts}


def own_names(upload: Upload, file: str) -> dict[str, bool]:
    """The names that a file itself defines, and whether each is more than a stub."""
    return all_names(upload, file, visited=set(upload.sources))


def all_names(upload: Upload, file: str, visited: set[str]) -> dict[str, bool]:
    """As own_names, with those that it imports from the files that are not yet `visited`."""
    visited.add(file)
    parsed = parse(file, upload.sources[file])
    helpers: dict[str, dict[str, bool]] = {}
    names = {}
    for statement in parsed.statements:
        if isinstance(statement, ast.ImportFrom):
            module, alias = module_of(statement), statement.names[0]
            helper = upload.helper(file, module)
            if helper and helper not in visited:
                helpers[module] = all_names(upload, helper, visited)
            theirs = helpers.get(module, {})
            if alias.name == "*":
                names.update(theirs)
            elif alias.name in theirs:
                names[alias.asname or alias.name] = theirs[alias.name]
        elif isinstance(statement, DEFINITIONS):
            names[statement.name] = not is_stub(statement)
        elif not (isinstance(statement, ast.Import | ast.Expr) or is_main_guard(statement)):
            for name, nodes in bindings(statement).items():
                if not all(isinstance(node, IMPORTS) for node in nodes):
                    names[name] = not all(map(is_stub, nodes))
    return names | {block.name: True for block in parsed.broken}


def imports(upload: Upload, file: str) -> Iterator[tuple[str, int]]:
    """Each module that the file may import, with the line. `from a import b` may import a.b."""
    for node in parse(file, upload.sources[file]).imports:
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        # A %run is parsed as an import, but one of a missing file names no library.
        elif as_executed(node) is node or upload.helper(file, module_of(node)):
            package = module_of(node) + "." * bool(node.module)
            yield module_of(node), node.lineno
            yield from ((package + alias.name, node.lineno) for alias in node.names)


def with_helpers(upload: Upload, graded: list[str]) -> list[str]:
    """These files, and the student's others that they import or run, directly or not."""
    files = list(graded)
    for file in files:
        for module in (*(name for name, _ in imports(upload, file)), *_named_scripts(upload, file)):
            if (helper := upload.helper(file, module)) and helper not in files:
                files.append(helper)
    return files


def _named_scripts(upload: Upload, file: str) -> Iterator[str]:
    """The modules that the file may run by a quoted "name.py", as exec() or %run would."""
    if not re.search(r"\bexec\(|[%']run\b|run_path|spec_from_file", upload.sources[file].text):
        return
    for node in ast.walk(ast.Module(statements_of(upload, file), [])):
        if isinstance(node, ast.Constant) and isinstance(name := node.value, str):
            yield from re.findall(r"^[\w -]+(?=\.py$)", name)


def is_written_script(upload: Upload, file: str) -> bool:
    """Whether it has more than a template would: imports, stubs and calls of those stubs."""
    parsed = parse(file, upload.sources[file])
    defined = bindings(*(each for each in parsed.statements if isinstance(each, DEFINITIONS)))

    def is_from_template(statement: ast.stmt) -> bool:
        match statement:
            case ast.If(body=body) if is_main_guard(statement):
                return all(map(is_from_template, body))
            case ast.Expr(ast.Call(ast.Name(name))):
                return name in defined
        return isinstance(statement, IMPORTS) or is_stub(statement)

    return bool(parsed.broken) or not all(map(is_from_template, parsed.statements))


def _names(settings: Settings, parts: list[str]) -> list[list[str]]:
    """The accepted names of each part that is not a script."""
    return [settings.names()[part] for part in parts if not settings.functions[part].script]


def _stem(file: str) -> str:
    return PurePosixPath(file).name.partition(".")[0].lower()


def _resembles(file: str, module: str) -> bool:
    """As "P1 (2).py" and "ada_p1.py" do for p1, and "p10.py" does not."""
    before, found, after = _stem(file).partition(module.lower())
    return bool(found) and not (before[-1:].isalnum() or after[:1].isalnum())


def _rank(upload: Upload, file: str, names: list[list[str]]) -> tuple[int, ...]:
    """How many parts the file has written, how many it has at all, and how many are its own."""
    provided, own = all_names(upload, file, set()), own_names(upload, file)
    groups = ({name for name in provided if provided[name]}, set(provided), set(own))
    return tuple(sum(not group.isdisjoint(each) for each in names) for group in groups)


def _rank_as_script(upload: Upload, file: str, module: str) -> tuple[int, ...]:
    """Best is a file that no other imports, then one that is written, then one with the name."""
    is_helper = PurePosixPath(file).stem in upload.imported_names()
    is_named = _resembles(file, module)
    return is_named or not is_helper, is_written_script(upload, file), is_named


def _best(
    upload: Upload, module: str, ranks: dict[str, tuple[int, ...]], names: list[list[str]] | None
) -> Choice:
    """The file of the highest rank. The assignment's own file name breaks a tie.

    `names` is None for a script, all of whose code counts in telling two versions apart.
    """
    best = max(ranks.values())
    leaders = [file for file in ranks if ranks[file] == best]
    proper = [file for file in leaders if PurePosixPath(file).name == f"{module}.py"]
    finalists = sorted(proper or leaders, key=lambda f: (f.count("/"), not f.endswith(".py")))
    if len(finalists) == 1 or not best[0]:
        return Choice(finalists[0])
    versions: dict[tuple[str, ...], list[str]] = {}
    for file in finalists:
        versions.setdefault(tuple(_code_that_counts(upload, file, names)), []).append(file)
        if len(versions) > MAX_TIED_VERSIONS:
            break
    return Choice(finalists[0], list(versions.values()) if len(versions) > 1 else [])


def _code_that_counts(upload: Upload, main: str, names: list[list[str]] | None) -> Iterator[str]:
    """The code that the parts depend on. Files that differ only elsewhere are one version."""
    for file in with_helpers(upload, [main]):
        parsed = parse(file, upload.sources[file])
        statements = parsed.statements
        if names is not None and file == main:
            kept = needed_for(statements, [name for accepted in names for name in accepted])
            statements = [statements[position] for position in sorted(kept)]
        code = deepcopy(ast.Module(statements, []))
        for node in ast.walk(code):
            if isinstance(body := getattr(node, "body", None), list):
                body[:] = [each for each in body if not _is_docstring(each)]
        yield ast.dump(code)
        yield from (block.name for block in parsed.broken)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
