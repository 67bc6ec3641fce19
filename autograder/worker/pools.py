"""Making Python's pools work in a worker, which can start threads but no processes.

It is done on every platform, so that a student's own check and the graded run agree.
"""

import _multiprocessing  # type: ignore[import-not-found]
import concurrent.futures
import ctypes
import multiprocessing
import os
import sys
from multiprocessing.context import BaseContext
from multiprocessing.process import BaseProcess
from typing import Any

# A pool sizes itself by this. The real number would make a score depend on the machine.
PROCESSORS = 2
# Student code may ask for many, but each thread's stack counts towards its memory.
MAX_POOL_THREADS = 4
NO_PROCESSES = "graded code cannot start a process"


def use_threads_for_pools() -> None:
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: PROCESSORS)
    BaseProcess.start = _refuse_to_start  # type: ignore[method-assign]
    BaseContext.Pool = multiprocessing.Pool = staticmethod(_pool)  # type: ignore[method-assign, assignment]
    concurrent.futures.ProcessPoolExecutor = _Executor  # type: ignore[misc, assignment]
    if sys.platform == "linux":
        _multiprocessing.SemLock = _UnnamedSemaphore


def _refuse_to_start(self: BaseProcess) -> None:
    raise PermissionError(f"multiprocessing: {NO_PROCESSES}")


def _pool(
    processes: int | None = None,
    initializer: Any = None,
    initargs: Any = (),
    maxtasksperchild: int | None = None,
) -> Any:
    from multiprocessing.pool import ThreadPool

    return ThreadPool(processes and min(processes, MAX_POOL_THREADS), initializer, initargs)


class _Executor(concurrent.futures.ThreadPoolExecutor):
    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: Any = None,
        initializer: Any = None,
        initargs: Any = (),
        *,
        max_tasks_per_child: int | None = None,
    ) -> None:
        threads = PROCESSORS if max_workers is None else min(max_workers, MAX_POOL_THREADS)
        super().__init__(threads, initializer=initializer, initargs=initargs)


class _UnnamedSemaphore(_multiprocessing.SemLock):  # type: ignore[misc]
    """Even ThreadPool makes locks. As a rule they are files in /dev/shm, which is barred."""

    _BYTES = 64  # At least sizeof(sem_t).

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        memory = ctypes.create_string_buffer(cls._BYTES)
        ctypes.CDLL(None).sem_init(memory, 0, value)
        semaphore = cls._rebuild(ctypes.addressof(memory), kind, maxvalue, None)
        semaphore.memory = memory  # So that it lives as long as the semaphore.
        return semaphore
