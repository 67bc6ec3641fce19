"""One submission, in a new process, through each interface."""

import sys

from benchmarks.bench import (
    AUTOGRADER,
    CORES,
    ROUNDS,
    WITHOUT_FORK,
    Bench,
    compare,
    row,
    run_autograder,
)
from benchmarks.measure import Command, seconds_and_megabytes
from benchmarks.submissions import Submission

LOOPS = {
    "An endless loop in one function": "while total < 0.85:\n        count += 1",
    # Its test keeps changing, so nothing shows that it cannot end.
    "A loop that only the limit ends": "while count < 10**10:\n        count += 1",
}


def run(bench: Bench) -> None:
    tail: Command = [bench.work, "--json", bench.results]
    check: Command = [bench.deployed / "kit/check.py", *tail]
    interfaces: dict[str, Command] = {
        "`run_autograder`": run_autograder(bench.deployed),
        "`grade`": [AUTOGRADER, "grade", *tail],
        "`check.py`": [sys.executable, *check],
    }
    _race(bench, "A right file", interfaces | {"without fork": [*WITHOUT_FORK, *check]}, 0)
    _race(bench, "A mistake that needs diagnosis", interfaces, 1)
    on_gradescope = interfaces["`run_autograder`"]
    one_core: Command = ["taskset", "-c", str(CORES[0])]
    _race(
        bench,
        "A right file",
        {"`run_autograder` on one core": [*one_core, *on_gradescope]},
        0,
        one_core,
    )
    row("Its peak memory", f"{seconds_and_megabytes([*one_core, *on_gradescope], 0.02)[1]:.0f} MB")
    for title, loop in LOOPS.items():
        source = f"\ndef capture_85(mod):\n    count = total = 0\n    {loop}\n"
        looping = Submission(bench.submissions.make(0).source + source, {"capture_85"})
        row(title, f"{bench.grading(on_gradescope, looping):.1f} s")


def _race(
    bench: Bench, title: str, interfaces: dict[str, Command], wrong: int, prefix: Command = ()
) -> None:
    """Each round has a new file, on which the baseline and each interface take turns."""
    times: dict[str, list[float]] = {name: [] for name in interfaces}
    baseline = []
    for _ in range(ROUNDS):
        submission = bench.submissions.make(wrong, unknown_share=1)
        baseline.append(bench.baseline(submission, prefix))
        for name, command in interfaces.items():
            times[name].append(bench.grading(command, submission))
    for name, ours in times.items():
        compare(f"{title}: {name}", ours, baseline)
