"""Measuring a worker from outside, where student code cannot interfere."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

from autograder.common import system

POLL_SECONDS = 0.05
MAX_THREADS = 64
MAX_PROCESSES = 16
MAX_DISK_BYTES = 128 * 2**20
MAX_DISK_ENTRIES = 2_000

Reason = Literal["time", "memory", "threads", "disk", "crash", "exit", "garbled"]


@dataclass
class Budget:
    """Time spent computing or asleep counts. Time spent waiting for a busy processor does not."""

    seconds: float
    deadline: float  # On the monotonic clock: the backstop.
    spent: float = 0

    def is_spent(self) -> bool:
        return self.spent >= self.seconds or time.monotonic() >= self.deadline


class Watchdog:
    def __init__(self, pid: int, scratch: Path, memory_mb: int, layers: list[str]) -> None:
        self.process = psutil.Process(pid)
        self.scratch = scratch
        self.may_have_children = "seccomp" not in layers
        # Without Landlock an unprivileged user can write to /tmp too, so count all writes.
        self.writes_elsewhere = "user" in layers and "landlock" not in layers
        with self.process.oneshot():
            self.threads = self.process.num_threads()
            self.max_memory = self.process.memory_info().rss + (memory_mb + 100) * 2**20
            self.cpu = sum(self.process.cpu_times()[:2])
        self.polled = time.monotonic()

    def until_next_poll(self) -> float:
        return self.polled + POLL_SECONDS - time.monotonic()

    def poll(self, budgets: tuple[Budget, ...], is_silent: bool) -> Reason | None:
        """Charge the time since the last poll, and name the limit that is passed, if any."""
        now = time.monotonic()
        elapsed, self.polled = min(now - self.polled, 4 * POLL_SECONDS), now
        with suppress(psutil.Error), self.process.oneshot():
            cpu = sum(self.process.cpu_times()[:2])
            used, self.cpu = cpu - self.cpu, cpu
            if is_silent and not used and self._is_asleep():
                used = elapsed
            for budget in budgets:
                budget.spent += used
            children = self._children()
            if self.process.num_threads() > MAX_THREADS or len(children) > MAX_PROCESSES:
                return "threads"
            if sum(each.memory_info().rss for each in (self.process, *children)) > self.max_memory:
                return "memory"
            if self._fills_disk():
                return "disk"
        return "time" if any(budget.is_spent() for budget in budgets) else None

    def left_something_running(self) -> bool:
        try:
            return self.process.num_threads() > self.threads or bool(self._children())
        except psutil.Error:
            return True

    def _children(self) -> list[psutil.Process]:
        return self.process.children(recursive=True) if self.may_have_children else []

    def _is_asleep(self) -> bool:
        waiting_for_machine = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        return not system.STATUS_IS_RELIABLE or self.process.status() not in waiting_for_machine

    def _fills_disk(self) -> bool:
        size = entries = 0
        pending = [str(self.scratch)]
        try:
            while pending and entries <= MAX_DISK_ENTRIES:
                with suppress(FileNotFoundError), os.scandir(pending.pop()) as folder:
                    for entry in folder:
                        entries += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(entry.path)
        except OSError:  # A folder that hides from the count.
            return True
        if self.writes_elsewhere:
            with suppress(psutil.Error, AttributeError, ValueError, RuntimeError):
                size = max(size, self.process.io_counters().write_bytes)
        return size > MAX_DISK_BYTES or entries > MAX_DISK_ENTRIES
