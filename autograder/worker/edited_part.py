"""The top-level statements that a graded part consists of, and running them again with edits."""

import ast
from contextlib import suppress
from functools import cache
from types import CodeType
from typing import Any

from autograder.common.statements import DEFINITIONS, IMPORTS, bound_and_read
from autograder.worker.edit import Edit, edited
from autograder.worker.load import Loader
from autograder.worker.names import bindings, changed_by
from autograder.worker.parse import compiled, is_main_guard, parse


class EditedPart:
    def __init__(self, loader: Loader, part: str) -> None:
        self.loader, self.is_script = loader, loader.settings.functions[part].script
        self.name = loader.request.spelled[part]
        self.statements: dict[str, list[ast.stmt]] = {}  # By file, with helper modules first.
        if self.is_script:
            self.statements = {file: self._parsed(file)[:] for file in loader.upload.sources}
            return
        wanted, home = {self.name}, loader.request.files.get(loader.settings.module_of(part), "")
        for file in dict.fromkeys([home, *loader._modules]):
            self.statements = {file: self._needed(file, wanted), **self.statements}
            # The code may say `helper.f`, so an attribute may be a global of the next file.
            wanted |= {name.lstrip(".") for name in wanted}

    def namespace(self, file: str) -> dict[str, Any]:
        return {} if self.is_script else vars(self.loader._modules[file])

    def define(self, edits: dict[ast.stmt, list[Edit]]) -> None:
        """Run the statements again, with these edits. Raises if the result does not compile."""
        for file, statements in self.statements.items():
            if self.is_script:  # The loader runs a script's cached statements at each call.
                new = [one for each in statements for one in edited(each, edits.get(each, []))]
                compiled(new, file)
                self._parsed(file)[:] = new
                continue
            for statement in statements:
                if statement in edits:
                    code = compiled(edited(statement, edits[statement]), file)
                else:
                    code = _unedited(statement, file)
                with suppress(
                    Exception
                ):  # As when the file was loaded, an error skips one statement.
                    exec(code, self.namespace(file))

    def restore(self) -> None:
        """Put a script's original statements back, since another part will read them."""
        if self.is_script:
            for file, statements in self.statements.items():
                self._parsed(file)[:] = statements

    def _parsed(self, file: str) -> list[ast.stmt]:
        return parse(file, self.loader.upload.sources[file]).statements

    def _needed(self, file: str, wanted: set[str]) -> list[ast.stmt]:
        """The statements that set or change a wanted name. The names they use join `wanted`."""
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


def _set_by(statement: ast.stmt, imported: set[str]) -> set[str]:
    changed = set() if isinstance(statement, DEFINITIONS) else changed_by(statement) - imported
    return changed | bindings(statement).keys()


def _used_by(statement: ast.stmt) -> set[str]:
    """The globals that it reads, the names that it imports, and its attributes, as ".name"."""
    attributes = (getattr(node, "attr", None) for node in ast.walk(statement))
    aliases = [each.name for each in statement.names] if isinstance(statement, IMPORTS) else []
    return {*bound_and_read(statement)[1], *aliases, *(f".{name}" for name in attributes if name)}


@cache
def _unedited(statement: ast.stmt, file: str) -> CodeType:
    return compiled(edited(statement, []), file)
