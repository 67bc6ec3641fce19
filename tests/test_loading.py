"""What loaded code finds: the results of magics, and files that no earlier case has changed."""

import json

import pytest
from batch import results_by_name
from harness import feedback
from toy import toy

CHECKS = """
@weight(1)
@given(x=st.integers(1, 99))
@settings(max_examples=4)
def test_observed(student, x):
    assert observed(student.double, x).result == 2 * x

@weight(1)
@given(x=st.integers(1, 99))
@settings(max_examples=4)
def test_plain(student, x):
    assert student.double(-x) == -2 * x
"""
DOUBLE = "def double(x):\n    return TWO * x"
# Each is right only if the files are as the template has them when the call begins.
DAMAGES = {
    "overwritten": "open('two.txt', 'w').write('3')",
    "appended to, twice": "for _ in 'ab': print(0, file=open('two.txt', 'a'), flush=True)",
    "changed through a Path": "pathlib.Path('data/../two.txt').resolve().write_text('3')",
    "emptied": "open('two.txt', 'r+').truncate(0)",
    "deleted": "os.remove('two.txt')",
    "replaced": "open('new', 'w').write('3'); os.replace('new', 'two.txt')",
    "replaced by a folder": "os.remove('two.txt'); os.makedirs('two.txt/inner')",
    "a folder deleted": "shutil.rmtree('data')",
    "a folder renamed": "os.rename('data', f'data{os.urandom(4).hex()}')",
    "a folder made under observed": "x > 0 and (os.mkdir('out'), open('out/a', 'x'))",
}
DAMAGING = """import os, pathlib, shutil
def double(x):
    two = int(open('two.txt').read()) * int(open('data/one.txt').read())
    {}
    return two * x
"""
MAGICS = {
    "%timeit -o": "t = %timeit -o sum(range(9))\nTWO = round(2 * t.average / t.best + t.stdev)",
    "%timeit with other options": "t = %timeit -n 5 -r3 -qo y = 1\nTWO = 1 + len(t.timings[:1])",
    "%timeit -o in a function": (
        "def f(n):\n    t = %timeit -o -q sum(range(n))\n    return t.best\nTWO = 1 + (f(9) > 0)"
    ),
    "%timeit -v": "%timeit -v t -n1 1 + 1\nTWO = 1 + (t.worst > 0)",
    "%timeit alone runs nothing": "TWO = 2\n%timeit -n 1 1 / 0",
    "%%timeit -o, exported": (
        "t = get_ipython().run_cell_magic('timeit', '-o n = 9', 'sum(range(n))')\n"
        "TWO = 1 + (t.best > 0)"
    ),
    "%pwd": "here = %pwd\nTWO = int(open(here + '/two.txt').read())",
    "%env": "%env A=2\na = %env A\nTWO = int(a)",
    "!ls": "a = !ls data\nb = !ls *.txt\nTWO = int(open(b[0]).read()) * a.count('one.txt')",
}
UPLOADS = {name: {"toy.py": DAMAGING.format(line)} for name, line in DAMAGES.items()} | {
    name: {
        "toy.ipynb": json.dumps(
            {"cells": [{"cell_type": "code", "source": cell} for cell in (code, DOUBLE)]}
        )
    }
    for name, code in MAGICS.items()
}


@pytest.fixture(scope="module")
def results(once):
    def make(folder):
        data = {"student_template/two.txt": "2", "student_template/data/one.txt": "1"}
        toy(folder, CHECKS, "[file_checks]\nloads = 1\n", more=data)

    return results_by_name(once, "loading", make, UPLOADS)


@pytest.mark.parametrize("name", UPLOADS)
def test_it_earns_full_marks(name, results):
    assert results[name]["score"] == 3, feedback(results[name])
