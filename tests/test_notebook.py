"""check() in a real Jupyter kernel."""

import json
import os
import sys
from contextlib import contextmanager

import psutil
import pytest
from harness import (
    RIGHT,
    TWO_MISTAKES,
    feedback,
    graded_by,
    open_folder,
    processes_using,
    unzip,
    wait_until,
    write,
)
from jupyter_client.manager import start_new_kernel
from scenarios.scenario import LONG
from toy_kit import toy_kit

IMPORT = "from check import check"
DOUBLE = "def double(x):\n    return 2 * x"
TRIPLE = "def double(x):\n    return 3 * x"
SCALED = "def double(x):\n    return FACTOR * x"


class Kernel:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client

    def run(self, *cells, when_it_prints=lambda: None):
        """The last cell's output, by its type."""
        for cell in cells:
            output = {"text/html": "", "text/plain": "", "stdout": "", "stderr": "", "error": ""}

            def take(message, output=output):
                content = message["content"]
                if message["msg_type"] == "stream":
                    output[content["name"]] += content["text"]
                    when_it_prints()
                output.update(content.get("data", {}), error=content.get("ename", output["error"]))

            self.client.execute_interactive(
                cell, output_hook=take, stop_on_error=False, timeout=120
            )
        return output

    def family(self):
        return psutil.Process(self.manager.provisioner.pid).children(recursive=True)


@contextmanager
def kernel_in(folder):
    """Once it has been killed, none of its processes or scratch files may remain."""
    with open_folder() as scratch, open_folder() as profile:
        scratch.chmod(0o1777)
        environment = os.environ | {"TMPDIR": str(scratch), "IPYTHONDIR": str(profile)}
        manager, client = start_new_kernel(cwd=str(folder), env=environment)
        try:
            yield Kernel(manager, client)
        finally:
            manager.provisioner.process.kill()  # The kernel alone, with no chance to clear up.
            client.stop_channels()
            try:
                wait_until(lambda: not processes_using(scratch), 30)
            finally:
                manager.shutdown_kernel(now=True)
        assert list(scratch.iterdir()) == []


@pytest.fixture(scope="module")
def shared_kernel(once):
    with open_folder() as folder:
        kit = toy_kit(once, folder)
        write(kit, {"helper.py": "FACTOR = 2", "mine.py": DOUBLE, "factor.txt": "2"})
        with kernel_in(kit) as kernel:
            yield kernel


@pytest.fixture
def kernel(shared_kernel):
    shared_kernel.run("%reset -f", IMPORT)
    return shared_kernel


HISTORIES = {
    "the latest definition": ([TRIPLE, DOUBLE], 10),
    "the latest, though it is worse": ([DOUBLE, TRIPLE], 0),
    "the latest, though it is a stub": ([DOUBLE, "def double(x):\n    pass"], 0),
    "a deleted one": ([DOUBLE, "del double"], 0),
    "old errors": (["def double(x:", "import nunpy", TRIPLE, "double()", "1 / 0", DOUBLE], 10),
    "a definition below an error": ([DOUBLE, f"1 / 0\n{TRIPLE}"], 10),
    "a definition above an error": ([TRIPLE, f"{DOUBLE}\n1 / 0"], 10),
    "a constant below an error": (["FACTOR = 2", SCALED, "1 / 0\nFACTOR = 3"], 10),
    "await": (["async def two():\n    return 2", "FACTOR = await two()", SCALED], 10),
    "an earlier output": (["1 + 1", "print(3)", "FACTOR = _", SCALED], 10),
    "a later constant": (["FACTOR = 3", SCALED, "FACTOR = 2"], 10),
    "a cell run twice": (["FACTOR = 0", "FACTOR += 1", "FACTOR += 1", SCALED], 10),
    "a value from an old function": (
        ["def f():\n    return 2", "FACTOR = f()", "def f():\n    return 3", SCALED],
        10,
    ),
    "a global set by a call": (
        ["FACTOR = 0", "def setup():\n    global FACTOR\n    FACTOR = 2", "setup()", SCALED],
        10,
    ),
    "a list filled through another name": (
        ["A = []", "B = A", "def fill(to):\n    to.append(2)", "n = fill(B)",
         "def double(x):\n    return A[0] * x"],
        10,
    ),
    "a corrected import": (
        ["from operater import mul", "from operator import mul", "double = lambda x: mul(2, x)"],
        10,
    ),
    "magics": (["%time FACTOR = 2\n%pwd", f"%%time\n{SCALED}"], 10),
    "a module beside it": (["from helper import FACTOR", SCALED], 10),
    "a data file beside it": (["FACTOR = int(open('factor.txt').read())", SCALED], 10),
    "a file that was run": (["%run mine.py"], 10),
}  # fmt: skip


@pytest.mark.parametrize("history", HISTORIES)
def test_it_grades_what_the_kernel_holds(kernel, history):
    cells, score = HISTORIES[history]
    output = kernel.run(*cells, "check()")
    assert f"Score: {score} / 10" in output["text/plain"], output
    assert output["text/plain"].count("Note:") - output["text/plain"].count("Gradescope has") == 1


def test_a_misspelt_name_is_pointed_out(kernel):
    text = kernel.run(DOUBLE.replace("double", "duoble"), "check()")["text/plain"]
    assert "your notebook does not define double" in text
    assert "Did you mean duoble to be double?" in text


def test_a_trial_that_was_interrupted_is_not_run_again(kernel):
    kernel.run(f"def double(x):\n    print('started', flush=True)\n    while {LONG}: pass")
    stopped = kernel.run("double(1)", when_it_prints=kernel.manager.interrupt_kernel)
    assert stopped["error"] == "KeyboardInterrupt"
    text = kernel.run(DOUBLE, "check()")["text/plain"]
    assert ("Score: 10 / 10" in text, "skipped" in text) == (True, False)


def test_a_fault_is_placed_by_the_number_in_its_cells_prompt(kernel):
    cell = (
        "unused = 1\ndef double(x):\n    return x / 0\nprint([k for k in dir() if k[2:].isdigit()])"
    )
    number = max(int(name[2:]) for name in json.loads(kernel.run(cell)["stdout"].replace("'", '"')))
    assert f"cell {number}, line 3" in kernel.run("check(double)")["text/html"]


def test_the_kernel_is_unharmed_and_the_grader_stays_warm(kernel):
    state = (
        "import gc, os, signal, sys; print(sys.path, dict(os.environ), os.getcwd(), calls, "
        "gc.get_threshold(), signal.getsignal(signal.SIGTERM), 'autograder' in sys.modules)"
    )
    kernel.run("calls = []\ndef double(x):\n    calls.append(x)\n    return 2 * x")
    before = kernel.run(state)["stdout"]
    assert before.endswith("False\n")
    assert "double only" in kernel.run("check('double')")["text/html"]
    grader = kernel.family()[0]
    error = kernel.run("check('duoble')")
    assert "Nothing named 'duoble' is graded. Did you mean double?" in error["stderr"]
    assert (kernel.run(state)["stdout"], kernel.family()[0]) == (before, grader)
    grader.terminate()
    wait_until(lambda: grader.status() == psutil.STATUS_ZOMBIE)
    assert "Score: 10 / 10" in kernel.run("check()")["text/plain"]


def test_interrupting_a_check_spoils_nothing(kernel):
    kernel.run(f"def double(x):\n    while {LONG}: pass")
    alarm = "import os, threading; threading.Timer(0.3, os.kill, (os.getpid(), 2)).start()"
    assert kernel.run(f"{alarm}; check()")["error"] == "KeyboardInterrupt"
    assert "Score: 10 / 10" in kernel.run(DOUBLE, "check()")["text/plain"]


def test_a_kernel_that_dies_during_a_check_leaves_nothing(once, folder):
    with kernel_in(toy_kit(once, folder)) as kernel:
        kernel.run(IMPORT, DOUBLE, "check()", f"def double(x):\n    while {LONG}: pass")
        idle = set(kernel.family())
        kernel.client.execute("check()")
        wait_until(lambda: set(kernel.family()) - idle)


def test_program_11_shows_the_pages_feedback_and_its_lines_cost_nothing(dist, folder, page):
    kit = unzip(dist / "student-kit.zip", folder / "kit")
    with kernel_in(kit) as kernel:
        shown = kernel.run(TWO_MISTAKES, IMPORT, 'check("capture_85")')["text/html"]
        assert "Score: 30 / 30" in kernel.run(RIGHT, "check()")["text/plain"]
    page.set_content(f"<h1 id='theirs'>A notebook</h1>{shown}")
    text = page.inner_text(".feedback")
    assert ("capture_85 only: 0.5 / 6" in text, "shares of the squares" in text) == (True, True)
    assert page.eval_on_selector("img", "image => image.naturalWidth") > 0
    assert page.eval_on_selector("#theirs", "h => getComputedStyle(h).fontSize") == "32px"

    cells = [{"cell_type": "code", "source": each} for each in (RIGHT, IMPORT, "check()")]
    write(kit, {"p11.ipynb": json.dumps({"cells": cells})})
    results = graded_by(sys.executable, kit / "check.py").results
    assert {test["status"] for test in results["tests"]} == {"passed"}
    assert "check.py" not in feedback(results)
