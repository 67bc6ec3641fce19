"""The top-level statements that a graded part consists of, and running them again with edits."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import CodeType
from typing import Any

from autograder.common.statements import DEFINITIONS, IMPORTS, bound_and_read
from autograder.worker.edit import Edit, edited
from autograder.worker.load import Loader
from autograder.worker.names import bindings, changed_by
from autograder.worker.parse import compiled, is_main_guard, parse

Located = tuple[str, ast.stmt]  # A file, and a top-level statement in it.


class Scope:
    def __init__(self, loader: Loader, part: str) -> None:
        self.loader, self.is_script = loader, loader.settings.functions[part].script
        self.file, self.name = home_of(loader, part)
        self.statements: dict[str, list[ast.stmt]] = {}  # By file, each before what imports it.
        if self.is_script:
            self.statements = {file: self._parsed(file)[:] for file in loader.upload.sources}
            return
        wanted = {self.name}
        for file in dict.fromkeys([self.file, *loader._modules]):
            self.statements = {file: self._needed(file, wanted), **self.statements}
            wanted |= {name.lstrip(".") for name in wanted}  # `helper.f` wants a later file's f.

    def __iter__(self) -> Iterator[Located]:
        return ((file, each) for file, found in self.statements.items() for each in found)

    def namespace(self, file: str) -> dict[str, Any]:
        return {} if self.is_script else vars(self.loader._modules[file])

    def define(self, edits: dict[ast.stmt, list[Edit]]) -> None:
        """With the edits in each statement. Raises if they leave something that is not Python."""
        for file, statements in self.statements.items():
            if self.is_script:  # The loader runs it from its parsed statements at each call.
                new = [one for each in statements for one in edited(each, edits.get(each, []))]
                compiled(new, file)
                self._parsed(file)[:] = new
                continue
            for statement in statements:
                if statement in edits:
                    code = compiled(edited(statement, edits[statement]), file)
                else:
                    code = _unedited(statement, file)
                with suppress(Exception):  # Loading goes on after an error too.
                    exec(code, self.namespace(file))

    def restore(self) -> None:
        """Undo what would mislead the scope of another part."""
        if self.is_script:
            for file, statements in self.statements.items():
                self._parsed(file)[:] = statements

    def _parsed(self, file: str) -> list[ast.stmt]:
        return parse(file, self.loader.upload.sources[file]).statements

    def _needed(self, file: str, wanted: set[str]) -> list[ast.stmt]:
        """Those that set or change a wanted name. What they use is then wanted as well."""
        statements = [
            each
            for position, each in enumerate(self._parsed(file))
            if (file, position) not in self.loader.request.skip and not is_main_guard(each)
        ]
        imported = bindings(*(each for each in statements if isinstance(each, IMPORTS)))
        kept: set[ast.stmt] = set()
        while new := [
            each
            for each in statements
            if each not in kept and not (wanted | {"*"}).isdisjoint(_set_by(each, set(imported)))
        ]:
            kept.update(new)
            wanted.update(*map(_used_by, new))
        return [each for each in statements if each in kept]


def home_of(loader: Loader, part: str) -> tuple[str, str]:
    """The file that a part is looked for in, and the name that it has there."""
    module = loader.settings.module_of(part)
    return loader.request.files.get(module, ""), loader.request.spelled[part]


def _set_by(statement: ast.stmt, imported: set[str]) -> set[str]:
    changed = set() if isinstance(statement, DEFINITIONS) else changed_by(statement) - imported
    return changed | bindings(statement).keys()


def _used_by(statement: ast.stmt) -> set[str]:
    """Globals, what it imports, and attributes, each of those after a dot."""
    attributes = (getattr(node, "attr", None) for node in ast.walk(statement))
    aliases = [each.name for each in statement.names] if isinstance(statement, IMPORTS) else []
    return {*bound_and_read(statement)[1], *aliases, *(f".{name}" for name in attributes if name)}


@cache
def _unedited(statement: ast.stmt, file: str) -> CodeType:
    return compiled(edited(statement, []), file)
