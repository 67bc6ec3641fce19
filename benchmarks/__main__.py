"""python3 start.py benchmark [PART ...] [--seed N]. It needs Linux, and a quiet machine."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from autograder.authoring.assignment import find_assignment
from autograder.common.versions import installed_versions
from benchmarks.measure import Command, seconds, seconds_and_megabytes
from benchmarks.submissions import SLOW_ON_PURPOSE, Submissions

ROOT = Path(__file__).resolve().parents[1]
AUTOGRADER = Path(sys.executable).with_name("autograder")
CORES = sorted(os.sched_getaffinity(0))
ROUNDS = 9
CLASS_SIZE = 300


def row(what: str, ours: str, baseline: str = "", ratio: str = "") -> None:
    print(f"| {what} | {ours} | {baseline} | {ratio} |", flush=True)


class Benchmark:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, assignment = folder, find_assignment(ROOT)
        self.submissions = Submissions(assignment, seed)
        self.brisk_submissions = Submissions(assignment, seed, without=SLOW_ON_PURPOSE)
        self.work, self.results = folder / "submission/p11.py", folder / "results/results.json"
        self.work.parent.mkdir()
        self.results.parent.mkdir()
        os.environ["AUTOGRADER_ROOT"] = str(folder)

    def packaging(self) -> None:
        for command in (["audit"], ["build", "--out", str(self.folder)]):
            self._forget_keys()
            first, again = (seconds([AUTOGRADER, *command]) for _ in range(2))
            row(
                f"`{command[0]}` (the first, which records two keys)",
                f"{again:.1f} s ({first:.1f} s)",
            )
        helps = [seconds([AUTOGRADER, "--help"]) for _ in range(ROUNDS)]
        row("`autograder --help`", f"{median(helps):.2f} s")
        self._forget_keys()
        self.work.write_text(self.submissions.make(0))
        row(
            "The first `grade`, which records the key",
            f"{seconds([AUTOGRADER, 'grade', self.work]):.1f} s",
        )

    def single(self) -> None:
        interfaces = self._interfaces()
        for wrong, title in ((0, "a right file"), (2, "two wrong functions")):
            times: dict[str, list[float]] = {name: [] for name in ("baseline", *interfaces)}
            for _ in range(ROUNDS):
                self.work.write_text(self.submissions.make(wrong))
                times["baseline"].append(seconds(self._baseline(self.work)))
                for name, command in interfaces.items():
                    times[name].append(seconds(command, (0, 1)))
                    score = json.loads(self.results.read_bytes())["score"]
                    assert score >= 18 and (score < 30) == bool(wrong), (name, score)  # noqa: PT018
            theirs = median(times.pop("baseline"))
            for name, ours in zip(times, map(median, times.values()), strict=True):
                row(
                    f"`{name}`, {title}",
                    f"{ours:.2f} s",
                    f"{theirs:.2f} s",
                    f"{ours / theirs:.2f} of the time",
                )
        self.work.write_text(self.submissions.make(0))
        one_core: Command = ["taskset", "-c", str(CORES[0])]
        ours, theirs = (
            max(seconds_and_megabytes([*one_core, *command], 0.02)[1] for _ in range(3))
            for command in (interfaces["run_autograder"], self._baseline(self.work))
        )
        row("`run_autograder` on one core, peak memory", f"{ours:.0f} MB", f"{theirs:.0f} MB")
        pairs = [
            [
                seconds([*one_core, *each])
                for each in (interfaces["run_autograder"], self._baseline(self.work))
            ]
            for _ in range(ROUNDS)
        ]
        ours, theirs = map(median, zip(*pairs, strict=True))
        row(
            "`run_autograder` on one core",
            f"{ours:.2f} s",
            f"{theirs:.2f} s",
            f"{ours / theirs:.2f} of the time",
        )

    def watch(self) -> None:
        self.work.write_text(self.submissions.make(0))
        command: Command = [AUTOGRADER, "grade", self.work, "--watch"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:

            def save_to_report() -> float:
                started = time.perf_counter()
                self.work.write_text(self.submissions.make(0))
                next(reports)
                return time.perf_counter() - started

            try:
                reports = (line for line in process.stdout or () if line.startswith("Watching"))
                next(reports)
                pairs = [
                    (seconds(self._baseline(self.work)), save_to_report()) for _ in range(ROUNDS)
                ]
            finally:
                process.terminate()
        theirs, ours = map(median, zip(*pairs, strict=True))
        row(
            "`--watch`, save to report",
            f"{ours:.2f} s",
            f"{theirs:.2f} s",
            f"{theirs / ours:.1f} times as fast",
        )

    def classroom(self) -> None:
        self._race(f"`grade-class`, {CLASS_SIZE} submissions", self.submissions)
        self._race("The same, without the two slow styles", self.brisk_submissions)

    def _race(self, title: str, submissions: Submissions) -> None:
        """The baseline grades the class once, in thirds. Between them, we grade all of it."""
        export = submissions.write_class(self._new_folder() / "class", CLASS_SIZE)
        files, theirs, runs = sorted(export.iterdir()), 0.0, []
        for third in range(3):
            started = time.perf_counter()
            with ThreadPoolExecutor(len(CORES)) as threads:
                list(threads.map(lambda file: seconds(self._baseline(file)), files[third::3]))
            theirs += time.perf_counter() - started
            runs.append(self._grade_class(export))
        ours = median(each for each, _ in runs)
        row(title, f"{ours:.1f} s", f"{theirs:.0f} s", f"{theirs / ours:.1f} times as fast")

    def scale(self) -> None:
        runs = []
        for size in (CLASS_SIZE, 10 * CLASS_SIZE):
            elapsed, memory = self._grade_class(
                self.submissions.write_class(self.folder / str(size), size)
            )
            runs.append((1000 * elapsed / size, memory))
            ratios = [f"{new / old:.2f}" for old, new in zip(runs[0], runs[-1], strict=True)]
            row(
                f"`grade-class`, {size:,}: time for each, peak memory",
                "{:.0f} ms, {:.0f} MB".format(*runs[-1]),
                ratio=f"{' and '.join(ratios)} of the above" if size > CLASS_SIZE else "",
            )

    def _grade_class(self, export: Path) -> tuple[float, float]:
        seconds([AUTOGRADER, "grade", ROOT / "examples/full_marks.py"])  # Records the key.
        out = self._new_folder()
        return seconds_and_megabytes([AUTOGRADER, "grade-class", export, "--out", out], 1)

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def _baseline(self, file: Path) -> Command:
        return [sys.executable, "-B", ROOT / "benchmarks/baseline/grade.py", file, self.results]

    def _interfaces(self) -> dict[str, Command]:
        if not (self.folder / "autograder.zip").exists():
            seconds([AUTOGRADER, "build", "--out", self.folder])
        for name, place in (("autograder.zip", "source"), ("student-kit.zip", "kit")):
            shutil.unpack_archive(self.folder / name, self.folder / place)
            seconds([sys.executable, "-m", "compileall", self.folder / place / "autograder"])
        (self.folder / "venv").symlink_to(sys.prefix)
        tail: Command = [self.work, "--json", self.results]
        return {
            "run_autograder": ["bash", self.folder / "source/run_autograder"],
            "autograder grade": [AUTOGRADER, "grade", *tail],
            "check.py": [sys.executable, self.folder / "kit/check.py", *tail],
        }

    def _forget_keys(self) -> None:
        for key in self.folder.glob("cache/*/*.key"):
            key.unlink()


def main() -> None:
    parts = ["packaging", "single", "watch", "classroom", "scale"]
    parser = argparse.ArgumentParser(prog="start.py benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(parts)}")
    parser.add_argument("--seed", type=int, default=2027, help="chooses the submissions")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{len(CORES)} cores, {installed_versions()}, seed {options.seed}\n")
    print("| Interface | Ours | Baseline | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = str(Path(folder, "cache"))
        benchmark = Benchmark(Path(folder), options.seed)
        for part in options.parts or parts:
            getattr(benchmark, part)()


main()
