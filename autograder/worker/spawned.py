"""A worker that starts from scratch, where there is no fork. Only the watchdog limits it."""

import _thread
import gc
import json
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import psutil

from autograder.common import system
from autograder.worker import preload
from autograder.worker.plan import Nudge, Plan, adopt
from autograder.worker.pools import use_threads_for_pools
from autograder.worker.serve import serve

POLL_SECONDS = 0.02


def main() -> NoReturn:
    gc.disable()  # Importing makes a great many objects and no garbage.
    grader, crashes, plan, likely = sys.argv[1:]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # It may be inherited as ignored.
    arguments = psutil.Process(int(grader)), Path(crashes), os.dup(2), os._exit
    threading.Thread(target=_heed_the_grader, args=arguments, daemon=True).start()
    requests = os.dup(0)
    serve(lambda: _prepare(adopt(plan), json.loads(likely), requests))


def _prepare(plan: Plan, likely: list[str], requests: int) -> list[str]:
    """Import what the assignment needs, what the last upload did, and then what this one does."""
    preload.require(plan.preload)
    preload.attempt(likely)
    with open(requests, "rb", buffering=0) as reader:
        preload.attempt(json.loads(reader.readline()))
    use_threads_for_pools()
    gc.freeze()
    gc.enable()
    return ["limits"]


def _heed_the_grader(
    grader: psutil.Process, crashes: Path, report: int, end: Callable[[int], object]
) -> None:
    """Answer the flag files that replace signals here, and end this worker if the grader dies."""
    while grader.is_running():
        for _ in range(25):
            time.sleep(POLL_SECONDS)
            if _take(crashes, "stack"):
                os.write(report, _main_stack().encode())
            if _take(crashes, "look"):
                _thread.interrupt_main(system.LOOK_SIGNAL)
            if _take(crashes, "interrupt"):
                system.interrupt_main_thread()
    end(1)


def _take(crashes: Path, nudge: Nudge) -> bool:
    try:
        crashes.with_suffix(f".{nudge}").unlink()
    except OSError:
        return False
    return True


def _main_stack() -> str:
    """In faulthandler's form."""
    frame = sys._current_frames()[threading.main_thread().ident or 0]
    lines = [
        f'  File "{ascii(each.f_code.co_filename)[1:-1]}", line {line}\n'
        for each, line in traceback.walk_stack(frame)
    ]
    return "".join(["Stack (most recent call first):\n", *lines[:100], "  ...\n"])
