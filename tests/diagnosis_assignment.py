"""An assignment with a part of each kind, a right solution, and a way to spoil that."""

from harness import write
from toy import IMPORTS

SECRET = 987_654
RIGHT = """import numpy as np
from tools import squared

answer = sum([20, 22])


def total(values):
    result = 0
    for value in values:
        result += value
    return result


def mean(values):
    return total(values) / len(values)


def position(x, values):
    for index, value in enumerate(values):
        if x <= value:
            return index
    return len(values)


def digits(n):
    count = 1
    while n >= 10:
        n //= 10
        count += 1
    return count


def norm(x, y):
    return (squared(x) + squared(y)) ** 0.5


def centred(rows):
    means = rows.mean(axis=0)
    return rows - means


def best(values, key):
    return max(values, key=key)


def lines(name):
    with open(name) as file:
        return len(file.readlines())


class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items.pop()


def scaled(x, factor=100):
    return x * factor
"""
FILES = {
    "work.py": RIGHT,
    "tools.py": "def squared(x):\n    return x**2\n",
    "greet.py": "n = int(input())\nfor i in range(1, n + 1):\n    print('Hello', i)\n",
}
PARTS = ("answer", "total", "mean", "position", "digits", "norm", "centred", "best", "lines")
CHECKS = f"""
import unittest
from autograder.inputs import examples

LISTS = [[4, 1], [3, 5, 9], [10, 20, 7, 2], [6], [8, 8, 1]]

@weight(1)
def test_answer(student):
    assert_same(student.answer, 42)

@weight(1)
@examples(values=LISTS)
def test_total(student, reference, values):
    assert_same(student.total(values), reference.total(values))

@weight(1)
@examples(values=LISTS)
def test_mean(student, reference, values):
    assert_same(student.mean(values), reference.mean(values))

@weight(1)
@examples(x=[0, 2, 4, 9, 6])
def test_position(student, reference, x):
    assert_same(student.position(x, [1, 3, 5, 7]), reference.position(x, [1, 3, 5, 7]))

@weight(1)
@examples(x=[1, 3, 7])
def test_position_of_ties(student, reference, x):
    assert_same(student.position(x, [1, 3, 5, 7]), reference.position(x, [1, 3, 5, 7]))

@weight(1)
def test_position_in_nothing(student):
    assert_same(student.position(3, []), 0)

@weight(1)
@examples(n=[5, 10, 99, 4321, 100])
def test_digits(student, reference, n):
    assert_same(student.digits(n), reference.digits(n))

@weight(1)
@visibility("hidden")
def test_digits_hidden(student):
    assert_same(student.digits({SECRET}), 6)

@weight(1)
@hide_errors("Not right.")
def test_digits_withheld(student):
    assert_same(student.digits({SECRET + 1}), 6)

@weight(1)
@examples(x=[3, 5, 8, 1, 2, 6, 9, 7], y=[4, 12, 15, 7, 9, 5, 2, 11])
def test_norm(student, reference, x, y):
    assert_same(student.norm(x, y), reference.norm(x, y))

@weight(1)
@examples(height=[2, 3, 4, 5])
def test_centred(student, reference, height):
    rows = np.arange(height * 3.0).reshape(height, 3) ** 2
    assert_same(student.centred(rows), reference.centred(rows))

@weight(1)
def test_best(student):
    assert_same(student.best([1, 5, 3], lambda x: -x), 1)

@weight(1)
def test_lines(student):
    assert_same(student.lines(data_file("a.txt", "one\\ntwo\\n")), 2)

@weight(1)
@examples(n=[1, 2, 3, 5])
def test_greet(student, reference, n):
    ours, theirs = (observed(each.greet, stdin=f"{{n}}\\n") for each in (student, reference))
    assert_same(ours.stdout, theirs.stdout)

@weight(1)
@examples(arguments=[(3,), (7,), (2, 5), (4, 9)])
def test_scaled(student, reference, arguments):
    assert_same(student.scaled(*arguments), reference.scaled(*arguments))

from work import Stack

class TestStack(unittest.TestCase):
    @weight(1)
    def test_stack(self):
        one, other = Stack(), Stack()
        one.push(1)
        one.push(20)
        other.push(3)
        self.assertEqual(one.pop(), 20)
"""
KNOWN_MISTAKE = '''"""Counted from one, and past equal values."""


def position(x, values):
    return sum(value <= x for value in values) + 1
'''


def assignment(folder, settings=""):
    parts = "".join(f"[functions.{name}]\n" for name in (*PARTS, "scaled", "Stack"))
    parts += '[functions.greet]\nscript = true\nmodule = "greet"\n[limits]\ncall_seconds = 2\n'
    return write(
        folder,
        {
            "assignment.toml": f'title = "Slips"\nmodule = "work"\n{settings}\n{parts}',
            **{f"reference_solution/{name}": source for name, source in FILES.items()},
            "reference_solution/mistakes/known.py": KNOWN_MISTAKE,
            "student_template/work.py": "def total(values):\n    pass\n",
            "tests/grading/test_work.py": IMPORTS + CHECKS,
        },
    )


def spoiled(*changes):
    """The solution's files, with each old text replaced by the new one that follows it."""
    files = dict(FILES)
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        (name,) = [name for name, source in files.items() if old in source]
        files[name] = files[name].replace(old, new, 1)
    return files
