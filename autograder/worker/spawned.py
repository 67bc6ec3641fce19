"""A worker that starts from scratch, where there is no fork."""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

import psutil

from autograder.worker.plan import adopt, preload
from autograder.worker.serve import serve


def main() -> NoReturn:
    plan = adopt(sys.argv.pop())
    grader = psutil.Process(int(sys.argv.pop()))
    threading.Thread(target=_end_with, args=(grader, os._exit), daemon=True).start()

    def prepare() -> list[str]:
        if problem := preload(plan.preload):
            raise ImportError(problem)
        return ["limits"]  # The grader's watchdog enforces them from outside.

    serve(prepare)


def _end_with(grader: psutil.Process, end: Callable[[int], object]) -> None:
    """If the grader is killed, nobody else will stop an endless loop."""
    while grader.is_running():
        time.sleep(0.5)
    end(1)
