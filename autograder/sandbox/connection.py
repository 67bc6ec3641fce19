"""The grader's end of one worker. Whatever the worker sends or fails to send, this returns."""

import re
import signal
import time
from collections.abc import Callable
from typing import NoReturn

import msgspec

from autograder.common import system
from autograder.common.errors import GraderFault
from autograder.sandbox.launch import START_SECONDS, Process
from autograder.sandbox.watchdog import Budget, Reason, Watchdog
from autograder.worker import protocol
from autograder.worker.messages import MAX_REPLY_BYTES, Message, Place, Ready
from autograder.worker.protocol import Reply

_REPLIES: msgspec.msgpack.Decoder[Reply] = msgspec.msgpack.Decoder(Reply)
# Only a returned value is ever long, and it is opaque bytes that cost no more to decode.
_MAX_STRUCTURED_BYTES = 2**20
_RETURNED = msgspec.msgpack.encode(protocol.Returned(0, "", b"", []))[:10]


class Stopped(Exception):
    """The worker is gone: it died, or it was ended for passing a limit."""

    def __init__(self, reason: Reason, stack: list[Place], detail: str = "") -> None:
        self.reason, self.stack, self.detail = reason, stack, detail
        self.may_be_anothers_doing = False  # An earlier function used the same worker.


class Connection:
    def __init__(self, process: Process, memory_mb: int) -> None:
        self.process = process
        self.is_open = True
        try:
            process.channel.settimeout(START_SECONDS)
            with process.channel.makefile("rb") as reader:
                message = reader.read(int.from_bytes(reader.read(4), "big"))
            ready = msgspec.msgpack.decode(message, type=Ready)
            if ready.fault:
                raise OSError(ready.fault)
        except (OSError, msgspec.DecodeError) as error:
            cause = self._crash_report()[-500:].strip() or error
            self.close()
            raise GraderFault(f"No worker can be started. {cause}") from error
        self.layers = ready.layers
        self.watchdog = Watchdog(ready.pid, process.scratch, memory_mb, ready.layers)

    def send(self, request: Message, *budgets: Budget) -> None:
        self._transfer(self.process.channel.send, protocol.framed(request), budgets)

    def receive(self, *budgets: Budget) -> Reply:
        header = bytearray(4)
        self._transfer(self.process.channel.recv_into, header, budgets)
        size = int.from_bytes(header, "big")
        if size > MAX_REPLY_BYTES:
            self.stop("garbled")
        body = bytearray(size)
        self._transfer(self.process.channel.recv_into, body, budgets)
        if size > _MAX_STRUCTURED_BYTES and not body.startswith(_RETURNED):
            self.stop("garbled")
        try:
            return _REPLIES.decode(body)
        except (msgspec.DecodeError, ValueError, RecursionError):
            self.stop("garbled")

    def stop(self, reason: Reason) -> NoReturn:
        if reason in ("time", "threads", "disk") and system.request_stack(
            self.watchdog.process.pid
        ):
            patience = time.monotonic() + 0.5
            while "Current thread" not in self._crash_report() and time.monotonic() < patience:
                time.sleep(0.01)
            time.sleep(0.01)  # For the rest of the report.
        current = self._crash_report().rpartition("Current thread")[2]
        stack = [
            Place(file.encode().decode("unicode_escape", "replace"), int(line))
            for file, line in re.findall(r'File "(.{1,500})", line (\d{1,9})', current)
        ]
        status = self.close()
        if reason == "exit" and -status in list(signal.Signals) and status != -9:
            raise Stopped("crash", stack[::-1], signal.Signals(-status).name)
        raise Stopped(reason, stack[::-1])

    def close(self) -> int:
        if not self.is_open:
            return 0
        self.is_open = False
        with self.process.channel, self.process.crashes:
            return self.process.end()

    def _crash_report(self) -> str:
        self.process.crashes.seek(0)
        report = self.process.crashes.read(2**16)
        self.process.crashes.seek(0, 2)  # The worker shares this position.
        return report.decode("ascii", "ignore")

    def _transfer(
        self, move: Callable[[memoryview], int], data: bytearray, budgets: tuple[Budget, ...]
    ) -> None:
        remaining, is_silent = memoryview(data), False
        while remaining:
            if (wait := self.watchdog.until_next_poll()) <= 0:
                if reason := self.watchdog.poll(budgets, is_silent):
                    self.stop(reason)
                wait = self.watchdog.until_next_poll()
            self.process.channel.settimeout(max(wait, 0.001))
            try:
                moved = move(remaining)
            except TimeoutError:
                is_silent = True
                continue
            except OSError:
                moved = 0
            if not moved:
                self.stop("exit")
            remaining, is_silent = remaining[moved:], False
