"""Each kind of check through run_autograder, at a size and at ten times that size."""

import json
import textwrap

from benchmarks.bench import Bench, deploy, row, run_autograder
from benchmarks.measure import seconds_and_megabytes

CHECK_START = """
from gradescope_utils.autograder_utils.decorators import weight
from autograder.checks import assert_same, data_file, observed

@weight(1)
def test_it(student, reference):
"""
TABLE = """import numpy as np, pandas as pd
frame = pd.DataFrame({{'a': np.arange({n} // 16.0), 'b': 1.5}})"""
# The solution, the body of its check, and the smaller size.
KINDS = {
    "{n:,} method calls": (
        "class part(list):\n    def put(self, item):\n        self.append(item)",
        "made = student.part()\nfor item in range({n}):\n    made.put(item)\n"
        "assert len(made) == {n}",
        1_000,
    ),
    "A function argument called {n:,} times": (
        "def part(count, function):\n    return sum(map(function, range(count)))",
        "assert_same(*(each.part({n}, lambda x: 2 * x) for each in (student, reference)))",
        1_000,
    ),
    "A data file of {megabytes} MB": (
        "def part(name):\n    with open(name) as file:\n        return sum(1 for _ in file)",
        "assert_same(*(each.part(data_file('large.txt')) for each in (student, reference)))",
        5_000_000,
    ),
    "A table of {megabytes} MB, in and out": (
        "def part(frame):\n    return frame + 1",
        TABLE + "\nassert_same(student.part(frame), reference.part(frame))",
        5_000_000,
    ),
    "{megabytes} MB printed, and as much written": (
        "def part(size):\n    print('x' * size)\n    open('out.txt', 'w').write('y' * size)",
        "seen = observed(student.part, {n})\n"
        "assert len(seen.stdout) - 1 == len(seen.files['out.txt']) == {n}",
        5_000_000,
    ),
    "A figure of {n:,} points": (
        "import matplotlib.pyplot as plt\n"
        "def part(count):\n    plt.scatter(range(count), range(count))",
        "assert_same(*(observed(each.part, {n}).figures for each in (student, reference)))",
        10_000,
    ),
}


def run(bench: Bench) -> None:
    for title, (solution, body, size) in KINDS.items():
        for n in (size, 10 * size):
            check = textwrap.indent(body.format(n=n), "    ")
            files = {
                "assignment.toml": 'title = "Kind"\nmodule = "kind"\n[functions.part]\n',
                "reference_solution/kind.py": solution,
                "student_template/kind.py": "def part():\n    raise NotImplementedError\n",
                "tests/grading/test_kind.py": CHECK_START + check,
                "tests/grading/data/large.txt": f"{'x' * 99}\n" * (n // 100),
            }
            assignment = bench.new_folder()
            for name, text in files.items():
                (assignment / name).parent.mkdir(parents=True, exist_ok=True)
                (assignment / name).write_text(text)
            deployed = deploy(assignment, bench.new_folder())
            (deployed / "submission/kind.py").write_text(solution)
            elapsed, memory = seconds_and_megabytes(run_autograder(deployed), 0.05)
            if json.loads((deployed / "results/results.json").read_bytes())["score"] != 1:
                raise RuntimeError(f"The right solution failed: {title}")
            row(title.format(n=n, megabytes=n // 10**6), f"{elapsed:.2f} s, {memory:.0f} MB")
