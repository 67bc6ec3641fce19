"""An endless loop is stopped as soon as that is certain, and slow code is never taken for one."""

import textwrap

import pytest
from harness import AUTOGRADER, PORTABLE, feedback, graded_by, read_results, succeed, write
from toy import toy

pytestmark = pytest.mark.slow

# One check for each of the numbers 1 to 4. Under these limits, only one could hang in full.
CHECKS = "".join(
    f"@weight(1)\ndef test_{x}(student):\n    assert student.double({x}) == {2 * x}\n"
    for x in range(1, 5)
)
LIMITS = "limits = {call_seconds = 3, function_seconds = 5}"
HEADER = """import collections, datetime, inspect, itertools, sys, threading, time
import numpy as np
N = 3_000_000
"""
PROVEN = "a loop that can never end"

# Each is run for x = 1 and 2 only, and is stopped by call_seconds if nothing sooner does it.
ENDLESS = {
    "empty": "while True: pass",
    "empty_on_two_lines": "while 1:\n    continue",
    "on_one_line": "while x: x += 0",
    "no_step": "i, found = 0, []\nwhile i < 3:\n    found.append(i)\n    print(i)",
    "step_in_one_branch": "i = 0\nwhile i < 900:\n    if i < 800:\n        i += 1",
    "tally": "count, a = 0, np.ones(5)\nwhile a.sum() < 85:\n    count = count + 1",
    "cycle": "n = 0\nwhile n != 5:\n    n = (n + 2) % 6",
    "outer_loop": "while x:\n    j = 0\n    while j < 40:\n        j += 1",
    "in_a_helper": "def wait(f):\n    while f():\n        time.sleep(0.001)\nwait(lambda: True)",
    "text_tally": "s, t = '', 1\nwhile x:\n    s = '1' + s\n    t *= 1\n    print(f'{t}')",
    "asking": "while True:\n    try:\n        input('?')\n        break\n    except:\n        pass",
    "caught": "try:\n    while True:\n        pass\nexcept:\n    pass",
}
# Each ends in under a second or so, though little or nothing in its own frame changes meanwhile.
FINITE = {
    "clock": "end = time.time() + 0.5\nwhile time.time() < end: pass",
    "date": "f = getattr(datetime.datetime, 'no' + 'w')\nend = f() + datetime.timedelta(0, 0.5)\n"
    "while f() < end: pass",
    "counter": "i = 0\nwhile i < 2 * N:\n    i += 1",
    "growing_list": "items = []\nwhile len(items) < N:\n    items.append(0)",
    "alias": "items = alias = []\nwhile len(alias) < N:\n    items.append(0)",
    "class_attribute": "class C: n = 0\nwhile C.n < N:\n    C.n += 1",
    "closure": "n = 0\ndef more(): return n < N\nwhile more():\n    n += 1",
    "default": "def more(n=[0]):\n    n[0] += 1\n    return n[0] < N\nwhile more(): pass",
    "global": "def more():\n    global N\n    N -= 1\n    return N\nwhile more(): pass",
    "iterator": "ones = itertools.repeat(1, N)\nwhile next(ones, 0): pass",
    "generator": "def ones():\n    while True:\n        yield 1\n"
    "sum(itertools.islice(ones(), 4 * N))",
    "entered_again": "for _ in [0] * N:\n    i = 0\n    while i < 1:\n        i += 1",
    "comprehension": "while any([y for y in [0] * 4 * N]): pass",
    "chance": "np.random.seed(1)\nwhile np.random.random() > 1e-6: pass",
    "thread": "done = []\nthreading.Timer(0.5, done.append, [1]).start()\nwhile not done: pass",
    "library_clock": "end = np.datetime64('now') + 2\nwhile np.datetime64('now') < end: pass",
    "eval": "i = 0\nwhile eval('i < 60_000'):\n    i += 1",
    "raising_append": "class Full(list):\n    def append(self, n):\n"
    "        self += [1 / (N - len(self))]\n"
    "s = Full()\ntry:\n    while True:\n        s.append(0)\nexcept ZeroDivisionError: pass",
    "unpickled_state": "class T(collections.defaultdict): pass\nt = T()\nt.n = 0\n"
    "while t.n < 2 * N:\n    t.n += 1",
    "deep_value": "sys.setrecursionlimit(10**6)\ni, path = 0, ()\n"
    "while i < N:\n    path, i = (0, path) if i < 300_000 else path, i + 1",
    "deep_call": "def down(n):\n    if n: return down(n - 1)\n"
    "    while n < 2 * N:\n        n += 1\n"
    "down(sys.getrecursionlimit() - len(inspect.stack()) - 8)",
    "long_round": "while (\n    time.sleep(0.2) or\n    abs(time.sleep(0.2) or 0)\n):\n    pass",
}


def right_after(body, when="True"):
    indented = textwrap.indent(body, " " * 8)
    return f"{HEADER}def double(x):\n    if {when}:\n{indented}\n    return 2 * x\n"


SUBMISSIONS = {
    **{name: right_after(body, "x < 3") for name, body in ENDLESS.items()},
    **{name: right_after(body, "x == 1") for name, body in FINITE.items()},
    # Too slow for the first check, and on the same line slow, but in time, for the next two.
    "too_slow_once": right_after(
        "end = time.time() + [0, 9, 0.3, 0.7, 0][x]\nwhile time.time() < end: pass"
    ),
    # Were the look to go on through its helper, that would take about twice as long.
    "not_traced_for_long": right_after(
        "def work():\n    for n in range(3 * N): pass\n    return sys.gettrace()\n"
        "while x == 1 and work():\n    return 0"
    ),
    "unprovable": right_after("while x < 4 and time.process_time() < 200: pass"),
}


@pytest.fixture(scope="module")
def graded(once):
    def make(out):
        toy(out, CHECKS, LIMITS)
        write(out / "class", {f"{name}/toy.py": source for name, source in SUBMISSIONS.items()})
        succeed(AUTOGRADER, "grade-class", out / "class", "--out", out / "out", cwd=out)

    return once("endless-loops", make)


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_loop_is_recognised(name, graded):
    results = read_results(graded / f"out/results/{name}.json")
    assert results["score"] == 2
    assert PROVEN in feedback(results)
    assert "ran out of time" not in feedback(results)
    assert "toy.py, line" in feedback(results)


@pytest.mark.parametrize("name", [*FINITE, "not_traced_for_long"])
def test_a_slow_loop_is_not_taken_for_an_endless_one(name, graded):
    results = read_results(graded / f"out/results/{name}.json")
    assert results["score"] == 4, feedback(results)


@pytest.mark.parametrize(("name", "score"), [("too_slow_once", 3), ("unprovable", 1)])
def test_a_call_that_runs_out_of_time_costs_no_other_check(name, score, graded):
    results = read_results(graded / f"out/results/{name}.json")
    assert results["score"] == score
    assert "ran out of time" in feedback(results)
    assert "Not run" not in feedback(results)


def test_without_fork_an_endless_loop_is_recognised_and_costs_no_interpreter(graded, folder):
    log = folder / "loads"
    source = f"open({str(log)!r}, 'a').write('x')\n{SUBMISSIONS['no_step']}"
    command = ("-m", "autograder", "grade", write(folder, {"toy.py": source}), "--trust")
    results = graded_by(*PORTABLE, *command, cwd=graded).results
    assert (results["score"], log.read_text()) == (2, "x")
    assert PROVEN in feedback(results)
