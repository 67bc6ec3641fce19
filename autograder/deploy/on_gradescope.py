"""What run_autograder runs, and the self-check that ends setup.sh."""

import gc
import os
import signal
import sys
import time
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from autograder.common import system
from autograder.common.errors import GraderFault
from autograder.common.files import write_atomically
from autograder.deploy.startup import run_grader
from autograder.grading.key import KEY_FILE, Key, read_key
from autograder.report.model import Report
from autograder.sandbox.launch import launching

if TYPE_CHECKING:
    from autograder.grader import Grader

# Gradescope replaces the result with a zero at its own limit. The student's code gets a share of
# that time, and if the clock nears the limit all the same, the run ends as the grader's fault.
DEFAULT_TIMEOUT_SECONDS = 600
GRADING_SHARE = 0.7
BACKSTOP_SHARE = 0.9


def grade(root: Path, key: Key, submission: Path, any_reading: bool = False) -> Report:
    private = [root / name for name in ("source", "results", "submission_metadata.json")]

    def job(grader: "Grader") -> Report:
        # Imported while the launcher's process imports the far heavier libraries.
        import autograder.report.gradescope  # noqa: F401
        from autograder.intake.read import read_path

        return grader.grade(lambda: read_path(submission, key.settings), any_reading)

    return run_grader(key.settings, lambda: key, job, private)


def run(root: Path) -> None:
    started, key = time.monotonic(), None
    try:
        key = _read_key(root)
        _keep_ahead_of_gradescope(key)
        (root / "submission").mkdir(exist_ok=True)
        report = grade(root, key, root / "submission")
    except (Exception, KeyboardInterrupt) as error:
        traceback.print_exc()
        report = _fault(key, error)
    signal.alarm(0)

    from autograder.deploy.rules import apply_rules, read_timing
    from autograder.report.gradescope import results_json

    if key:
        apply_rules(report, key.settings.rules, read_timing(root / "submission_metadata.json"))
    report.seconds = time.monotonic() - started
    write_atomically(root / "results" / "results.json", results_json(report))


def self_check(root: Path) -> int:
    key = _read_key(root)
    reference = root / "source" / "reference_solution" / f"{key.settings.module}.py"
    report = grade(root, key, reference, any_reading=True)
    print(f"The reference scores {report.earned:g} / {report.max_score:g} on key {report.key}.")
    print(f"Confinement: {', '.join(report.confinement)}.")
    graded = {check.id for check in key.checks}
    failed = {r.id: r.failure for r in report.results if r.failure and r.id in graded}
    for check, failure in failed.items():
        cause = report.refusal or f"{failure.summary}\n{failure.trace}"
        print(f"FAILED {check}: {cause}", file=sys.stderr)
    with launching() as launcher:  # So that the image has matplotlib's list of fonts ready.
        launcher.prepare(key.settings)
        launcher.start(["matplotlib.pyplot"]).close()
    return 1 if failed else 0


def _read_key(root: Path) -> Key:
    return read_key((root / "source" / KEY_FILE).read_bytes())


def _keep_ahead_of_gradescope(key: Key) -> None:
    given = os.environ.get("TIMEOUT_SECONDS", "")
    timeout = (given.isdecimal() and int(given)) or DEFAULT_TIMEOUT_SECONDS
    limits = key.settings.limits
    limits.run_seconds = min(limits.run_seconds, max(GRADING_SHARE * timeout - 3, 1))
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(max(1, int(BACKSTOP_SHARE * timeout)))


def _fault(key: Key | None, error: BaseException) -> Report:
    from autograder.feedback.results import ungraded

    cause = str(error) if isinstance(error, GraderFault) else f"{type(error).__name__}: {error}"
    if isinstance(error, KeyboardInterrupt):
        cause = (
            "The grader ran out of time, though the submission was within its own limits. The "
            "container was too slow or too busy: run it again, or give it more CPU or a longer "
            "timeout in the autograder's settings."
        )
    return ungraded(key, cause, is_fault=True) if key else Report(title="Autograder", fault=cause)


def main(root: str, *options: str) -> NoReturn:
    system.tune_process()
    status = 0
    if "--self-check" in options:
        status = self_check(Path(root))
    else:
        run(Path(root))
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
