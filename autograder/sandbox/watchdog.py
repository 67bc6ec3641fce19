"""Measuring a worker from outside, where student code cannot interfere.

Only the student's own time is charged: what their code spends computing, or asleep by its own
choice. Waiting for a busy processor or a slow disk is free, and so is a suspended run.
"""

import os
import random
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil

from autograder.common import system
from autograder.common.errors import WorkerLost
from autograder.worker.plan import disk_bytes

POLL_SECONDS = 0.05
COUNT_CHILDREN_SECONDS = 0.5  # That takes a look at every process on the machine.
MEMORY_SLACK_BYTES = 100 * 2**20  # For the libraries' pages, which are read in as they are used.
MAX_THREADS = 64
MAX_PROCESSES = 16
MAX_DISK_ENTRIES = 2_000
# A worker that gets less than this share of a processor is stalled...
LEAST_PROCESSOR_SHARE = 0.05
# ...and after this long it is replaced.
STALLED_SECONDS = 30
# Where the system does not tell whether a process is asleep, a stall this long is taken for sleep.
SEEMS_ASLEEP_SECONDS = 0.5

Reason = Literal["time", "memory", "threads", "disk", "crash", "exit", "garbled"]

_RANDOM = random.Random()  # A check may rely on the state of the shared one.


class Budget:
    """An amount of the student's own time. Each charge also goes to the budget it is `within`."""

    def __init__(self, seconds: float, within: "Budget | None" = None) -> None:
        self.seconds, self.within, self.spent = seconds, within, 0.0
        self._began = time.monotonic()

    def left(self) -> float:
        left = self.seconds - self.spent
        return min(left, self.within.left()) if self.within else left

    def is_spent(self) -> bool:
        return self.left() <= 0

    def charge(self, seconds: float) -> None:
        # A poll reports all the time since the last poll. Some of that may be from before this
        # budget began, so it is never charged more than its own age.
        self.spent = min(self.spent + seconds, time.monotonic() - self._began)
        if self.within:
            self.within.charge(seconds)


class Watchdog:
    def __init__(self, pid: int, scratch: Path, memory_mb: int, layers: list[str]) -> None:
        self.process = psutil.Process(pid)
        self.scratch = scratch
        self.has_seccomp = "seccomp" in layers
        # With neither of these layers, the worker's user can write to /tmp and its like as well.
        self.writes_elsewhere = "user" in layers and {"landlock", "mounts"}.isdisjoint(layers)
        self.max_disk, self._max_entries = disk_bytes(memory_mb), MAX_DISK_ENTRIES
        self._given: dict[str, int] = {}
        with self.process.oneshot():
            self.threads = self.process.num_threads()
            self._first_memory, self._memory_limit = (
                self.process.memory_info().rss,
                memory_mb * 2**20,
            )
            self._cpu = sum(self.process.cpu_times()[:2])
        self._free_seconds = self._stalled = 0.0
        self._writes = 0
        self._known_children: list[psutil.Process] = []
        self._polled = self._counted = time.monotonic()
        self._interval = POLL_SECONDS

    def excuse(self, seconds: float) -> None:
        """The worker is about to spend up to this long on work for the grader."""
        self._free_seconds = seconds

    def make_room_for(self, files: dict[str, bytes]) -> None:
        """Files that the grader sends count towards no limit of the student's."""
        for name, content in files.items():
            if name not in self._given:
                self._max_entries += name.count("/") + 1
            growth = max(0, len(content) - self._given.get(name, 0))
            self._given[name] = self._given.get(name, 0) + growth
            self.max_disk += growth

    def is_poll_due(self) -> bool:
        return time.monotonic() >= self._polled + self._interval

    def until_next_poll(self, budget: Budget) -> float:
        interval = min(self._interval, max(budget.left(), POLL_SECONDS / 5))
        return self._polled + interval - time.monotonic()

    def poll(self, budget: Budget, is_awaited: Callable[[], bool]) -> Reason | None:
        """Charge the time since the last poll, and name any other limit that is passed.

        `is_awaited` tells whether the grader is waiting for the worker, and not the reverse.
        """
        now = time.monotonic()
        # A longer gap means that the grader itself was busy or suspended.
        elapsed, self._polled = min(now - self._polled, 2 * POLL_SECONDS), now
        # Irregular, so that code cannot arrange to be awake at each poll.
        self._interval = POLL_SECONDS * _RANDOM.uniform(0.5, 1.5)
        with suppress(psutil.Error), self.process.oneshot():
            used = self._own_time(elapsed, is_awaited)
            free = min(used, self._free_seconds)
            self._free_seconds -= free
            budget.charge(used - free)
            if now > self._counted + COUNT_CHILDREN_SECONDS:
                self._counted, self._known_children = now, self._children()
            children = [child for child in self._known_children if child.is_running()]
            if self.process.num_threads() > MAX_THREADS or len(children) > MAX_PROCESSES:
                return "threads"
            memory = sum(each.memory_info().rss for each in (self.process, *children))
            if memory - self._first_memory > self._memory_limit + MEMORY_SLACK_BYTES:
                return "memory"
            if self._fills_disk():
                return "disk"
        if self._stalled > STALLED_SECONDS:
            raise WorkerLost("The computer gave the submission almost no time to run.")
        return None

    def left_something_running(self) -> bool:
        try:
            return self.process.num_threads() > self.threads or bool(self._children())
        except psutil.Error:
            return True

    def holds_little_memory(self) -> bool:
        with suppress(psutil.Error):
            return self.process.memory_info().rss - self._first_memory < self._memory_limit / 2
        return False

    def _own_time(self, elapsed: float, is_awaited: Callable[[], bool]) -> float:
        """How much of `elapsed` the worker spent computing or asleep. The rest is a stall."""
        cpu = sum(self.process.cpu_times()[:2])
        computed, self._cpu = cpu - self._cpu, cpu
        is_asleep = self._is_asleep()
        # Asked second, since a worker that has just replied is asleep too.
        if not is_awaited():
            self._stalled = 0
            return computed
        self._stalled = max(0, self._stalled + elapsed - computed / LEAST_PROCESSOR_SHARE)
        if not is_asleep:
            return computed
        self._stalled = min(self._stalled, SEEMS_ASLEEP_SECONDS)
        return max(computed, elapsed)

    def _is_asleep(self) -> bool:
        if not system.HAS_PROC:
            return self._stalled >= SEEMS_ASLEEP_SECONDS
        states = system.thread_states(self.process.pid)
        if "R" in states:
            return False
        if "D" in states:  # Waiting for the disk, which is the code's choice if it keeps writing.
            before, self._writes = self._writes, self._write_count()
            return self._writes > before
        # Under seccomp a worker cannot suspend itself, so someone else has.
        return not (self.has_seccomp and states & {"T", "t"})

    def _write_count(self) -> int:
        with suppress(psutil.Error, AttributeError, ValueError):  # Not every kernel counts them.
            return self.process.io_counters().write_count
        return 0

    def _children(self) -> list[psutil.Process]:
        return [] if self.has_seccomp else self.process.children(recursive=True)

    def _fills_disk(self) -> bool:
        size, entries = system.nameless_bytes(self.process.pid), 0
        pending = [self.scratch]
        if self.writes_elsewhere:
            for path in system.left_in_shared_folders(self.process.uids().real):
                with suppress(FileNotFoundError):
                    size, entries = size + path.lstat().st_size, entries + 1
                    pending += [path] if path.is_dir() else []
        try:
            while pending and entries <= self._max_entries:
                with suppress(FileNotFoundError), os.scandir(pending.pop()) as folder:
                    for entry in folder:
                        entries += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(Path(entry.path))
        except OSError:  # An unreadable folder could hold any amount.
            return True
        return size > self.max_disk or entries > self._max_entries
