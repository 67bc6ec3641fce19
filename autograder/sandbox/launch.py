"""Starting workers: forked from a nursery where that is possible, else spawned."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from autograder.common import system
from autograder.common.errors import GraderFault
from autograder.common.files import cache_folder
from autograder.worker.plan import Plan

if TYPE_CHECKING:
    from autograder.common.settings import Settings

START_SECONDS = 90
_BOOT = Path(__file__).resolve().parents[1] / "worker" / "boot.py"
_ENGINE_PARENT = _BOOT.parents[2]


class Process(NamedTuple):
    channel: socket.socket
    crashes: IO[bytes]
    scratch: Path
    end: Callable[[], int]  # Kills it, clears up, and returns its exit status.


class Launcher:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch

    def prepare(self, settings: "Settings", private: Sequence[Path] = ()) -> None:
        """Returns at once, while the assignment's libraries load. Workers cannot read `private`."""
        try:
            fonts = cache_folder() / "matplotlib"
        except OSError:
            fonts = self.scratch
        secrets = [str(path.resolve()) for path in private]
        memory_mb = settings.limits.memory_mb
        self._follow(Plan(str(self.scratch), secrets, memory_mb, settings.preload, str(fonts)))

    def _follow(self, plan: Plan) -> None:
        raise NotImplementedError

    def private_folder(self) -> Path:
        """A folder that no worker can read, and that goes when the launcher does."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def start(self, also_import: list[str]) -> Process:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def _interpreter(self, role: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
        orders = json.dumps([role, str(_ENGINE_PARENT), *_library_folders()])
        return subprocess.Popen(
            [sys.executable, "-S", "-X", "utf8", _BOOT, *arguments, orders],
            env=_environment(options["cwd"]),
            start_new_session=True,  # Ctrl-C is for the grader, which then ends this in order.
            **options,
        )


@contextmanager
def launching() -> Iterator[Launcher]:
    """Importing the libraries takes longer than all the rest, so do this first of all."""
    scratch = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
    try:
        scratch.chmod(0o711)
        launcher = _Forker(scratch) if system.CAN_FORK else _Spawner(scratch)
        try:
            yield launcher
        finally:
            launcher.close()
    finally:
        system.remove(scratch)


def _library_folders() -> list[str]:
    """This interpreter's import path, less the folders that hold people's own files."""
    own = {Path.cwd(), Path(sys.argv[0]).resolve().parent, _ENGINE_PARENT}
    return [
        str(folder)
        for folder in dict.fromkeys(Path(entry).resolve() for entry in sys.path)
        if folder.exists() and (folder not in own or (folder / "numpy").is_dir())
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
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(home)),
        "JOBLIB_MULTIPROCESSING": "0",  # n_jobs=-1 then runs in the one process.
        "MPLBACKEND": "Agg",
        "PYTHONHASHSEED": "0",
    }


class _Forker(Launcher):
    """Serves one worker at a time."""

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            quiet = subprocess.DEVNULL
            self.nursery = self._interpreter(
                "nursery", stdin=theirs, stdout=quiet, stderr=quiet, cwd=self.scratch
            )
        self.control.settimeout(START_SECONDS)
        self.has_forked = False

    def _follow(self, plan: Plan) -> None:
        self.control.send(plan.encoded().encode())

    def start(self, also_import: list[str]) -> Process:
        ours, theirs = socket.socketpair()
        crashes = tempfile.TemporaryFile(dir=self.scratch)  # noqa: SIM115
        self.has_forked = True
        with theirs:
            _, scratch = self._ask(also_import, theirs.fileno(), crashes.fileno())
        return Process(ours, crashes, Path(scratch), lambda: int(self._ask("end")))

    def close(self) -> None:
        self.control.close()
        with suppress(subprocess.TimeoutExpired):
            self.nursery.wait(10 if self.has_forked else 0)
        self.nursery.kill()
        self.nursery.wait()

    def _ask(self, request: object, *descriptors: int) -> Any:
        try:
            socket.send_fds(self.control, [json.dumps(request).encode()], descriptors)
            answer = json.loads(self.control.recv(2**16))
        except (OSError, ValueError) as error:
            raise GraderFault(f"The process that starts workers has stopped: {error}") from error
        if isinstance(answer, str):
            raise GraderFault(f"No worker can be started. {answer}")
        return answer


class _Spawner(Launcher):
    """Keeps a spare worker importing in the background, since each takes seconds to start."""

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self.spares: deque[Process] = deque()

    def _follow(self, plan: Plan) -> None:
        self.plan = plan
        self.spares.append(self._spawn())

    def start(self, also_import: list[str]) -> Process:
        self.spares.append(self._spawn())
        return self.spares.popleft()

    def close(self) -> None:
        for spare in self.spares:
            spare.end()
            spare.channel.close()
            spare.crashes.close()

    def _spawn(self) -> Process:
        scratch = Path(tempfile.mkdtemp(dir=self.scratch))
        crashes = tempfile.TemporaryFile(dir=self.scratch)  # noqa: SIM115
        child = self._interpreter(
            "spawned",
            str(os.getpid()),
            self.plan.encoded(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=crashes,
            cwd=scratch,
        )
        # Windows cannot wait on a pipe with a timeout, so threads relay it through a socket.
        ours, relay = socket.socketpair()
        relays = [
            threading.Thread(target=_relay_requests, args=(relay, child.stdin), daemon=True),
            threading.Thread(target=_relay_replies, args=(child.stdout, relay), daemon=True),
        ]
        for thread in relays:
            thread.start()

        def end() -> int:
            import psutil

            with suppress(psutil.Error):
                for descendant in psutil.Process(child.pid).children(recursive=True):
                    descendant.kill()
            system.end_group(child.pid)
            child.kill()
            status = child.wait()
            system.remove(scratch)
            return status

        return Process(ours, crashes, scratch, end)


def _relay_requests(relay: socket.socket, pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        while chunk := relay.recv(2**16):
            pipe.write(chunk)
            pipe.flush()


def _relay_replies(pipe: IO[bytes], relay: socket.socket) -> None:
    with suppress(OSError), relay, pipe:
        while chunk := os.read(pipe.fileno(), 2**16):
            relay.sendall(chunk)
        relay.shutdown(socket.SHUT_RDWR)
