"""Running a file's top level one statement at a time, so that one cannot take the rest down."""

import ast
import builtins
import errno
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from autograder.common.statements import DEFINITIONS, IMPORTS, needed
from autograder.common.text import clip
from autograder.worker.load_messages import Load, Starting, Stumbled
from autograder.worker.messages import MAX_FRAMES, Error, Message, Place
from autograder.worker.parse import compiled, parse
from autograder.worker.survey import spellings


class Loader:
    """Also the import hook for the student's helper modules, which get the same care."""

    def __init__(self, request: Load, send: Callable[[Message], None]) -> None:
        self.request = request
        self.upload = request.upload
        self.send = send
        self.spelled = spellings(request.upload, request.main, request.names)
        self.functions: dict[str, Callable[..., Any]] = {}

    def load(self) -> None:
        self._lay_out_files()
        sys.meta_path.insert(0, self)
        self.main = sys.modules["submission"] = ModuleType("submission")
        self._run(self.request.main, self.main)

    def part(self, name: str) -> Any:
        """A graded part by its name in assignment.toml. Raises KeyError if it is not defined."""
        return self.functions[name]

    def namespace(self, module: str = "") -> dict[str, Any]:
        """The globals of a module that assignment.toml names: by default, of its own."""
        return vars(self.main)

    def source_of(self, name: str) -> str:
        """The text of a graded part's definition. Raises KeyError if it has none."""
        text = self.upload.sources[self.request.main].text
        found = {
            statement.name: ast.get_source_segment(text, statement) or ""
            for statement in parse(self.request.main, text).statements
            if isinstance(statement, DEFINITIONS)
        }
        return found[self.spelled[name]]

    def stop_reporting(self) -> None:
        """A helper that is first imported during a call has nobody to report to."""
        self.send = lambda message: None

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] in self.request.libraries:
            return None
        file = self.upload.helper(self.request.main, name)
        is_package = self.upload.has_package(self.request.main, name)
        if not (file or (is_package and name not in sys.stdlib_module_names)):
            return None
        return ModuleSpec(name, self, origin=file, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ and module.__spec__.origin:
            self._run(module.__spec__.origin, module)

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
        folder = PurePosixPath(self.request.main).parent
        own = {self.request.main: self.upload.sources[self.request.main].text.encode()}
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

    def _run(self, file: str, module: ModuleType) -> None:
        module.__file__ = PurePosixPath(file).name
        statements = parse(file, self.upload.sources[file].text).statements
        for position in self._positions(file, statements):
            self.send(Starting((file, position), statements[position].lineno))
            try:
                exec(compiled([statements[position]], file), vars(module))
            except BaseException as error:
                self.send(Stumbled(self.describe(error)))
            if file == self.request.main:
                # Noted as they appear, since `f = f(x)` further down would lose the function.
                for function, name in self.spelled.items():
                    if callable(value := vars(module).get(name)):
                        self.functions[function] = value

    def _positions(self, file: str, statements: list[ast.stmt]) -> list[int]:
        request = self.request
        chosen = set(range(len(statements)))
        if request.scope != "everything":
            chosen = {p for p in chosen if _only_defines(statements[p])}
        if request.scope == "needed":
            chosen |= {position for name, position in request.harmless if name == file}
            if len(chosen) < len(statements):
                chosen |= needed(statements, self._roots(file, statements))
        return sorted(p for p in chosen if (file, p) not in request.skip)

    def _roots(self, file: str, statements: list[ast.stmt]) -> list[str]:
        if file == self.request.main:
            return list(self.spelled.values())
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


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, DEFINITIONS + IMPORTS)
