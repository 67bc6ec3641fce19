"""What a new interpreter is told before it becomes, or forks, a worker."""

import json
import os
from typing import Literal, NamedTuple

# What the grader can ask of a worker that is busy: to write out its stack, to look for an endless
# loop, or to raise KeyboardInterrupt. A forked worker gets a signal, and a spawned one a flag file.
Nudge = Literal["stack", "look", "interrupt"]
LOOK_SECONDS = 0.03  # The most that one look takes from the student's code.
MIN_DISK_MB = 128


class Plan(NamedTuple):
    scratch: str  # The folder in which workers get their own.
    private: list[str]  # Folders that student code must not read.
    memory_mb: int
    preload: list[str]
    fonts: str  # Where matplotlib keeps its list of them, which is slow to make.
    must_confine: bool  # Whether to stop where code cannot be confined, as without --trust.

    def encoded(self) -> str:
        return json.dumps(self)


def adopt(encoded: str | bytes) -> Plan:
    plan = Plan(*json.loads(encoded))
    os.environ["MPLCONFIGDIR"] = plan.fonts
    return plan


def disk_bytes(memory_mb: int) -> int:
    """How much student code may write: whatever it can hold, it can save."""
    return max(memory_mb, MIN_DISK_MB) * 2**20
