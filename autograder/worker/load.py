"""Running a file's top level one statement at a time, so that one cannot take the rest down."""

import ast
import builtins
import os
import posixpath
import sys
import traceback
from collections.abc import Callable
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

from autograder.common.statements import DEFINITIONS, IMPORTS
from autograder.worker.layout import lay_out
from autograder.worker.load_messages import LeftOut, Load, Starting, Stumbled
from autograder.worker.magics import run_mode
from autograder.worker.messages import Message, Place
from autograder.worker.names import bindings, needed_for
from autograder.worker.parse import (
    ANNOTATION_HOOK,
    compiled,
    is_main_guard,
    is_stub,
    module_of,
    parse,
)
from autograder.worker.raised import describe
from autograder.worker.source_text import source_text

# Relative imports need packages, so each folder of the upload is one, under this name.
_ROOT_PACKAGE = "__upload__"
_DOT = "\u2024"  # Stands for a dot in a folder's name.


class Loader:
    """Also the import hook for the student's helper modules, which get the same care."""

    def __init__(self, request: Load, send: Callable[[Message], None]) -> None:
        self.request, self.upload, self.settings = request, request.upload, request.settings
        self.send = send
        self.main = next(iter(request.files.values()))
        self._modules: dict[str, ModuleType] = {}  # By file, whatever name it is imported by.
        self._callables: dict[tuple[str, str], object] = {}
        self._is_in_script = False
        self._running: Starting | None = None
        self._being_run: set[str] = set()  # By %run.

    def load(self) -> None:
        lay_out(self.upload, self.main)
        self.home = os.getcwd()
        vars(builtins).update({ANNOTATION_HOOK: _annotation, "display": _display})
        if (source := self.upload.sources[self.main]).cells or source.is_export:
            vars(builtins)["get_ipython"] = lambda: None
        sys.meta_path.insert(0, self)
        self._prefer_own_modules()
        for name, part in self.settings.functions.items():
            if not part.script and self._module_of(name) in self.request.files:
                self.namespace(part.module)

    def part(self, name: str) -> Any:
        """A graded part by its name in assignment.toml. Raises KeyError if it is not defined."""
        module, spelled = self._module_of(name), self.request.spelled[name]
        file = self.request.files[module]
        if self.settings.functions[name].script:
            if parse(file, self.upload.sources[file]).broken:
                raise KeyError(name)
            return partial(self._run_script, file)
        names = self.namespace(module)
        if not callable(names.get(spelled)) and (file, spelled) in self._callables:
            return self._callables[file, spelled]  # It was lost to a line such as `f = f(x)`.
        return names[spelled]

    def namespace(self, module: str = "") -> dict[str, Any]:
        """The globals of a module that assignment.toml names: by default, of the main one.

        Raises KeyError if the upload has no such module.
        """
        file = self._file_for(module) if module else self.main
        if not file:
            raise KeyError(module)
        return vars(self._module(file))

    def source_of(self, name: str) -> str:
        """The text of a part, or of any top-level definition. Raises KeyError if there is none."""
        files = list(self.request.files.values())
        if part := self.settings.functions.get(name):
            files, name = [self.request.files[self._module_of(name)]], self.request.spelled[name]
            if part.script:
                return self.upload.sources[files[0]].text
        for file in files:
            if text := source_text(self.upload, file, name):
                return text
        raise KeyError(name)

    def stop_reporting(self) -> None:
        """A helper that is first imported during a call has nobody to report to."""
        self.send = lambda message: None

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        root, *inside = name.split(".")
        if root in self.settings.libraries:
            return None
        if root == _ROOT_PACKAGE:
            stem = "/".join(inside).replace(_DOT, ".")
            options = (f"{stem}.py", posixpath.join(stem, "__init__.py"))
            file = next((each for each in options if each in self.upload.sources), None)
            is_package = not stem or any(f.startswith(f"{stem}/") for f in self.upload.sources)
        else:
            frames = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
            importer = next((each for each in frames if each in self.upload.sources), self.main)
            graded = self.request.files.get(name)
            file = self.upload.helper(importer, name) or (graded if graded != importer else None)
            is_package = self.upload.has_package(importer, name)
        if not (file or is_package):
            return None
        return ModuleSpec(name, self, origin=file, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if file := module.__spec__ and module.__spec__.origin:
            sys.modules[module.__name__] = self._module(file, module)

    def _prefer_own_modules(self) -> None:
        """A helper named queue.py hides the standard one, though a library has imported that."""
        for importer in self.request.files.values():
            for name in self.upload.sources[importer].imported_names() & sys.stdlib_module_names:
                beside = posixpath.join(posixpath.dirname(importer), f"{name}.py")
                if (
                    self.upload.helper(importer, name) == beside
                    and name not in sys.builtin_module_names
                ):
                    sys.modules.pop(name, None)
        if not self._file_for("check"):  # A notebook may still call the kit's check().
            kit = sys.modules["check"] = ModuleType("check")
            vars(kit)["check"] = lambda *arguments, **options: None

    def _module_of(self, part: str) -> str:
        return self.settings.functions[part].module or self.settings.module

    def _file_for(self, module: str) -> str | None:
        return self.request.files.get(module) or self.upload.helper(self.main, module)

    def _module(self, file: str, empty: ModuleType | None = None) -> ModuleType:
        """The file's module, which is run the first time that it is asked for."""
        if file not in self._modules:
            name = self._name_for(file)
            module = empty or ModuleType(name)
            self._modules[file] = sys.modules[module.__name__] = module
            try:
                self._run(file, module)
            except BaseException:
                del self._modules[file]
                raise
        return self._modules[file]

    def _name_for(self, file: str) -> str:
        """The assignment's name for it, so that pickles agree, unless that means another module."""
        graded = (module for module, each in self.request.files.items() if each == file)
        name = next(graded, PurePosixPath(file).stem)
        is_taken = name in sys.modules or name in sys.stdlib_module_names
        means_another = self.upload.helper(self.main, name) not in (file, None)
        return f"submitted_{name}" if is_taken or means_another else name

    def _run_script(self, file: str, *arguments: object) -> None:
        """As `python FILE ARGUMENTS` would, so the helper modules start afresh too."""
        loaded, argv = self._modules, sys.argv
        set_aside = _unregister(loaded) | {"__main__": sys.modules["__main__"]}
        self._modules, self._is_in_script = {}, True
        sys.argv = [PurePosixPath(file).name, *map(str, arguments)]
        script = sys.modules["__main__"] = ModuleType("__main__")
        try:
            self._run(file, script)
        except SystemExit as end:
            if end.code not in (None, 0):
                raise
        finally:
            _unregister(self._modules)
            sys.modules.update(set_aside)
            self._modules, self._is_in_script, sys.argv = loaded, False, argv

    def _run(self, file: str, module: ModuleType) -> None:
        path = posixpath.relpath(f"/{file}", f"/{posixpath.dirname(self.main)}")
        folders = [folder.replace(".", _DOT) for folder in file.split("/")[:-1]]
        module.__file__ = os.path.normpath(os.path.join(self.home, path))
        module.__package__ = ".".join([_ROOT_PACKAGE, *folders])
        self._run_statements(file, vars(module))

    def _run_statements(self, file: str, names: dict[str, Any]) -> None:
        statements = parse(file, self.upload.sources[file]).statements
        in_scope, importing = self._in_scope(file, statements), self._running
        for position, statement in enumerate(statements):
            if self._is_in_script:
                self._execute(statement, file, names)
            elif position not in in_scope:
                self.send(LeftOut(Place(file, statement.lineno)))
            elif (file, position) not in self.request.skip:
                self._announce(Starting((file, position), statement.lineno))
                try:
                    self._execute(statement, file, names)
                except BaseException as error:
                    self.send(Stumbled(describe(error, self.upload.sources)))
                for name in self.request.spelled.values():
                    if callable(names.get(name)):
                        self._callables[file, name] = names[name]
        if importing:  # What happens next is that statement's doing again.
            self._announce(importing)

    def _announce(self, statement: Starting) -> None:
        self._running = statement
        self.send(statement)

    def _execute(self, statement: ast.stmt, file: str, names: dict[str, Any]) -> None:
        mode = run_mode(statement)
        other = self.upload.helper(file, module_of(statement)) if mode else None
        if not other or other in self._being_run:
            exec(compiled([statement], file), names)
            return
        self._being_run.add(other)
        theirs = names if mode == "shared" else {"__name__": "__main__", "__file__": other}
        try:
            self._run_statements(other, theirs)
        finally:
            self._being_run.remove(other)
        names.update({name: value for name, value in theirs.items() if not name.endswith("__")})

    def _in_scope(self, file: str, statements: list[ast.stmt]) -> set[int]:
        chosen = set(range(len(statements)))
        if self.request.scope != "everything":
            chosen = {position for position in chosen if _only_defines(statements[position])}
        if self.request.scope == "needed":
            roots = list(self.request.spelled.values())
            if file not in self.request.files.values():  # Another file may use any of its names.
                others = "".join(s.text for name, s in self.upload.sources.items() if name != file)
                roots += [name for name in bindings(*statements) if name in others]
            chosen |= needed_for(statements, roots)
        return chosen


def _annotation(text: str) -> object:
    """One that names a missing import, or a class that is not whole yet, stays as text."""
    caller = sys._getframe(1)
    try:
        return eval(text, caller.f_globals, caller.f_locals)
    except Exception:
        return text


def _display(*values: object, **options: object) -> None:
    """Jupyter has this without an import."""
    for value in values:
        print(repr(value))


def _unregister(modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Take them out of sys.modules, and return what was there."""
    names = [name for name, module in sys.modules.items() if module in modules.values()]
    return {name: sys.modules.pop(name) for name in names}


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return (
        isinstance(statement, DEFINITIONS + IMPORTS)
        or is_stub(statement)
        or is_main_guard(statement)
    )
