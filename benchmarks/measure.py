"""Timing and weighing commands."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

Command = Sequence[str | Path]


def seconds(command: Command, statuses: Sequence[int] = (0,)) -> float:
    started = time.perf_counter()
    finished = subprocess.run(command, capture_output=True, check=False)
    if finished.returncode not in statuses:
        raise RuntimeError(f"{command} ended with {finished.returncode}: {finished.stderr!r}")
    return time.perf_counter() - started


def seconds_and_megabytes(command: Command, interval: float) -> tuple[float, float]:
    """The memory is the highest sampled sum of the proportional set sizes of all its processes."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.returncode is None:
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                family = [root, *root.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(interval)
    if process.returncode:
        raise RuntimeError(f"{command} ended with {process.returncode}")
    return time.perf_counter() - started, peak / 2**20
