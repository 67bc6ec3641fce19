"""From a save, or a notebook's check(), to its report.

Right and wrong files take turns, so a report on the file before would be caught.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

from benchmarks.bench import ROUNDS, WITHOUT_FORK, Bench, compare
from benchmarks.measure import Command
from benchmarks.submissions import Submission

PAUSE_SECONDS = 2  # Between saves, as a person makes: a spare worker starts meanwhile.


def run(bench: Bench) -> None:
    watch: Command = [
        bench.deployed / "kit/check.py",
        bench.work,
        "--watch",
        "--json",
        bench.results,
    ]
    _watching(bench, "A save under `--watch`", [sys.executable, *watch])
    _watching(bench, "A save without fork", [*WITHOUT_FORK, *watch])
    _in_a_notebook(bench)


def _take_turns(bench: Bench, title: str, timed: Callable[[Submission], float]) -> None:
    baseline = bench.unit()
    times: list[list[float]] = [[], []]
    for _ in range(ROUNDS):
        for wrong in (1, 0):
            time.sleep(PAUSE_SECONDS)
            times[wrong].append(timed(bench.submissions.make(wrong, unknown_share=1)))
    compare(title, times[0], baseline)
    compare(f"{title}, with a diagnosis", times[1], baseline)


def _watching(bench: Bench, title: str, command: Command) -> None:
    bench.work.write_text(bench.submissions.make(0).source)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        reports = (line for line in process.stdout or () if line.startswith("Watching"))

        def save(submission: Submission) -> float:
            started = time.perf_counter()
            bench.work.write_text(submission.source)
            next(reports)
            elapsed = time.perf_counter() - started
            submission.verify(bench.results)
            return elapsed

        try:
            next(reports)
            _take_turns(bench, title, save)
        finally:
            process.terminate()


def _in_a_notebook(bench: Bench) -> None:
    from jupyter_client.manager import start_new_kernel

    kernel, client = start_new_kernel(cwd=str(bench.deployed / "kit"), stderr=subprocess.DEVNULL)

    def run_cell(code: str) -> str:
        outputs: list[Any] = []
        client.execute_interactive(code, output_hook=outputs.append, timeout=120)
        return str([each["content"] for each in outputs if each["msg_type"] != "execute_input"])

    def check(submission: Submission) -> float:
        run_cell("%reset -f")
        run_cell(f"from check import check\n{submission.source}")
        started = time.perf_counter()
        shown = run_cell("check()")
        elapsed = time.perf_counter() - started
        if ("30 / 30" in shown) == bool(submission.wrong) or " / 30" not in shown:
            raise RuntimeError(f"check() showed {shown[:2000]} for:\n{submission.source}")
        return elapsed

    try:
        check(bench.submissions.make(0))
        _take_turns(bench, "A notebook's later `check()`", check)
    finally:
        client.stop_channels()
        kernel.shutdown_kernel()
