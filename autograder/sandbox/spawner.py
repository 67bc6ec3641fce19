"""Starting workers where there is no fork: each is a new interpreter."""

import json
import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from autograder.common import system
from autograder.sandbox.launcher import Launcher, Process
from autograder.worker.plan import Nudge

# Most single runs are over this long after their worker has started, and never need another.
SPARE_DELAY_SECONDS = 0.7


class Spawner(Launcher):
    """An interpreter is slow to start, so a spare one may be kept ready."""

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
