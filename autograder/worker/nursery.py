"""The process that imports the heavy libraries once and forks each worker.

It never holds a key, a reference or a submission: those pass over the worker's own socket.
It outlives the grader just long enough to end the workers and clear up, however the grader ends.
"""

import gc
import json
import os
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from autograder.common import system
from autograder.worker import preload
from autograder.worker.plan import adopt
from autograder.worker.warm_up import warm_up

MESSAGE_BYTES = 2**16


def main() -> NoReturn:
    gc.disable()  # Importing makes a great many objects and no garbage.
    # In a worker, an outsider's signal must not pass for an exception in the student's code.
    for name in set(system.KILLING_SIGNALS) - {"SIGKILL"}:
        signal.signal(getattr(signal, name), signal.SIG_DFL)
    control = socket.socket(fileno=0)
    scratch = Path.cwd()
    try:
        with suppress(ConnectionError):
            Nursery(control).serve()
    except Exception as error:
        while control.recv(MESSAGE_BYTES):
            control.send(json.dumps({"fault": f"{type(error).__name__}: {error}"}).encode())
    finally:
        system.remove(scratch)
        os._exit(0)


class Nursery:
    def __init__(self, control: socket.socket) -> None:
        # Imported here, so that a failure is reported, and while the grader reads its settings.
        from autograder.worker.confine import Confinement
        from autograder.worker.engine_modules import KeptModules
        from autograder.worker.pools import use_threads_for_pools
        from autograder.worker.serve import serve

        self.control, self.serve_worker = control, serve
        self.plan = adopt(control.recv(MESSAGE_BYTES))
        preload.require(self.plan.preload)
        self.confinement = Confinement(self.plan)
        use_threads_for_pools()
        sys.meta_path.insert(0, KeptModules())
        self.scratches: dict[int, Path] = {}  # Of each living worker.
        self.workers_started = 0

    def serve(self) -> None:
        """Answers {"start": modules}, with a worker's descriptors, and {"end": pid}."""
        try:
            while True:
                message, descriptors, _, _ = socket.recv_fds(self.control, MESSAGE_BYTES, 2)
                if not message:
                    return
                request = json.loads(message)
                try:
                    if "end" in request:
                        answer: object = {"status": self._end(request["end"], request["patience"])}
                    else:
                        answer = self._start(request["start"], descriptors)
                except OSError as error:  # No room for another folder or process.
                    answer = {"trouble": str(error)}
                for descriptor in descriptors:
                    os.close(descriptor)
                self.control.send(json.dumps(answer).encode())
        finally:
            for pid in list(self.scratches):
                self._end(pid)

    def _start(self, modules: list[str], descriptors: list[int]) -> object:
        preload.attempt(modules)
        self.workers_started += 1
        if self.workers_started == 2:  # Most single runs need only one.
            warm_up()
        self.confinement.before_next_worker()
        gc.freeze()  # Or each worker's collector would touch, and so copy, every page.
        scratch = Path(tempfile.mkdtemp(dir=self.plan.scratch))
        if not (pid := os.fork()):
            try:
                self._become_worker(descriptors, scratch)
                self.serve_worker(lambda: self.confinement.apply(scratch))
            finally:
                os._exit(1)
        self.scratches[pid] = scratch
        self.confinement.after_fork(pid)
        return {"pid": pid, "scratch": str(scratch)}

    def _end(self, pid: int, patience: float = 0) -> int:
        """Returns the exit status of a worker that ends by itself in time, or else 0."""
        has_ended = system.ends_within(pid, patience)
        scratch = self.scratches.pop(pid)
        system.end_group(pid)
        os.kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        system.remove(scratch)
        self.confinement.after_worker(pid)
        return status if has_ended else 0

    def _become_worker(self, descriptors: list[int], scratch: Path) -> None:
        channel, crashes = descriptors
        self.control.detach()
        for target, source in enumerate((channel, channel, crashes)):
            os.dup2(source, target)
        os.close(channel)
        os.close(crashes)
        os.setsid()
        os.chdir(scratch)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
        os.environ["MPLCONFIGDIR"] = str(scratch)
        gc.enable()
