"""Check your work the way Gradescope will.

In a terminal:       python check.py [FILE] [--only FUNCTION] [--all] [--watch] [--html FILE]
In a notebook cell:  from check import check
                     check("a_function")   # or check() for all of them

README.md has more.
"""

import os
import re
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

_KIT = Path(__file__).resolve().parent
_for_notebook: "dict[str, Any]" = {}  # The grader's process, while it is running.


def check(function: object = "") -> None:
    """Grade what this notebook has run so far: one function, or all of them."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        print("check() is for notebooks. In a terminal, run: python check.py", file=sys.stderr)
        return
    name = str(getattr(function, "__name__", function or ""))
    answer = _ask_grader({"function": name, "folder": os.getcwd(), **_kernel_state(shell)})
    if "error" in answer:
        print(answer["error"], file=sys.stderr)
    else:
        import_module("IPython.display").display(answer, raw=True)


def _kernel_state(shell: Any) -> "dict[str, object]":
    """The fields of KernelState in kernel_history.py. No value is changed or called."""
    import inspect
    from types import BuiltinFunctionType, FunctionType, ModuleType

    cells, names, changeable = {}, {}, []
    for name, value in list(shell.user_ns.items()):
        if re.fullmatch(r"_i\d+", name):  # IPython keeps the text of In [3] as _i3.
            cells[name[2:]] = value
            continue
        names[name], kind = "", type(value)
        if kind is FunctionType and value.__globals__ is shell.user_ns:
            with suppress(OSError):
                names[name] = inspect.getsource(value.__code__)
        elif kind in (bool, int, float, str, type(None)):
            with suppress(ValueError):  # A number too long to write out.
                names[name] = f"{name} = {value!r}" if sys.getsizeof(value) < 1000 else ""
        elif kind not in (FunctionType, BuiltinFunctionType, ModuleType):
            changeable.append(name)
    failed = list(getattr(shell.history_manager, "exceptions", ()))  # Older IPythons keep no list.
    return {"cells": cells, "failed": failed, "names": names, "changeable": changeable}


def _ask_grader(request: "dict[str, object]") -> "dict[str, str]":
    """The grader is a process of its own, which ends when this one's pipe to it closes."""
    import json
    import subprocess

    key = _KIT / "autograder" / "answers.key"
    edition = key.exists() and key.stat().st_mtime_ns  # Changes if a newer kit is unzipped.
    process: Any = _for_notebook.get("process")
    is_new = not process or _for_notebook["edition"] != edition
    if is_new:
        _stop_grader()
        process = subprocess.Popen(
            [sys.executable, "-X", "utf8", str(_KIT / "check.py"), "--for-notebook"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=_KIT,
            start_new_session=True,  # So that interrupting another cell does not end it.
        )
        _for_notebook.update(process=process, edition=edition)
    said = []
    try:
        with suppress(OSError):  # It could not start, and has said why.
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
        for line in process.stdout:
            if line.startswith((b'{"text/html"', b'{"error"')):
                return dict(json.loads(line))
            said.append(line.decode(errors="replace"))
    except BaseException:  # Such as an interrupt. The late answer must not go to the next call.
        _stop_grader()
        raise
    _stop_grader()
    if not is_new:  # Something ended it since the last call.
        return _ask_grader(request)
    return {"error": "".join(said).strip() or "The checker stopped. Run this cell again."}


def _stop_grader() -> None:
    process = _for_notebook.pop("process", None)
    if process:
        process.communicate()  # Closes its input, and waits for it to clear up.


def _not_installed() -> "list[str]":
    """What requirements.txt lists for every system, and no folder on the import path has."""

    def plain(name: str) -> str:
        return re.sub(r"[-_.]+", "_", name).lower()

    # Listing the folders is much quicker than importing importlib.metadata to do the same.
    folders = [folder for folder in sys.path if os.path.isdir(folder)]
    entries = [entry for folder in folders for entry in os.listdir(folder)]
    records = [entry for entry in entries if entry.endswith((".dist-info", ".egg-info"))]
    installed = {plain(os.path.splitext(record)[0].split("-")[0]) for record in records}
    text = (_KIT / "requirements.txt").read_text(encoding="utf-8")
    wanted = re.findall(r"(?m)^([\w.-]+) *(?:[\[<>=!~@#][^;\n]*)?$", text)
    return [name for name in wanted if plain(name) not in {*installed, "ruff"}]  # ruff only warns.


def _install_command(python: str, requirements: str) -> str:
    """A command that means the same in PowerShell, cmd and sh."""

    def quoted(text: str) -> str:
        if os.name != "nt" and re.search(r'[$`"\\!]', text):
            return "'" + text.replace("'", "'\\''") + "'"
        return f'"{text}"'

    # To PowerShell, a line that starts with a quotation mark is a string and no command, so
    # only the folders that need it are quoted. All three shells accept forward slashes.
    parts = python.replace(os.sep, "/").split("/")
    program = "/".join(part if re.fullmatch(r"[\w.:+-]*", part) else quoted(part) for part in parts)
    return f"{program} -m pip install -r {quoted(requirements)}"


def _main() -> int:
    if sys.version_info < (3, 10):  # noqa: UP036
        print("check.py needs Python 3.10 or newer.", file=sys.stderr)
        return 2
    if not ((_KIT / "autograder").is_dir() and (_KIT / "requirements.txt").is_file()):
        print("Unzip the whole kit, and keep check.py in its folder.", file=sys.stderr)
        return 2
    # Your own files may have a library's name, so this folder is searched for the checker only.
    original = list(sys.path)
    elsewhere = [entry for entry in original if Path(entry).resolve() not in (_KIT, Path.cwd())]
    try:
        sys.path[:] = elsewhere
        missing = ", ".join(_not_installed())
        if missing:
            requirements = str(_KIT / "requirements.txt")
            command = _install_command(sys.executable, requirements)
            if "IPython" in sys.modules or "--for-notebook" in sys.argv:
                command = f'%pip install -r "{requirements}"'
            print(f"Not installed: {missing}. Run this first:\n{command}", file=sys.stderr)
            return 2
        sys.path[:] = [str(_KIT), *elsewhere]
        import_module("autograder")
        sys.path[:] = elsewhere
        return int(import_module("autograder.deploy.in_kit").main(_KIT, sys.argv[1:]))
    finally:
        sys.path[:] = original


if __name__ == "__main__":
    _status = _main()
    if "IPython" not in sys.modules:  # A notebook would show an exit as an error.
        sys.exit(_status)
    del check  # %run copies these names into the notebook, which may have a `check` already.
