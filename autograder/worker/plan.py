"""What a new interpreter is told before it becomes, or forks, a worker."""

import json
import os
from typing import NamedTuple

# A spawned worker gets no signals. It is asked for things by files with these endings.
REPORT_STACK, INTERRUPT = ".stack", ".interrupt"
MIN_DISK_MB = 128


class Plan(NamedTuple):
    scratch: str  # The folder in which workers get their own.
    private: list[str]  # Folders that student code must not read.
    memory_mb: int
    preload: list[str]
    fonts: str  # Where matplotlib keeps its list of them, which is slow to make.

    def encoded(self) -> str:
        return json.dumps(self)


def adopt(encoded: str | bytes) -> Plan:
    plan = Plan(*json.loads(encoded))
    os.environ["MPLCONFIGDIR"] = plan.fonts
    return plan


def disk_bytes(memory_mb: int) -> int:
    """How much student code may write: whatever it can hold, it can save."""
    return max(memory_mb, MIN_DISK_MB) * 2**20
