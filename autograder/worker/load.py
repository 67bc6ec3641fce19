"""Running a file's top level one statement at a time, so that the rest run if one fails."""

import ast
import builtins
import os
import posixpath
import re
import sys
import traceback
from collections.abc import Callable
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

from autograder.common.statements import DEFINITIONS, IMPORTS
from autograder.worker.jupyter import Jupyter, provide_colab
from autograder.worker.layout import OwnPaths, lay_out
from autograder.worker.load_messages import LeftOut, Load, Starting, Stumbled
from autograder.worker.magics import as_executed
from autograder.worker.messages import Message, Place
from autograder.worker.names import bindings, needed_for
from autograder.worker.parse import (
    ANNOTATION_HOOK,
    awaits,
    compiled,
    is_main_guard,
    is_stub,
    parse,
    statements_of,
)
from autograder.worker.raised import describe
from autograder.worker.source_text import source_text

# Relative imports need packages, so each folder of the upload is one, under this name.
_ROOT_PACKAGE = "__upload__"
_DOT = "\u2024"  # Replaces a dot in a folder's name, which would divide the package's name.
_EARLIER_OUTPUT = re.compile(r"\b(_{1,3}|_\d+|Out)\b")


class Loader:
    """Loads the graded files. As an import hook, it loads the student's helpers the same way."""

    def __init__(self, request: Load, send: Callable[[Message], None]) -> None:
        self.request, self.upload, self.settings = request, request.upload, request.settings
        self.send = send
        self.main = next(iter(request.files.values()))
        self._modules: dict[str, ModuleType] = {}  # By file, whatever name it is imported by.
        # The last function that each part's name stood for, by file and name. A top-level line
        # such as `f = f(x)` would otherwise lose it.
        self._callables: dict[tuple[str, str], object] = {}
        self._is_in_script = False
        self._running: Starting | None = None  # The statement that was last announced.
        self._being_run: set[str] = set()  # By %run, so that a file cannot run itself for ever.

    def load(self) -> None:
        lay_out(self.upload, self.main)
        self.home = os.getcwd()
        self._jupyter = Jupyter(self._run_magic)
        if self.upload.sources[self.main].is_notebook:
            self._jupyter.open_notebook()
        vars(builtins)[ANNOTATION_HOOK] = _annotation
        sys.path.append(self.home)  # For a module that the code itself writes.
        sys.meta_path.insert(0, self)
        self._prefer_own_modules()
        if not self._file_for("check"):  # A notebook may still call the kit's check().
            kit = sys.modules["check"] = ModuleType("check")
            vars(kit)["check"] = lambda *arguments, **options: None
        for name, part in self.settings.functions.items():
            if not part.script and self.settings.module_of(name) in self.request.files:
                self.namespace(part.module)

    def part(self, name: str) -> Any:
        """A graded part by its name in assignment.toml. Raises KeyError if it is not defined."""
        module, spelled = self.settings.module_of(name), self.request.spelled[name]
        file = self.request.files[module]
        if self.settings.functions[name].script:
            if parse(file, self.upload.sources[file]).broken:
                raise KeyError(name)
            return partial(self._run_script, file)
        names = self.namespace(module)
        if not callable(names.get(spelled)) and (file, spelled) in self._callables:
            return self._callables[file, spelled]
        return names[spelled]

    def as_variable(self, found: object) -> object:
        """After `total = total()`, part() gives the function. This gives the number for it."""
        for (file, name), function in self._callables.items():
            if function is found and file in self._modules:
                return vars(self._modules[file]).get(name, found)
        return found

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
            files = [self.request.files[self.settings.module_of(name)]]
            name = self.request.spelled[name]
            if part.script:
                return self.upload.sources[files[0]].text
        for file in files:
            if text := source_text(self.upload, file, name):
                return text
        raise KeyError(name)

    def stop_reporting(self) -> None:
        """A helper may first be imported during a call, when the grader expects no load reports."""
        self.send = lambda message: None

    # The three methods of an import hook.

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
            importer = self._importer()
            file = self.upload.imported(importer, name, self.request.files)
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
        """Let a student's queue.py hide the standard module, even if that is imported already."""
        for importer in self.request.files.values():
            for name in self.upload.sources[importer].imported_names() & sys.stdlib_module_names:
                beside = posixpath.join(posixpath.dirname(importer), f"{name}.py")
                if (
                    self.upload.helper(importer, name) == beside
                    and name not in sys.builtin_module_names
                ):
                    sys.modules.pop(name, None)

    def _file_for(self, module: str) -> str | None:
        return self.request.files.get(module) or self.upload.helper(self.main, module)

    def _module(self, file: str, empty: ModuleType | None = None) -> ModuleType:
        """The file's module, which is run the first time that it is asked for."""
        if file not in self._modules:
            name = self._name_for(file)
            module = empty or ModuleType(name)
            self._modules[file] = sys.modules[module.__name__] = module
            # For timeit's `from __main__ import f`, and a notebook's pickles.
            if file == self.main:
                sys.modules["__main__"] = module
            try:
                self._run(file, module)
            except BaseException:
                del self._modules[file]
                raise
        return self._modules[file]

    def _name_for(self, file: str) -> str:
        """The module's name. The assignment's own is preferred, since pickles record it."""
        graded = (module for module, each in self.request.files.items() if each == file)
        name = next(graded, PurePosixPath(file).stem)
        is_taken = name in sys.modules or name in sys.stdlib_module_names
        means_another = self.upload.helper(self.main, name) not in (file, None)
        return f"submitted_{name}" if is_taken or means_another else name

    def _run_script(self, file: str, *arguments: object) -> None:
        """Run it as `python FILE ARGUMENTS` would, with its helper modules loaded afresh."""
        loaded, argv = self._modules, sys.argv
        set_aside = {"__main__": sys.modules["__main__"]} | _unregister(loaded)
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
        statements = statements_of(self.upload, file)
        in_scope, importing = self._in_scope(file, statements), self._running
        execute = self._executor(file, names)
        for position, statement in enumerate(statements):
            if self._is_in_script:
                execute(statement)
            elif position not in in_scope:
                self.send(LeftOut(Place(file, statement.lineno)))
            elif (file, position) not in self.request.skip:
                self._announce(Starting((file, position), statement.lineno))
                try:
                    execute(statement)
                except BaseException as error:
                    self.send(Stumbled(describe(error, self.upload.sources)))
                for name in self.request.spelled.values():
                    if callable(names.get(name)):
                        self._callables[file, name] = names[name]
        if importing:  # Any trouble from here on is that of the statement that imported this file.
            self._announce(importing)

    def _announce(self, statement: Starting) -> None:
        self._running = statement
        self.send(statement)

    def _executor(self, file: str, names: dict[str, Any]) -> Callable[[ast.stmt], None]:
        """A function that runs one of the file's statements among these names."""
        source = self.upload.sources[file]
        parsed, own_paths = parse(file, source), OwnPaths(self.home, source)
        has_await = re.search(r"\b(async|await)\b", source.text) and awaits(parsed.statements)
        # Cells' values count against the memory limit, so they are kept only if the code uses any.
        shown = parsed.cell_ends if _EARLIER_OUTPUT.search(source.text) else {}

        def execute(statement: ast.stmt) -> None:
            provide_colab(statement, self.upload.data)
            runnable = as_executed(statement)
            own_paths.replace_in(runnable)
            code = compiled([runnable], file, keeps_value=statement in shown)
            if has_await and source.is_notebook:
                value = self._jupyter.evaluate_in_loop(code, names)
            elif has_await and awaits([runnable]):
                raise SyntaxError("'await' outside function")
            else:
                value = eval(code, names)
            if statement in shown:
                self._jupyter.show(value, shown[statement])

        return execute

    def _run_magic(self, path: str, shares_names: bool, names: dict[str, Any]) -> None:
        """%run: the file runs as a program, and the caller gets the names that it sets."""
        module = PurePosixPath(path).stem
        file = self.upload.helper(self._importer(), module)
        if not file and module != "check":  # The kit's check.py is never handed in.
            raise FileNotFoundError(f"%run finds no {path} in the upload")
        if not file or file in self._being_run:
            return
        self._being_run.add(file)
        is_shared = shares_names or file.endswith(".ipynb")
        theirs = names if is_shared else {"__name__": "__main__", "__file__": file}
        try:
            self._run_statements(file, theirs)
        finally:
            self._being_run.remove(file)
        names.update({name: value for name, value in theirs.items() if not name.endswith("__")})

    def _importer(self) -> str:
        """The student's file whose code is running."""
        frames = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
        return next((each for each in frames if each in self.upload.sources), self.main)

    def _in_scope(self, file: str, statements: list[ast.stmt]) -> set[int]:
        """The positions of the statements to run: all, unless an earlier worker ran out of time."""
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
    """Evaluate an annotation. One that fails, as with a missing import, stays as text."""
    caller = sys._getframe(1)
    try:
        return eval(text, caller.f_globals, caller.f_locals)
    except Exception:
        return text


def _unregister(modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Take these modules out of sys.modules, and return the entries that they had."""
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
