"""Starting workers: forked from a nursery where that is possible, else spawned."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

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
# Most single runs are over this long after their worker has started, and never need another.
SPARE_DELAY_SECONDS = 0.7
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
        with _blaming_the_machine():
            self._begin()

    def approve(self, layers: list[str]) -> None:
        """To be called with each worker's layers of confinement, before it gets any code."""
        if self.plan.must_confine:
            require_confinement(layers, self._private)

    def private_folder(self) -> Path:
        """A folder that no worker can read, and that goes when the launcher does."""
        with _blaming_the_machine():
            return Path(tempfile.mkdtemp(dir=self.scratch))

    def start(self, also_import: list[str]) -> Process:
        """A worker that has these modules imported, where they are installed."""
        with _blaming_the_machine():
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
def launching() -> Iterator[Launcher]:
    """Importing the libraries takes longer than all the rest, so do this first of all."""
    with _blaming_the_machine():
        scratch = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
    try:
        scratch.chmod(0o711)
        with _blaming_the_machine():
            launcher = _Forker(scratch) if system.CAN_FORK else _Spawner(scratch)
        try:
            yield launcher
        finally:
            launcher.close()
    finally:
        system.remove(scratch)


@contextmanager
def _blaming_the_machine() -> Iterator[None]:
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


class _Forker(Launcher):
    """Has the nursery fork each worker, and replaces the nursery if it dies."""

    starts_quickly = True

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self._start_nursery()

    def layers(self) -> list[str]:
        trial = self.start([])
        layers = trial.await_ready().layers
        trial.close()
        return layers

    def close(self) -> None:
        self.control.close()
        with suppress(subprocess.TimeoutExpired):
            self.nursery.wait(10 if self._has_forked else 0)
        self.nursery.kill()
        self.nursery.wait()

    def _start_nursery(self) -> None:
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            quiet = subprocess.DEVNULL
            self.nursery = self._interpreter(
                "nursery", stdin=theirs, stdout=quiet, stderr=quiet, cwd=self.scratch
            )
        self.control.settimeout(START_SECONDS)
        self._has_forked = False

    def _begin(self) -> None:
        with suppress(ConnectionError):  # Its death shows when it is next asked for something.
            self.control.send(self.plan.encoded().encode())

    def _start(self, also_import: list[str]) -> Process:
        ours, theirs = socket.socketpair()
        descriptor, crashes = self._crash_file()
        with theirs, open(descriptor):
            answer = self._ask_any_nursery({"start": also_import}, theirs.fileno(), descriptor)
        pid, scratch, nursery = answer["pid"], Path(answer["scratch"]), self.nursery
        self._has_forked = True

        def end(patience: float) -> int:
            crashes.unlink(missing_ok=True)
            with suppress(WorkerLost):
                if nursery is self.nursery:
                    return int(self._ask({"end": pid, "patience": patience})["status"])
            system.remove(scratch)
            return -signal.SIGKILL  # As each worker is when its nursery dies.

        def nudge(kind: Nudge) -> None:
            # Only while the nursery lives is it sure that the id has gone to no other process.
            number = system.LOOK_SIGNAL if kind == "look" else system.STACK_SIGNAL
            if number and nursery.poll() is None:
                with suppress(OSError):
                    os.kill(pid, number)

        return Process(ours, crashes, scratch, end, nudge)

    def _ask_any_nursery(self, request: object, *descriptors: int) -> Any:
        try:
            return self._ask(request, *descriptors)
        except WorkerLost:
            self.control.close()
            self.nursery.wait()
            self._start_nursery()
            self._begin()
            return self._ask(request, *descriptors)

    def _ask(self, request: object, *descriptors: int) -> Any:
        try:
            socket.send_fds(self.control, [json.dumps(request).encode()], descriptors)
            answer = json.loads(self.control.recv(2**16))
        except KeyboardInterrupt:  # Its answer is still to come, and would pass for the next.
            self.nursery.kill()
            raise
        except (OSError, ValueError) as error:
            self.nursery.kill()
            raise WorkerLost("The process that starts workers keeps being ended.") from error
        if "fault" in answer:
            raise GraderFault(f"No worker can be started. {answer['fault']}")
        if "trouble" in answer:
            raise MachineFault(f"No worker can be started. {answer['trouble']}")
        return answer


class _Spawner(Launcher):
    """Starts an interpreter for each worker. That is slow, so it may keep a spare one ready."""

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self._spare: Process | None = None
        self._also_import: list[str] = []
        self._has_started = self._is_closed = False
        self._lock = threading.RLock()

    def layers(self) -> list[str]:
        return ["limits"]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._spare:
                self._spare.close()

    def _begin(self) -> None:
        self.approve(self.layers())
        self._keep_a_spare()

    def _start(self, also_import: list[str]) -> Process:
        with self._lock:
            self._also_import = also_import
            process, self._spare = self._spare or self._spawn(), None
            if self._has_started:  # Whatever needed a second worker will likely need a third.
                self._keep_a_spare()
            self._has_started = True
        with suppress(ConnectionError):  # Its death shows when it is awaited.
            process.channel.sendall(json.dumps(also_import).encode() + b"\n")
        return process

    def _keep_a_spare(self) -> None:
        with self._lock, suppress(OSError):  # Which is met again when a worker is needed.
            if not self._spare and not self._is_closed:
                self._spare = self._spawn()

    def _keep_a_spare_soon(self) -> None:
        timer = threading.Timer(SPARE_DELAY_SECONDS, self._keep_a_spare)
        timer.daemon = True
        timer.start()

    def _spawn(self) -> Process:
        scratch = Path(tempfile.mkdtemp(dir=self.scratch))
        descriptor, crashes = self._crash_file()
        orders = (
            str(os.getpid()),
            str(crashes),
            self.plan.encoded(),
            json.dumps(self._also_import),
        )
        with open(descriptor):
            pipe = subprocess.PIPE
            child = self._interpreter(
                "spawned", *orders, stdin=pipe, stdout=pipe, stderr=descriptor, cwd=scratch
            )
        # Windows cannot wait on a pipe with a timeout, so threads relay it through a socket.
        ours, relay = socket.socketpair()
        for target, arguments in (
            (_relay_requests, (relay, child.stdin)),
            (_relay_replies, (child.stdout, relay, self._keep_a_spare_soon)),
        ):
            threading.Thread(target=target, args=arguments, daemon=True).start()

        def end(patience: float) -> int:
            status = _end_family(child, patience)
            for path in (scratch, *self.scratch.glob(f"{crashes.name}*")):
                system.remove(path)
            return status

        def nudge(kind: Nudge) -> None:
            crashes.with_suffix(f".{kind}").touch()

        return Process(ours, crashes, scratch, end, nudge, is_slow_to_replace=True)


def _end_family(child: "subprocess.Popen[bytes]", patience: float) -> int:
    import psutil

    has_ended = system.ends_within(child.pid, patience)
    with suppress(psutil.Error):
        for descendant in psutil.Process(child.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                descendant.kill()
    system.end_group(child.pid)
    child.kill()
    status = child.wait()
    return status if has_ended else 0


def _relay_requests(relay: socket.socket, pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        while chunk := relay.recv(2**16):
            pipe.write(chunk)
            pipe.flush()


def _relay_replies(pipe: IO[bytes], relay: socket.socket, on_ready: Callable[[], None]) -> None:
    with suppress(OSError), relay, pipe:
        chunk = os.read(pipe.fileno(), 2**16)
        on_ready()
        while chunk:
            relay.sendall(chunk)
            chunk = os.read(pipe.fileno(), 2**16)
        relay.shutdown(socket.SHUT_RDWR)
