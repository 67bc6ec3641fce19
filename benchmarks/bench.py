"""What the parts of the benchmark share: the baseline, the deployed zips, and the table's rows."""

import json
import os
import shutil
import sys
import tempfile
from functools import cached_property
from pathlib import Path
from statistics import median

from autograder.authoring.assignment import find_assignment
from benchmarks.measure import Command, seconds
from benchmarks.submissions import Submission, Submissions

ROOT = Path(__file__).resolve().parents[1]
AUTOGRADER = Path(sys.executable).with_name("autograder")
WITHOUT_FORK: Command = [sys.executable, ROOT / "tests/platforms/portable.py"]
CORES = sorted(os.sched_getaffinity(0))
ROUNDS = 7


def row(what: str, ours: str, baseline: str = "", ratio: str = "") -> None:
    print(f"| {what} | {ours} | {baseline} | {ratio} |", flush=True)


def compare(what: str, ours: list[float], baseline: list[float]) -> None:
    time, unit = median(ours), median(baseline)
    row(what, f"{time:.2f} s", f"{unit:.2f} s", f"{time / unit:.2f}")


def deploy(assignment: Path, folder: Path) -> Path:
    """Gradescope's layout for the assignment, with its kit beside it."""
    seconds([AUTOGRADER, "build", "--assignment", assignment, "--out", folder])
    for name, place in (("autograder.zip", "source"), ("student-kit.zip", "kit")):
        shutil.unpack_archive(folder / name, folder / place)
        seconds([sys.executable, "-m", "compileall", folder / place / "autograder"])
    (folder / "venv").symlink_to(sys.prefix)
    for place in ("submission", "results"):
        (folder / place).mkdir()
    return folder


def run_autograder(deployed: Path) -> Command:
    return ["env", f"AUTOGRADER_ROOT={deployed}", "bash", deployed / "source/run_autograder"]


class Bench:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.assignment, self.seed = folder, find_assignment(ROOT), seed
        self.submissions = Submissions(self.assignment, seed)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    @cached_property
    def deployed(self) -> Path:
        return deploy(ROOT, self.new_folder())

    @property
    def work(self) -> Path:
        return self.deployed / "submission/p11.py"

    @property
    def results(self) -> Path:
        return self.deployed / "results/results.json"

    def grading(self, command: Command, submission: Submission) -> float:
        """The seconds that a command takes to grade `work` into `results`."""
        self.work.write_text(submission.source)
        self.results.unlink(missing_ok=True)
        elapsed = seconds(command, (0, 1))
        submission.verify(self.results)
        return elapsed

    def baseline(self, submission: Submission, prefix: Command = ()) -> float:
        folder = self.new_folder()
        (folder / "p11.py").write_text(submission.source)
        grader = ROOT / "benchmarks/baseline/grade.py"
        elapsed = seconds(
            [*prefix, sys.executable, "-B", grader, folder / "p11.py", folder / "out"]
        )
        if len(json.loads((folder / "out").read_bytes())["tests"]) != 12:
            raise RuntimeError("The baseline did not run its twelve examples.")
        return elapsed

    def unit(self) -> list[float]:
        """The baseline's time for a right file, as the machine is now."""
        return [self.baseline(self.submissions.make(0)) for _ in range(3)]
