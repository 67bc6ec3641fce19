"""The process that imports the heavy libraries once and forks each worker.

It never holds a key, a reference or a submission: those pass over the worker's own socket.
It outlives the grader just long enough to end the worker and clear up, however the grader ends.
"""

import gc
import json
import os
import signal
import socket
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from autograder.common import system
from autograder.worker.plan import adopt, preload

MESSAGE_BYTES = 2**16


def main() -> NoReturn:
    gc.disable()  # Importing makes a great many objects and no garbage.
    control = socket.socket(fileno=0)
    scratch = Path.cwd()
    try:
        with suppress(ConnectionError):
            _raise_workers(control)
    except Exception as error:
        _send(control, f"{type(error).__name__}: {error}")
        control.recv(MESSAGE_BYTES)
    finally:
        system.remove(scratch)
        os._exit(0)


def _send(control: socket.socket, answer: object) -> None:
    control.send(json.dumps(answer).encode())


def _raise_workers(control: socket.socket) -> None:
    # Imported here, so that a failure is reported, and while the grader reads its settings.
    from autograder.worker.confine import Confinement
    from autograder.worker.serve import serve

    plan = adopt(control.recv(MESSAGE_BYTES))
    if problem := preload(plan.preload):
        raise ImportError(problem)
    confinement = Confinement(plan)
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, MESSAGE_BYTES, 2)
        if not message:
            return
        preload(json.loads(message))
        gc.freeze()  # Or each worker's collector would touch, and so copy, every page.
        scratch, started = Path(tempfile.mkdtemp(dir=plan.scratch)), time.time()
        if not (pid := os.fork()):
            try:
                _become_worker(control, descriptors, scratch)
                serve(lambda: confinement.apply(scratch))  # noqa: B023
            finally:
                os._exit(1)
        try:
            for descriptor in descriptors:
                os.close(descriptor)
            _send(control, (pid, str(scratch)))
            control.recv(MESSAGE_BYTES)  # The order to end it, or the grader's own end.
        finally:
            system.end_group(pid)
            os.kill(pid, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            for path in (scratch, *confinement.strays(pid, started)):
                system.remove(path)
        _send(control, status)


def _become_worker(control: socket.socket, descriptors: list[int], scratch: Path) -> None:
    channel, crashes = descriptors
    control.detach()
    for target, source in enumerate((channel, channel, crashes)):
        os.dup2(source, target)
    os.close(channel)
    os.close(crashes)
    os.setsid()
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    os.environ["MPLCONFIGDIR"] = str(scratch)
    gc.enable()
