"""A whole class, against the baseline on every core."""

import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.bench import AUTOGRADER, CORES, ROOT, Bench, row
from benchmarks.measure import seconds, seconds_and_megabytes
from benchmarks.submissions import Submission

CLASS_SIZE = 300
SAMPLE = 30  # The baseline starts a process for each file, so a sample gives its rate.


def run(bench: Bench) -> None:
    seconds([AUTOGRADER, "grade", ROOT / "examples/full_marks.py"])  # Records the key.
    for title, unknown_share in (("", 0), (", half of the mistakes unknown", 0.5)):
        export, out = bench.new_folder() / "class", bench.new_folder()
        made = bench.submissions.write_class(export, CLASS_SIZE, unknown_share)
        submissions = list(made.values())
        sampled = _baseline_seconds(bench, submissions[:SAMPLE])
        ours, megabytes = seconds_and_megabytes(
            [AUTOGRADER, "grade-class", export, "--out", out], 2
        )
        sampled += _baseline_seconds(bench, submissions[-SAMPLE:])
        for path, submission in made.items():
            submission.verify(out / "results" / f"{path.stem}.json")
        theirs = sampled * CLASS_SIZE / (2 * SAMPLE)
        figures = f"{ours:.1f} s, {megabytes:.0f} MB", f"{theirs:.0f} s"
        row(f"A class of {CLASS_SIZE}{title}", *figures, f"{theirs / ours:.1f} times as fast")


def _baseline_seconds(bench: Bench, submissions: list[Submission]) -> float:
    started = time.perf_counter()
    with ThreadPoolExecutor(len(CORES)) as threads:
        list(threads.map(bench.baseline, submissions))
    return time.perf_counter() - started
