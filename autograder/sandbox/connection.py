"""The grader's end of one worker. Nothing that the worker does can make the grader hang.

A worker that passes a limit or ends itself raises Stopped, which is the student's loss. One that
something else ends raises WorkerLost, which is not.
"""

import re
import select
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn, TypeVar

import msgspec
import psutil

from autograder.common import system
from autograder.common.errors import MachineFault, WorkerLost
from autograder.sandbox.launcher import Process
from autograder.sandbox.watchdog import Budget, Reason, Watchdog
from autograder.worker import protocol
from autograder.worker.messages import MAX_REPLY_BYTES, Message, Place
from autograder.worker.plan import LOOK_SECONDS
from autograder.worker.protocol import Reply

T = TypeVar("T")

MAX_TRIES = 3
REACTION_SECONDS = 0.5  # How long a worker gets to report its stack, or to heed an interruption.
DYING_SECONDS = 1
SAMPLES = 5
# Unpacking what the grader sends is free, for as long as it would take at this slow rate.
UNPACKED_BYTES_PER_SECOND = 20 * 2**20
# A worker reports on loading in many replies. Each is charged to the student at these rates, or
# code could keep the grader busy for ever with forged ones.
SECONDS_PER_REPLY, REPLY_BYTES_PER_SECOND = 5e-5, 20 * 2**20

_REPLIES: msgspec.msgpack.Decoder[Reply] = msgspec.msgpack.Decoder(Reply)
# The limit on any reply but a call's result. A long one could unpack into far more memory, whereas
# a result is a single run of bytes.
_MAX_STRUCTURED_BYTES = 2**20
_KILLED = (
    "Something outside the grader kept ending the process that ran the submission. "
    "The computer may be short of memory."
)
_MAX_REPORT_BYTES = 2**16


class Stopped(Exception):
    """The student's code ended its worker, or was stopped for passing a limit."""

    def __init__(
        self, reason: Reason, stack: list[Place], detail: str = "", is_endless: bool = False
    ) -> None:
        self.reason, self.stack, self.detail = reason, stack, detail
        self.is_endless = is_endless  # It was in a loop that has been shown never to end.
        self.samples = [stack]  # More of where it was, since a loop has several lines.
        self.lines: set[Place] = set()  # The student's innermost line in each of those.
        # The same worker ran an earlier function, or may have run ahead to a later case.
        self.may_be_anothers_doing = False


def retrying(attempt: Callable[[], T]) -> T:
    """Do something that starts its own worker, and do it again if that worker is lost."""
    for _ in range(MAX_TRIES - 1):
        with suppress(WorkerLost):
            return attempt()
    return attempt()


class Connection:
    def __init__(
        self, process: Process, memory_mb: int, is_excused: Callable[[], bool] = lambda: True
    ) -> None:
        """`is_excused` tells whether a killed worker is to be blamed on something outside.

        It is asked only where there is no seccomp, since code can then kill its own worker.
        """
        self.process, self._is_excused = process, is_excused
        self.is_open = True
        # Whether the running call may be interrupted, so as to keep the worker. That is not so if
        # the worker would then go on to another, as it does from a call within a call.
        self.may_interrupt = False
        self._reported = 0  # How much of the worker's file of stacks has been read.
        self._max_reply_bytes = MAX_REPLY_BYTES
        ready = process.await_ready()
        try:
            self.watchdog = Watchdog(ready.pid, process.scratch, memory_mb, ready.layers)
        except psutil.Error as error:
            self.close()
            raise WorkerLost(_KILLED) from error
        self.layers = ready.layers
        process.channel.setblocking(False)

    def send(self, request: Message, budget: Budget) -> None:
        first = request.calls[0] if isinstance(request, protocol.Calls) else request
        self._max_reply_bytes = (
            first.max_reply_bytes if isinstance(first, protocol.Question) else MAX_REPLY_BYTES
        )
        if isinstance(request, protocol.Call):
            self.watchdog.make_room_for(request.files)
        frame = protocol.framed(request)
        self.watchdog.excuse(len(frame) / UNPACKED_BYTES_PER_SECOND)
        self._transfer(frame, budget, is_sending=True)

    def await_reply(self, budget: Budget, first_look: float) -> None:
        """Wait for the start of a call's reply. Now and then, have it look for an endless loop."""
        look_after = first_look
        while not self._wait(Budget(look_after, budget), is_sending=False):
            if budget.is_spent():
                # A worker that never says where it is must not slow down each short try.
                stack = self.stack(min(max(budget.seconds, 0.1), REACTION_SECONDS))
                self.stop("time", stack, [self.stack() for _ in range(SAMPLES if stack else 0)])
            self.process.nudge("look")
            self.watchdog.excuse(LOOK_SECONDS)
            look_after = max(4 * look_after, 4 * LOOK_SECONDS)

    def receive(self, budget: Budget) -> Reply:
        header = bytearray(4)
        self._transfer(header, budget)
        size = int.from_bytes(header, "big")
        if size > self._max_reply_bytes:
            self.stop("garbled")
        body = bytearray(size)
        self._transfer(body, budget)
        if size > _MAX_STRUCTURED_BYTES and not body.startswith(protocol.LONG_REPLIES):
            self.stop("garbled")
        try:
            reply = _REPLIES.decode(body)
        except (msgspec.DecodeError, ValueError, RecursionError):
            self.stop("garbled")
        if not isinstance(reply, protocol.Answer):
            budget.charge(SECONDS_PER_REPLY + size / REPLY_BYTES_PER_SECOND)
        error = getattr(reply, "error", None)
        if error and error.exhausts == "time":  # The call is over, so the worker can go on.
            raise Stopped("time", list(error.frames), is_endless=True)
        if error and error.exhausts:
            self.stop(error.exhausts, list(error.frames))
        return reply

    def stack(self, seconds: float = REACTION_SECONDS) -> list[Place]:
        """Where the worker is now, outermost call first. Empty if it does not say."""
        self._report()
        self.process.nudge("stack")
        report, patience = "", time.monotonic() + seconds
        # A stack ends with the worker's first file, or with dots if it is too deep to show.
        while not re.search(r"boot\.py|\n  \.\.\.", report) and time.monotonic() < patience:
            time.sleep(0.001)
            report += self._report()
        return _stack_in(report)

    def stop(
        self, reason: Reason, stack: list[Place] | None = None, samples: Sequence[list[Place]] = ()
    ) -> NoReturn:
        """End the running call, and as a rule the worker with it."""
        if stack is None:
            stack = self.stack() if reason != "garbled" else []
        may_interrupt, self.may_interrupt = self.may_interrupt, False
        if not (may_interrupt and reason in ("time", "memory") and self._interrupt()):
            self.close()
        if reason == "disk":  # Measured now that the worker's own files are gone.
            self.require_room(self.watchdog.max_disk)
        stopped = Stopped(reason, stack)
        stopped.samples += samples
        raise stopped

    def require_room(self, size: int) -> None:
        folder = self.process.scratch.parent
        if shutil.disk_usage(folder).free < size:
            raise MachineFault(f"The temporary folder {folder.parent} is full, or nearly so.")

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self.process.close()

    def _interrupt(self) -> bool:
        """Where a new worker is slow to start, try to keep this one. Tells if it can go on."""
        if not self.process.is_slow_to_replace:
            return False
        self.process.nudge("interrupt")
        if not self._is_ready(False, REACTION_SECONDS):
            return False
        with suppress(Stopped, WorkerLost):
            reply = self.receive(Budget(REACTION_SECONDS))
            if isinstance(reply, protocol.Raised) and reply.error.kind == "KeyboardInterrupt":
                return self.watchdog.holds_little_memory()
        return False

    def _died(self) -> NoReturn:
        """The channel has closed. The worker is dying, or its code closed that and lives on."""
        report, self.is_open = self._report(), False
        status = self.process.close(DYING_SECONDS)
        if crash := system.crash_named(status, report):
            raise Stopped("crash", _stack_in(report), crash)
        if system.may_have_been_killed(status) and ("seccomp" in self.layers or self._is_excused()):
            raise WorkerLost(_KILLED)
        raise Stopped("exit", [])

    def _report(self) -> str:
        """What has been added to the worker's file of stacks and crashes since the last look."""
        with suppress(OSError), self.process.crashes.open("rb") as file:
            file.seek(self._reported)
            added = file.read(_MAX_REPORT_BYTES)
            self._reported += len(added)
            return added.decode("ascii", "ignore")
        return ""

    def _transfer(self, data: bytearray, budget: Budget, is_sending: bool = False) -> None:
        move = self.process.channel.send if is_sending else self.process.channel.recv_into
        remaining, is_blocked = memoryview(data), False
        while remaining:
            must_watch = is_blocked or self.watchdog.is_poll_due()
            if must_watch and not self._wait(budget, is_sending):
                self.stop("time")
            try:
                moved = move(remaining)
            except BlockingIOError:
                is_blocked = True
                continue
            except OSError:
                moved = 0
            if not moved:
                self._died()
            remaining = remaining[moved:]

    def _wait(self, budget: Budget, is_sending: bool) -> bool:
        """Watch the worker until the channel is ready (True) or the budget is spent (False)."""
        while True:
            if (wait := self.watchdog.until_next_poll(budget)) > 0:
                if self._is_ready(is_sending, wait):
                    return True
                continue
            try:
                reason = self.watchdog.poll(budget, lambda: not self._is_ready(is_sending, 0))
            except WorkerLost:
                self.close()
                raise
            if reason:
                self.stop(reason)
            if budget.is_spent():
                return False

    def _is_ready(self, is_sending: bool, seconds: float) -> bool:
        channel = [self.process.channel]
        readers, writers = ([], channel) if is_sending else (channel, [])
        return any(select.select(readers, writers, [], seconds))


def _stack_in(report: str) -> list[Place]:
    """The last stack that faulthandler wrote for a running thread, outermost call first."""
    current = re.split(r"Current thread|Stack \(", report)[-1].partition("\n\n")[0]
    return [
        Place(file.encode().decode("unicode_escape", "replace"), int(line))
        for file, line in reversed(re.findall(r'File "(.{1,500})", line (\d{1,9})', current))
    ]
