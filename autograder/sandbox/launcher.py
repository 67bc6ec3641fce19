"""What the two ways of starting workers share. They are in forker.py and spawner.py."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from autograder.common import system
from autograder.common.errors import GraderFault, MachineFault, WorkerLost
from autograder.common.files import cache_folder
from autograder.sandbox.trust import require_confinement
from autograder.worker.messages import Ready
from autograder.worker.plan import Nudge, Plan

if TYPE_CHECKING:
    from autograder.common.settings import Settings

START_SECONDS = 300  # A cold Python behind a virus scanner can take minutes over its imports.
_BOOT = Path(__file__).resolve().parents[1] / "worker" / "boot.py"
_ENGINE_PARENT = _BOOT.parents[2]


class Process(NamedTuple):
    channel: socket.socket
    crashes: Path  # Where it writes its stack, when it crashes or is asked to.
    scratch: Path
    end: Callable[[float], int]
    nudge: Callable[[Nudge], None]
    is_slow_to_replace: bool = False

    def await_ready(self) -> Ready:
        """Its first message, which comes once it is confined. If none does, it is ended."""
        try:
            self.channel.settimeout(START_SECONDS)
            with self.channel.makefile("rb") as reader:
                message = reader.read(int.from_bytes(reader.read(4), "big"))
            ready = msgspec.msgpack.decode(message, type=Ready)
        except (OSError, msgspec.DecodeError) as error:
            last_words = self.crashes.read_text("utf-8", "replace")[-500:].strip()
            self.close()
            cause = last_words or "It was ended from outside, or took too long."
            raise WorkerLost(f"No worker can be started. {cause}") from error
        if ready.fault:
            self.close()
            raise GraderFault(f"No worker can be started. {ready.fault}")
        return ready

    def close(self, patience: float = 0) -> int:
        """Kill it and clear up. Returns its exit status if it ends by itself in time, or else 0."""
        with self.channel:
            return self.end(patience)


class Launcher:
    starts_quickly = False  # Whether a worker is forked.

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._libraries = _library_folders()  # Now, before pytest adds the checks' own folder.

    def prepare(
        self, settings: "Settings", private: Sequence[Path] = (), must_confine: bool = False
    ) -> None:
        """Returns at once, while the assignment's libraries load. Workers cannot read `private`.

        With `must_confine`, a worker that cannot be held to that raises UsageError.
        """
        self._private = list(private)
        fonts = self.scratch
        with suppress(OSError):
            self._private.append(cache_folder())  # It holds answer keys.
            fonts = cache_folder() / "matplotlib"
        secrets = [str(path.resolve()) for path in self._private]
        memory_mb = settings.limits.memory_mb
        self.plan = Plan(
            str(self.scratch), secrets, memory_mb, settings.preload, str(fonts), must_confine
        )
        with blaming_the_machine():
            self._begin()

    def approve(self, layers: list[str]) -> None:
        """To be called with each worker's layers of confinement, before it gets any code."""
        if self.plan.must_confine:
            require_confinement(layers, self._private)

    def private_folder(self) -> Path:
        """A folder that no worker can read, and that goes when the launcher does."""
        with blaming_the_machine():
            return Path(tempfile.mkdtemp(dir=self.scratch))

    def start(self, also_import: list[str]) -> Process:
        """A worker that has these modules imported, where they are installed."""
        with blaming_the_machine():
            return self._start(also_import)

    def layers(self) -> list[str]:
        """The layers of confinement that workers get here."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def _begin(self) -> None:
        raise NotImplementedError

    def _start(self, also_import: list[str]) -> Process:
        raise NotImplementedError

    def _crash_file(self) -> tuple[int, Path]:
        descriptor, name = tempfile.mkstemp(dir=self.scratch)
        return descriptor, Path(name)

    def _interpreter(self, role: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
        orders = json.dumps([role, str(_ENGINE_PARENT), *self._libraries])
        return subprocess.Popen(
            [sys.executable, "-S", "-X", "utf8", _BOOT, *arguments, orders],
            env=_environment(options["cwd"]),
            start_new_session=True,  # Ctrl-C is for the grader, which then ends this in order.
            **options,
        )


@contextmanager
def blaming_the_machine() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MachineFault(f"No worker can be started. {error}") from error


def _library_folders() -> list[str]:
    """This interpreter's import path, less the folders that hold people's own files."""
    own = {Path.cwd(), Path(sys.argv[0]).resolve().parent, _ENGINE_PARENT}
    return [
        str(folder)
        for folder in dict.fromkeys(Path(entry).resolve() for entry in sys.path)
        if folder.exists() and (folder not in own or (folder / "msgspec").is_dir())
    ]


def _environment(home: Path) -> dict[str, str]:
    inherited = {
        name: os.environ[name] for name in system.INHERITED_VARIABLES if name in os.environ
    }
    return {
        "PATH": os.defpath,
        **inherited,
        **system.ONE_THREAD,
        "MALLOC_ARENA_MAX": "1",  # Or each thread reserves much of the memory limit.
        # Arrays then reuse memory that is mapped already, which saves many page faults.
        **dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TOP_PAD_"), str(8 * 2**20)),
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Huge pages save more of them.
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(home)),
        "JOBLIB_MULTIPROCESSING": "0",  # n_jobs=-1 then runs in the one process.
        "MPLBACKEND": "Agg",
        "PYTHONHASHSEED": "0",
    }
