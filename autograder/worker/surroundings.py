"""What a call can read and leave behind: input, output, files and random numbers."""

import io
import os
import random
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from autograder.worker.messages import MAX_PRINTED

_TICK_SECONDS = 0.016  # The longest step of the clock that stamps files.
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# Python's audit events that come before a change to a file, and how many paths each begins with.
_CHANGES = {
    **dict.fromkeys(("open", "os.mkdir", "os.remove", "os.rmdir", "os.truncate"), 1),
    **dict.fromkeys(("shutil.rmtree", "sqlite3.connect"), 1),
    "os.rename": 2,
}


class _Sink(io.RawIOBase):
    """Keeps the start of what is written, and drops the rest."""

    name = "<stdout>"

    def __init__(self, descriptor: int, printed: bytearray) -> None:
        self.descriptor, self.printed = descriptor, printed
        self.captured, self.room = bytearray(), 0

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor

    def write(self, data: Any) -> int:
        self.printed += data[: max(MAX_PRINTED + 1 - len(self.printed), 0)]
        self.captured += data[: max(self.room - len(self.captured), 0)]
        return len(data)


class Console:
    """Standard input and output. The output streams are reused, since code may hold on to them."""

    def __init__(self) -> None:
        self._printed = bytearray()
        self._open_streams()

    def _open_streams(self) -> None:
        self._sinks = _Sink(1, self._printed), _Sink(2, self._printed)
        self._streams = [
            io.TextIOWrapper(sink, "utf-8", "replace", "\n", write_through=True)
            for sink in self._sinks
        ]
        self._no_input = _input_of("")  # Most calls get this one, which saves making a new one.

    def reset(self, stdin: str = "", room: int = 0) -> None:
        """Up to `room` bytes of what is printed to stdout from now on are captured."""
        try:
            for stream in (*self._streams, self._no_input):
                stream.flush()
        except ValueError:  # The student's code closed or detached one.
            self._open_streams()
        self._printed.clear()
        self._sinks[0].captured, self._sinks[0].room = bytearray(), room
        sys.stdin = _input_of(stdin) if stdin else self._no_input
        sys.stdout, sys.stderr = self._streams

    def printed(self) -> str:
        """The start of both streams, for feedback."""
        return self._printed.decode(errors="replace")

    def stdout(self) -> str:
        return self._sinks[0].captured.decode(errors="replace")


def _input_of(text: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")


class Folder:
    """The worker's folder. When a case ends, what it changed or deleted there is put back.

    The files that it was given go too, and so do those that it made under `observed`. Other new
    files stay, since the code may remember having made them, as with a cache.

    A copy of every file would count against the student's limits. So Python's audit hook is used
    to copy a file only just before it is changed.
    """

    def __init__(self) -> None:
        self.path = Path.cwd()
        self._before: dict[Path, bytes | Literal["folder", "absent", "kept"]] = {}
        self._is_observed = self._has_hook = self._is_restoring = False
        if any(not name.endswith((".py", ".ipynb")) for name in os.listdir(self.path)):
            self._add_hook()

    def lay_out(self, name: str, content: bytes) -> None:
        path = self.path / name
        self._remember(path, is_temporary=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def end_case(self) -> None:
        self._is_restoring = True
        for path, before in sorted(self._before.items()):  # A folder comes before what it holds.
            with suppress(OSError):
                _restore(path, before)
        self._before.clear()
        self._is_observed = self._is_restoring = False

    def _add_hook(self) -> None:
        """Only where there are files to look after, since a hook slows Python a little."""

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _CHANGES and (event != "open" or arguments[2] & _WRITE_FLAGS):
                with suppress(OSError, TypeError, ValueError):  # A descriptor, or a bad name.
                    for name in arguments[: _CHANGES[event]]:
                        self._before_change(Path(os.path.abspath(os.fsdecode(name))), event)

        if not self._has_hook:
            self._has_hook = True
            sys.addaudithook(hook)

    def _before_change(self, path: Path, event: str) -> None:
        if path.is_relative_to(self.path) and not self._is_restoring:
            self._remember(path, self._is_observed)
            for inside in path.rglob("*") if event in ("os.rename", "shutil.rmtree") else ():
                self._remember(inside, self._is_observed)

    def _remember(self, path: Path, is_temporary: bool) -> None:
        """Note what is at the path, unless the case has changed it already."""
        if path not in self._before:
            if path.is_file():
                self._before[path] = path.read_bytes()
            elif path.is_dir():
                self._before[path] = "folder"
            else:
                self._before[path] = "absent" if is_temporary else "kept"

    def _stamps(self) -> dict[str, int]:
        """When each file was last written, leaving out the caches of Python and libraries."""
        found = {}
        for folder, subfolders, files in os.walk(self.path):
            subfolders[:] = [name for name in subfolders if not name.startswith((".", "__"))]
            for path in (Path(folder, name) for name in files if not name.startswith("fontlist-")):
                found[path.relative_to(self.path).as_posix()] = path.lstat().st_mtime_ns
        return found

    def stamps_before_a_call(self) -> dict[str, int]:
        """Waits until a write would get a later stamp: the clock for files ticks coarsely."""
        self._is_observed = True
        self._add_hook()
        stamps = self._stamps()
        wait = max(stamps.values(), default=0) / 1e9 + _TICK_SECONDS - time.time()
        time.sleep(min(max(wait, 0), _TICK_SECONDS))
        return stamps

    def written_since(self, before: dict[str, int]) -> dict[str, str | bytes]:
        """The new and changed files: as text where they are UTF-8, and otherwise as bytes."""
        written: dict[str, str | bytes] = {}
        for name, _ in sorted(self._stamps().items() - before.items()):
            if name not in before:  # A library may have made it without an audit event.
                self._before.setdefault(self.path / name, "absent")
            try:
                written[name] = (self.path / name).read_text(encoding="utf-8-sig")
            except UnicodeDecodeError:
                written[name] = (self.path / name).read_bytes()
        return written


def _restore(path: Path, before: bytes | str) -> None:
    if before == "kept":
        return
    if path.is_dir() and before != "folder":
        shutil.rmtree(path)
    elif path.is_file() and not isinstance(before, bytes):
        path.unlink()
    if isinstance(before, bytes):
        path.write_bytes(before)
    elif before == "folder":
        path.mkdir(exist_ok=True)


class Chance:
    """Each case starts with the same random numbers, whichever cases this worker ran before it."""

    def __init__(self) -> None:
        self._python = random.getstate()
        self._numpy: tuple[Any, ...] = ()
        if numpy := sys.modules.get("numpy.random"):
            name, key, *rest = numpy.get_state()
            self._numpy = (name, key.tolist(), *rest)  # A list is set far quicker than an array.

    def rewind(self) -> None:
        random.setstate(self._python)
        if numpy := sys.modules.get("numpy.random"):
            if self._numpy:
                numpy.set_state(self._numpy)
            else:
                numpy.seed(0)
