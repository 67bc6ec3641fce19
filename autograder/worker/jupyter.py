"""What Jupyter and Colab give to running code, for a notebook that is graded without them."""

import ast
import builtins
import glob
import inspect
import io
import os
import re
import shlex
import sys
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from autograder.worker.magics import HOOK

# Runs the named file for a %run: the path, whether -i was given, and the caller's globals.
RunFile = Callable[[str, bool, dict[str, Any]], None]


class Jupyter:
    """The code that magics.py writes calls this object, which is the builtin named HOOK."""

    def __init__(self, run_file: RunFile) -> None:
        self._run_file = run_file
        self._outputs: dict[int, object] = {}
        self._captures: list[Captured] = []
        self._loop: Any = None
        vars(builtins).update({HOOK: self, "display": _display})

    def open_notebook(self) -> None:
        """Only in a notebook, since a script may use these to find out that it is in none."""
        vars(builtins).update(get_ipython=lambda: None, Out=self._outputs)

    def show(self, value: object, prompt: int) -> None:
        """Keep a cell's value as `_` and Out[N]. They are builtins, so a student's own `_` wins."""
        if value is not None:
            self._outputs[prompt] = value
            latest = zip(("_", "__", "___"), reversed(self._outputs.values()), strict=False)
            vars(builtins).update(latest, **{f"_{prompt}": value})

    def evaluate_in_loop(self, code: CodeType, names: dict[str, Any]) -> object:
        """As a kernel does: a task that one statement starts can be awaited by a later one."""
        import asyncio

        async def evaluate() -> object:
            value = eval(code, names)
            return await value if code.co_flags & inspect.CO_COROUTINE else value

        self._loop = self._loop or asyncio.new_event_loop()
        if self._loop.is_running():  # One notebook runs another.
            return eval(code, names)
        return self._loop.run_until_complete(evaluate())

    def run(self, path: str, shares_names: bool) -> None:
        caller = sys._getframe(1)
        self._run_file(_expanded(path, caller.f_globals), shares_names, caller.f_globals)

    def timeit(self, statement: str) -> object:
        """The result of `%timeit -o`. It is from a single run, to spare the time for loading."""
        import timeit

        from IPython.core.magics.execution import TimeitResult

        caller = sys._getframe(1)
        seconds = timeit.timeit(
            statement, number=1, globals={**caller.f_globals, **caller.f_locals}
        )
        seconds = max(seconds, 1e-9)  # Code may divide by it.
        return TimeitResult(1, 1, seconds, seconds, [seconds], 0, 3)  # type: ignore[no-untyped-call]

    def start_capture(self) -> "Captured":
        self._captures.append(Captured())
        return self._captures[-1]

    def end_capture(self) -> None:
        self._captures.pop().end()

    def shell(self, command: str) -> list[str]:
        """Imitate the commands that later cells may depend on, and return the lines of output.

        As in Jupyter, one that fails raises nothing.
        """
        with suppress(OSError, ValueError, zipfile.BadZipFile):
            program, *words = shlex.split(_expanded(command, sys._getframe(1).f_globals))
            # Colab starts in /content, for which the current folder stands.
            paths = [re.sub(r"^/content\b", ".", word) for word in words if word[:1] != "-"]
            match program:
                case "pwd":
                    return [os.getcwd()]
                case "ls" if "|" not in words:
                    return sorted(name for path in paths or ["."] for name in _listed(path))
                case "mkdir":
                    for path in paths:
                        os.makedirs(path, exist_ok=True)
                case "unzip" if paths:
                    with zipfile.ZipFile(Path(paths[0]).name) as archive:
                        archive.extractall(paths[-1] if "-d" in words else ".")
        return []


class Captured:
    """The variable of `%%capture NAME`."""

    def __init__(self) -> None:
        self.stdout = self.stderr = ""
        self._earlier = sys.stdout, sys.stderr
        self._streams = sys.stdout, sys.stderr = io.StringIO(), io.StringIO()

    def end(self) -> None:
        self.stdout, self.stderr = (stream.getvalue() for stream in self._streams)
        sys.stdout, sys.stderr = self._earlier

    def show(self) -> None:
        print(self.stdout, end="")

    __call__ = show

    def __str__(self) -> str:
        return self.stdout


def provide_colab(statement: ast.stmt, data: Iterable[str]) -> None:
    """Let this statement import google.colab, if that is what it does.

    The files that Drive or an upload dialog would bring are the ones that were handed in. An
    import inside a `try` still fails, since that is how code asks whether it is on Colab.
    """
    match statement:
        case ast.Import([ast.alias(module)]) | ast.ImportFrom(str(module)) if module.startswith(
            "google.colab"
        ):
            _add_colab_module(data)


def _add_colab_module(data: Iterable[str]) -> None:
    def nothing(*arguments: object, **options: object) -> None:
        pass

    def upload() -> dict[str, bytes]:
        paths = (Path(Path(name).name) for name in data)
        return {path.name: path.read_bytes() for path in paths if path.is_file()}

    colab = sys.modules["google.colab"] = ModuleType("google.colab")
    vars(colab).update(
        drive=SimpleNamespace(mount=nothing, flush_and_unmount=nothing),
        files=SimpleNamespace(upload=upload, download=nothing),
    )
    vars(sys.modules.setdefault("google", ModuleType("google")))["colab"] = colab


def _expanded(text: str, names: dict[str, Any]) -> str:
    """With the values of $name and {name} filled in."""
    return re.sub(r"\$(\w+)|\{(\w+)\}", lambda it: str(names.get(it[1] or it[2], it[0])), text)


def _listed(path: str) -> list[str]:
    return glob.glob("*", root_dir=path) if os.path.isdir(path) else glob.glob(path)


def _display(*values: object, **options: object) -> None:
    for value in values:
        print(repr(value))
