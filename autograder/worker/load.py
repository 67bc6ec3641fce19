"""Running a file's top level one statement at a time, so that one cannot take the rest down."""

import ast
import builtins
import errno
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from autograder.common.statements import DEFINITIONS, IMPORTS, bound_and_read, needed
from autograder.common.text import clip
from autograder.worker.load_messages import Load, Starting, Stumbled
from autograder.worker.messages import MAX_FRAMES, Error, Message, Place
from autograder.worker.parse import compiled, parse


class Loader:
    """Also the import hook for the student's helper modules, which get the same care."""

    def __init__(self, request: Load, send: Callable[[Message], None]) -> None:
        self.request, self.upload, self.settings = request, request.upload, request.settings
        self.send = send
        self.main = next(iter(request.files.values()))
        self._modules: dict[str, ModuleType] = {}  # By file, whatever name it is imported by.
        self._callables: dict[tuple[str, str], object] = {}
        self._is_in_script = False

    @property
    def functions(self) -> dict[str, Any]:
        found = {}
        for name in self.settings.functions:
            with suppress(KeyError):
                found[name] = self.part(name)
        return found

    def load(self) -> None:
        self._lay_out_files()
        sys.meta_path.insert(0, self)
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
        return self._definition(files, name)

    def stop_reporting(self) -> None:
        """A helper that is first imported during a call has nobody to report to."""
        self.send = lambda message: None

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] in self.settings.libraries:
            return None
        file = self.upload.helper(self.main, name) or self.request.files.get(name)
        is_package = self.upload.has_package(self.main, name)
        if not (file or (is_package and name not in sys.stdlib_module_names)):
            return None
        return ModuleSpec(name, self, origin=file, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if file := module.__spec__ and module.__spec__.origin:
            sys.modules[module.__name__] = self._module(file, module)

    def describe(self, error: BaseException) -> Error:
        frames = [
            Place(frame.f_code.co_filename, line or 0)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename in self.upload.sources
        ]
        try:
            message = clip(str(error), 500).encode(errors="replace").decode()
        except Exception:
            message = ""
        builtin = next(cls for cls in type(error).__mro__ if cls.__name__ in vars(builtins))
        distinct = tuple(reversed(dict.fromkeys(reversed(frames))))[-MAX_FRAMES:]
        described = Error(type(error).__name__[:100], message, distinct, builtin.__name__)
        if isinstance(error, MemoryError):
            described.exhausts = "memory"
        elif isinstance(error, OSError) and error.errno in (errno.EFBIG, errno.ENOSPC):
            described.exhausts = "disk"
        elif isinstance(error, RuntimeError) and "start new thread" in message:
            described.exhausts = "threads"
        return described

    def _lay_out_files(self) -> None:
        folder = PurePosixPath(self.main).parent
        own = {self.main: self.upload.sources[self.main].text.encode()}
        for name, content in (self.upload.data | own).items():
            if PurePosixPath(name).is_relative_to(folder):
                path = Path(PurePosixPath(name).relative_to(folder))
                try:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content)
                except OSError:  # A name that this system cannot store.
                    continue
        for name, content in self.upload.provided.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        self.upload.provided.clear()  # They would count against the student's memory.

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

    def _definition(self, files: list[str], name: str) -> str:
        for file in dict.fromkeys(files):
            source, found = self.upload.sources[file], list[ast.stmt]()
            for statement in parse(file, source).statements:
                if isinstance(statement, DEFINITIONS) and statement.name == name:
                    found = [statement]
                elif not isinstance(statement, IMPORTS) and name in bound_and_read(statement)[0]:
                    found.append(statement)
            if found:
                return "\n".join(_text_of(statement, source.text) for statement in found)
        # It is imported from a helper, perhaps under another name.
        for file in files:
            for statement in reversed(parse(file, self.upload.sources[file]).statements):
                match statement:
                    case ast.ImportFrom(module, [alias], level) if (alias.asname or alias.name) in (
                        name,
                        "*",
                    ):
                        if helper := self.upload.helper(file, "." * level + (module or "")):
                            with suppress(KeyError, RecursionError):
                                return self._definition([helper], alias.name.strip("*") or name)
        raise KeyError(name)

    def _run(self, file: str, module: ModuleType) -> None:
        module.__file__ = PurePosixPath(file).name
        statements = parse(file, self.upload.sources[file]).statements
        if self._is_in_script:
            exec(compiled(statements, file), vars(module))
            return
        for position in self._positions(file, statements):
            statement = statements[position]
            self.send(Starting((file, position), statement.lineno))
            try:
                exec(compiled([statement], file), vars(module))
            except BaseException as error:
                self.send(Stumbled(self.describe(error)))
            for name in self.request.spelled.values():
                if callable(value := vars(module).get(name)):
                    self._callables[file, name] = value

    def _positions(self, file: str, statements: list[ast.stmt]) -> list[int]:
        request = self.request
        chosen = set(range(len(statements)))
        if request.scope != "everything":
            chosen = {p for p in chosen if _only_defines(statements[p])}
        if request.scope == "needed":
            chosen |= needed(statements, self._roots(file, statements))
        return sorted(p for p in chosen if (file, p) not in request.skip)

    def _roots(self, file: str, statements: list[ast.stmt]) -> list[str]:
        if file in self.request.files.values():
            return list(self.request.spelled.values())
        defined = [statement.name for statement in statements if isinstance(statement, DEFINITIONS)]
        others = [source.text for name, source in self.upload.sources.items() if name != file]
        assigned = [
            node.id
            for statement in statements
            if isinstance(statement, ast.Assign)
            for node in ast.walk(statement.targets[0])
            if isinstance(node, ast.Name)
        ]
        return [name for name in defined + assigned if any(name in text for text in others)]


def _unregister(modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Take them out of sys.modules, and return what was there."""
    names = [name for name, module in sys.modules.items() if module in modules.values()]
    return {name: sys.modules.pop(name) for name in names}


def _text_of(statement: ast.stmt, text: str) -> str:
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    return "\n".join(text.split("\n")[first - 1 : statement.end_lineno])


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, DEFINITIONS + IMPORTS)
