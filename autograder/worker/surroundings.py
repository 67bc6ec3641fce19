"""What a call can read and leave behind: input, output, files and random numbers."""

import io
import os
import random
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.worker.messages import MAX_PRINTED

_TICK_SECONDS = 0.016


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
    """The streams stay the same from call to call, since code may hold on to sys.stdout."""

    def __init__(self) -> None:
        self._printed = bytearray()
        self._open_streams()

    def _open_streams(self) -> None:
        self._sinks = _Sink(1, self._printed), _Sink(2, self._printed)
        self._streams = [
            io.TextIOWrapper(sink, "utf-8", "replace", "\n", write_through=True)
            for sink in self._sinks
        ]

    def reset(self, stdin: str = "", room: int = 0) -> None:
        """Up to `room` bytes of what is printed to stdout from now on are captured."""
        try:
            for stream in self._streams:
                stream.flush()
        except ValueError:  # The student's code closed or detached one.
            self._open_streams()
        self._printed.clear()
        self._sinks[0].captured, self._sinks[0].room = bytearray(), room
        sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8")
        sys.stdout, sys.stderr = self._streams

    def printed(self) -> str:
        """The start of both streams, for feedback."""
        return self._printed.decode(errors="replace")

    def stdout(self) -> str:
        return self._sinks[0].captured.decode(errors="replace")


class Folder:
    """The worker's folder. Files that a case is given, or is seen to create, go when it ends."""

    def __init__(self) -> None:
        self.path = Path.cwd()
        self._replaced: dict[str, bytes | None] = {}  # What was there before the case.

    def lay_out(self, name: str, content: bytes) -> None:
        path = self.path / name
        self._replaced.setdefault(name, path.read_bytes() if path.is_file() else None)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def end_case(self) -> None:
        while self._replaced:
            name, content = self._replaced.popitem()
            with suppress(OSError):
                (self.path / name).unlink(missing_ok=True)
                if content is not None:
                    (self.path / name).write_bytes(content)

    def stamps(self) -> dict[str, int]:
        """When each file was last written."""
        found = {}
        for folder, subfolders, files in os.walk(self.path):
            subfolders[:] = [name for name in subfolders if not name.startswith((".", "__"))]
            for path in (Path(folder, name) for name in files if not name.startswith("fontlist-")):
                found[path.relative_to(self.path).as_posix()] = path.lstat().st_mtime_ns
        return found

    def stamps_before_a_call(self) -> dict[str, int]:
        """Waits until a write would get a later stamp: the clock for files ticks coarsely."""
        stamps = self.stamps()
        wait = max(stamps.values(), default=0) / 1e9 + _TICK_SECONDS - time.time()
        time.sleep(min(max(wait, 0), _TICK_SECONDS))
        return stamps

    def written_since(self, before: dict[str, int]) -> dict[str, str | bytes]:
        """The new and changed files: as text where they are UTF-8, and otherwise as bytes."""
        written: dict[str, str | bytes] = {}
        for name, _ in sorted(self.stamps().items() - before.items()):
            if name not in before:
                self._replaced.setdefault(name, None)
            try:
                written[name] = (self.path / name).read_text(encoding="utf-8-sig")
            except UnicodeDecodeError:
                written[name] = (self.path / name).read_bytes()
        return written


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
