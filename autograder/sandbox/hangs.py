"""Making sure that an endless loop is waited for only once.

The first call that hangs gets the whole of its limit, and the lines that it was running are noted.
A later call of that function is stopped early if it is both far slower than any that finished and
found on one of those lines. A call that is slow anywhere else keeps its whole limit.
"""

from collections.abc import Collection

from autograder.sandbox.connection import Connection, Stopped
from autograder.sandbox.watchdog import Budget, Reason
from autograder.worker.messages import Place

SLOWNESS = 3  # How many times longer than the slowest finished call is suspect.
# The least that a later call gets, as a share of a call's limit: the first, second, and any other.
LEAST_SHARES = (0.03, 0.006, 0.002)
SAMPLES = 6
SAMPLE_SECONDS = 0.02


class Hangs:
    """What is known about one function."""

    def __init__(self, files: Collection[str]) -> None:
        self._files = files
        self._reason: Reason | None = None  # What the last runaway call ran out of.
        self._lines: set[Place] = set()
        self._slowest = 0.0
        self._repeats = 0
        self._reading: Budget | None = None  # Each reading has a budget of its own.

    def note_finished(self, seconds: float) -> None:
        self._slowest = max(self._slowest, seconds)

    def note_stopped(self, stopped: Stopped, call: Budget) -> None:
        """A loop that keeps adding to a list or a file may run out of room before time."""
        took_a_while = call.spent > LEAST_SHARES[0] * call.seconds
        if stopped.reason in ("memory", "disk") and stopped.stack and took_a_while:
            self._note(stopped)

    def wait(self, worker: Connection, call: Budget) -> Stopped | None:
        """Wait for the start of a call's reply, or else say why and where it is to be stopped."""
        if self._reason and (stack := self._repeated_hang(worker, call)) is not None:
            self._repeats += 1
            return Stopped(self._reason, stack)
        if worker.replies_within(call):
            return None
        stopped = Stopped("time", worker.stack())
        if call.spent >= call.seconds:  # Or a wider limit cut it short, which proves nothing.
            self._note(stopped)
            for _ in range(SAMPLES if stopped.stack else 0):  # A loop has several lines.
                self._lines.update(self._innermost(worker.stack()))
        return stopped

    def _note(self, stopped: Stopped) -> None:
        self._reason = stopped.reason
        self._lines.update(self._innermost(stopped.stack))

    def _repeated_hang(self, worker: Connection, call: Budget) -> list[Place] | None:
        if call.within is not self._reading:
            self._reading, self._repeats = call.within, 0
        share = LEAST_SHARES[min(self._repeats, len(LEAST_SHARES) - 1)]
        seconds = max(share * call.seconds, SLOWNESS * self._slowest)
        while not worker.replies_within(Budget(seconds, call)) and not call.is_spent():
            if not self._lines:  # The first hang did not say where it was, so neither will this.
                return []
            stack = worker.stack()
            if self._lines.intersection(self._innermost(stack)):
                return stack
            seconds = max(SAMPLE_SECONDS, call.spent / 4)
        return None

    def _innermost(self, stack: list[Place]) -> list[Place]:
        return [place for place in stack if place.file in self._files][-1:]
