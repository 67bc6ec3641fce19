"""The machine's trouble is never the student's: the case is run again, or it is a fault."""

import os
import signal
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from harness import (
    AUTOGRADER,
    IS_ROOT,
    PORTABLE,
    feedback,
    grade,
    graded_by,
    read_results,
    started,
    wait_until,
    write,
)
from scenarios.scenario import LONG
from toy import DOUBLE, toy

LIMITS = "limits = {call_seconds = 3, function_seconds = 3, run_seconds = 4}"
TWO_CALLS = """
    @weight(10)
    def test_double(student):
        assert student.double(1) == 2
        assert student.double(2) == 4
"""
# Its second call waits for the test, and is right only if the first was in the same worker.
WAITING = """
import os, time
SEEN = []
def double(x):
    SEEN.append(x)
    if x == 2:
        open('waiting', 'w').close()
        while os.path.exists('waiting'):
            time.sleep(0.01)
    return 2 * len(SEEN)
"""
FORKING, SPAWNING = (sys.executable,), PORTABLE


@pytest.fixture(scope="module")
def assignment(once):
    def make(out):
        assert grade(toy(out, TWO_CALLS, LIMITS) / "reference_solution", cwd=out).status == 0

    return once("two-calls", make)


@contextmanager
def grading(assignment, folder, python=FORKING):
    path = write(folder, {"toy.py": WAITING}) / "toy.py"
    command = (*python, "-m", "autograder", "grade", path, "--trust", "--json", folder / "out.json")
    with started(*command, cwd=assignment) as grader:
        yield psutil.Process(grader.pid)
        grader.communicate(timeout=120)


def waiting_worker(grader, other_than=()):
    def find():
        for process in set(grader.children(recursive=True)) - set(other_than):
            with suppress(psutil.Error):
                if Path(process.cwd(), "waiting").exists():
                    return process
        return None

    return wait_until(find)


def release(worker):
    Path(worker.cwd(), "waiting").unlink()


@pytest.mark.parametrize(
    ("python", "victim", "number"),
    [
        (FORKING, "worker", signal.SIGKILL),
        (FORKING, "worker", signal.SIGINT),
        (FORKING, "nursery", signal.SIGKILL),
        (FORKING, "nursery", signal.SIGTERM),
        (SPAWNING, "worker", signal.SIGKILL),
    ],
    ids=lambda value: {FORKING: "fork", SPAWNING: "no fork"}.get(value, str(value)),
)
def test_a_kill_from_outside_restarts_the_whole_case(assignment, folder, python, victim, number):
    with grading(assignment, folder, python) as grader:
        worker = waiting_worker(grader)
        (worker if victim == "worker" else worker.parent()).send_signal(number)
        release(waiting_worker(grader, [worker]))
    assert read_results(folder / "out.json")["score"] == 10


def test_kills_that_go_on_are_a_fault_which_a_class_does_not_keep(assignment, folder):
    export = write(folder / "class", {"ada/toy.py": WAITING})
    command = (AUTOGRADER, "grade-class", export, "--out", folder / "out")
    with started(*command, cwd=assignment) as grader:
        killed = []
        for _ in range(3):
            killed.append(waiting_worker(psutil.Process(grader.pid), killed))
            killed[-1].kill()
        grader.communicate(timeout=120)
    results = read_results(folder / "out/results/ada.json")
    assert results["extra_data"]["grader_fault"]
    assert "Something outside the grader" in feedback(results)
    with started(*command, cwd=assignment) as grader:
        release(waiting_worker(psutil.Process(grader.pid)))
        grader.communicate(timeout=120)
    assert read_results(folder / "out/results/ada.json")["score"] == 10


def test_code_that_kills_itself_unconfined_is_charged(assignment, folder):
    write(folder, {"toy.py": "import os\ndef double(x):\n    os.kill(os.getpid(), 9)"})
    command = (*PORTABLE, "-m", "autograder", "grade", folder, "--trust")
    results = graded_by(*command, cwd=assignment).results
    assert (results["score"], results["extra_data"]["grader_fault"]) == (0, False)
    assert "ended Python" in feedback(results)


@pytest.mark.parametrize("suspended", ["everything", "the worker"])
def test_a_suspension_longer_than_every_limit_costs_nothing(assignment, folder, suspended):
    with grading(assignment, folder) as grader:
        worker = waiting_worker(grader)
        processes = [worker, worker.parent(), grader] if suspended == "everything" else [worker]
        for process in processes:
            process.suspend()
        release(worker)
        time.sleep(4.5)
        for process in reversed(processes):
            process.resume()
    assert read_results(folder / "out.json")["score"] == 10


@pytest.mark.slow
def test_a_busy_core_costs_nothing(assignment, folder):
    """The code takes half of its limit, on a thread, and gets a quarter of a core."""
    source = """
import threading, time
def work():
    end = time.process_time() + 0.75
    while time.process_time() < end: pass
def double(x):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    return 2 * x
"""
    one_core = ("taskset", "-c", min(os.sched_getaffinity(0)))
    spin = (*one_core, sys.executable, "-c", f"while {LONG}: pass")
    alone = {"start_new_session": True}  # Linux may share a core out by session.
    write(folder, {"toy.py": source})
    with started(*spin, **alone), started(*spin, **alone), started(*spin, **alone):
        results = graded_by(*one_core, AUTOGRADER, "grade", folder, cwd=assignment).results
    assert results["score"] == 10


@pytest.mark.skipif(not IS_ROOT, reason="needs root, to mount a small disk")
@pytest.mark.parametrize(("size", "is_fault"), [("4k", True), ("4m", True), ("20m", False)])
def test_a_full_temporary_folder_is_a_fault(assignment, folder, size, is_fault):
    writing = "    with open('notes', 'wb') as file: file.write(bytes(10**7))\n    return"
    write(folder, {"toy.py": DOUBLE.replace("    return", writing)})
    mount = f'mount -t tmpfs -o size={size} tmpfs "$TMPDIR" && exec "$@"'
    command = ("unshare", "--mount", "sh", "-c", mount, "sh", AUTOGRADER, "grade", folder)
    results = graded_by(*command, cwd=assignment).results
    assert results["extra_data"]["grader_fault"] == is_fault
    assert results["score"] == (0 if is_fault else 10)


def test_a_slow_start_without_fork_costs_nothing(assignment, folder):
    """Importing this library takes longer than any limit."""
    slow = write(folder / "libraries", {"pandas.py": "import time\ntime.sleep(4.5)"})
    toy_file = write(folder, {"toy.py": "import pandas\n" + DOUBLE}) / "toy.py"
    command = (*PORTABLE, "-m", "autograder", "grade", toy_file, "--trust")
    results = graded_by(*command, cwd=assignment, env={"PYTHONPATH": str(slow)}).results
    assert results["score"] == 10
    assert "could not run" not in feedback(results)
