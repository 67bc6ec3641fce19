"""Sharing a function's time fairly among its checks, once one of its calls has run away.

Others may hang too, and would use the time up before the rest had been tried. So every later call
first gets a short limit. A check that this stops is put off, and is tried again with more time
until it has had the whole limit or the function's time is gone. A check that was stopped on the
same lines as the runaway call is probably hanging too, so it is retried last.
"""

import math
from dataclasses import dataclass

from autograder.grading.case import CaseResult
from autograder.sandbox.connection import Stopped
from autograder.worker.messages import Place

FIRST_SHARE = 1 / 64  # Of a call's whole limit.
GROWTH = 4


@dataclass
class PutOff:
    tried: CaseResult
    seconds: float  # What that try was charged.
    lines: set[Place]


class Runaways:
    def __init__(self, call_seconds: float) -> None:
        self.put_off: dict[str, PutOff] = {}  # By the check's id.
        self._shares: dict[str, float] = {}  # Of the whole limit, for each check's next try.
        self._call_seconds = call_seconds
        self._has_happened = False
        self._lines: set[Place] = set()

    def limit_for(self, check: str) -> float:
        return self._share(check) * self._call_seconds if self._has_happened else math.inf

    def puts_off(self, check: str, tried: CaseResult, seconds: float) -> bool:
        """Whether the case was stopped only by a short limit, so that its result does not count."""
        stopped = tried.error
        if not isinstance(stopped, Stopped):
            return False
        is_undecided = stopped.reason == "time" and not stopped.is_endless
        if is_undecided and self.limit_for(check) < self._call_seconds:
            self.put_off[check] = PutOff(tried, seconds, stopped.lines)
            self._shares[check] = GROWTH * self._share(check)
            return True
        # A loop that keeps adding to a list or a file may run out of room before time.
        self._has_happened |= stopped.reason in ("time", "memory", "disk")
        self._lines |= stopped.lines
        return False

    def next_check(self) -> str:
        def order(check: str) -> tuple[bool, float]:
            return bool(self.put_off[check].lines & self._lines), self._share(check)

        return min(self.put_off, key=order)

    def _share(self, check: str) -> float:
        return self._shares.get(check, FIRST_SHARE)
