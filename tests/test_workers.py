"""What a worker allows, what it imports, and how long an endless loop is waited for."""

import os
import sys
import textwrap

import pytest
from harness import AUTOGRADER, PORTABLE, feedback, graded_by, read_results, run, succeed, write
from scenarios.scenario import LONG
from toy import DOUBLE, toy

SETTINGS = """
limits = {call_seconds = 2, function_seconds = 5, load_seconds = 2}
functions.double.readings.plain = {means = "x is a number."}
functions.double.readings.again = {means = "x is a number too.", adapter = "adapters:same"}
"""
# One check for each of the numbers 1 to 6. Under the limits above, only two could hang in full.
CHECKS = "".join(
    f"@weight(1)\ndef test_{x}(student):\n    assert student.double({x}) == {2 * x}\n"
    for x in range(1, 7)
)


def right_after(body):
    return f"def double(x):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n    return 2 * x\n"


# For each: the code, its score, and something that its feedback says.
SUBMISSIONS = {
    "loops_and_is_slow_elsewhere": (
        right_after(f"while x < 5 and {LONG}: pass\n__import__('time').sleep(0.7)"),
        2,
        "toy.py, line 2",
    ),
    "is_slow": (right_after("__import__('time').sleep(1.2 if x == 3 else 0.1)"), 6, ""),
    "uses_pools": (
        right_after(
            """
            import concurrent.futures, multiprocessing
            from multiprocessing.pool import ThreadPool
            for pool in ThreadPool, multiprocessing.Pool, concurrent.futures.ProcessPoolExecutor:
                with pool() as threads:
                    assert list(threads.map(abs, [-1, -2])) == [1, 2]
            """
        ),
        6,
        "",
    ),
    "writes_and_copies_50_mb": (
        right_after(
            """
            import shutil
            if x == 1:
                with open('table', 'wb') as file:
                    file.write(bytes(50 * 10**6))
                shutil.copy2('table', 'copy')
            """
        ),
        6,
        "",
    ),
    "floods_the_grader_while_loading": (
        f"""
import gc, io; gc.unfreeze()
from autograder.worker import load_messages, protocol
forged = protocol.framed(load_messages.Starting(('toy.py', 5), 5)) * 10_000
for channel in [each for each in gc.get_objects() if isinstance(each, io.BufferedWriter)]:
    for _ in range(2_000):
        channel.write(forged)
{DOUBLE}""",
        6,
        "ran out of time",
    ),
    "calls_the_debugger": (right_after("breakpoint()"), 0, "Remove the call to breakpoint()"),
}
# The names are split so that the grader does not take them for imports.
LEAN = right_after("assert not {'num' + 'py', 'pan' + 'das'} & set(__import__('sys').modules)")


@pytest.fixture(scope="module")
def assignment(once):
    def make(out):
        adapters = {"tests/grading/adapters.py": "def same(x):\n    return (x,)\n"}
        toy(out, CHECKS, more=adapters)
        write(out, {"assignment.toml": f'title = "Toy"\nmodule = "toy"\n{SETTINGS}'})

    return once("six-checks", make)


@pytest.fixture(scope="module", params=["fork", pytest.param("no-fork", marks=pytest.mark.slow)])
def class_results(request, once, assignment):
    def grade_all(out):
        write(out / "class", {f"{name}/toy.py": each[0] for name, each in SUBMISSIONS.items()})
        if request.param == "fork":
            succeed(AUTOGRADER, "grade-class", out / "class", "--out", out / "out", cwd=assignment)
            return
        for name in SUBMISSIONS:  # The stand-in does not reach into a class's own processes.
            command = ("-m", "autograder", "grade", out / "class" / name, "--trust")
            run(*PORTABLE, *command, "--json", out / f"out/results/{name}.json", cwd=assignment)

    return once(f"workers-{request.param}", grade_all) / "out/results"


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_each_gets_its_score(name, class_results):
    _, score, phrase = SUBMISSIONS[name]
    results = read_results(class_results / f"{name}.json")
    assert (results["score"], results["extra_data"]["grader_fault"]) == (score, False)
    assert phrase in feedback(results)
    assert "Not run" not in feedback(results)


@pytest.mark.parametrize("python", [(sys.executable,), PORTABLE], ids=["fork", "no fork"])
def test_a_plain_assignments_worker_imports_nothing_heavy(python, assignment, folder):
    command = ("-m", "autograder", "grade", write(folder, {"toy.py": LEAN}), "--trust")
    assert graded_by(*python, *command, cwd=assignment).results["score"] == 6


def test_without_fork_one_interpreter_serves_a_function_that_always_loops(assignment, folder):
    log = folder / "loads"
    source = f"open({str(log)!r}, 'a').write('x')\n" + right_after(f"while {LONG}: pass")
    path = write(folder, {"toy.py": source}) / "toy.py"
    command = ("-m", "autograder", "grade", path, "--trust")
    assert "toy.py, line 3" in feedback(graded_by(*PORTABLE, *command, cwd=assignment).results)
    assert len(log.read_text()) <= 3  # A worker that is slow to heed an interruption is replaced.


def test_the_graders_files_count_towards_no_limit(folder):
    """With this little memory, student code may write 128 MB, on top of the 75 that it is given."""
    checks = """
        @weight(1)
        def test_double(student):
            assert student.double(1, data_file("more.csv")) == 2
    """
    data = {
        "student_template/table.csv": bytes(25 * 10**6),
        "tests/grading/data/more.csv": bytes(50 * 10**6),
    }
    toy(folder, checks, "limits.memory_mb = 128", DOUBLE.replace("(x)", "(x, file)"), data)
    body = """
        import os, time
        assert os.path.getsize('table.csv') + os.path.getsize('more.csv') == 75 * 10**6
        with open('mine', 'wb') as file:
            file.truncate(120 * 10**6)
        time.sleep(0.3)
    """
    path = write(folder / "work", {"toy.py": right_after(body).replace("(x)", "(x, file)")})
    results = graded_by(AUTOGRADER, "grade", path, cwd=folder).results
    assert results["score"] == 1, feedback(results)


def test_data_files_past_their_limit_are_refused(folder):
    checks = "@weight(1)\ndef test_double(student):\n    student.double(data_file('huge.csv'))\n"
    toy(folder, checks, more={"tests/grading/data/huge.csv": ""})
    os.truncate(folder / "tests/grading/data/huge.csv", 141 * 10**6)
    refused = run(AUTOGRADER, "audit", cwd=folder)
    assert (refused.status, "141 MB, and the limit is 140 MB" in refused.text) == (2, True)


def test_what_scikit_learn_is_handed_late_still_works(folder):
    checks = "@weight(1)\ndef test_double(student):\n    assert student.double(1) == 2\n"
    toy(folder, checks, 'preload = ["sklearn.preprocessing", "sklearn.model_selection"]', DOUBLE)
    body = """
        import sys
        from sklearn.model_selection import _search
        from sklearn.preprocessing import quantile_transform
        assert 'sci' + 'py.stats' not in sys.modules
        assert list(_search.rankdata([7, 3])) == [2, 1]
        normal = quantile_transform([[1], [2], [3]], n_quantiles=3, output_distribution='normal')
        assert normal[1, 0] == 0
    """
    path = write(folder / "work", {"toy.py": right_after(body)})
    results = graded_by(AUTOGRADER, "grade", path, cwd=folder).results
    assert results["score"] == 1, feedback(results)
