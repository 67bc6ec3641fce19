"""Starting workers on Linux: the nursery forks each, with the libraries already imported."""

import json
import os
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.common import system
from autograder.common.errors import GraderFault, MachineFault, WorkerLost
from autograder.sandbox.launcher import START_SECONDS, Launcher, Process
from autograder.worker.plan import Nudge


class Forker(Launcher):
    """A nursery that dies is replaced."""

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
