"""Each kind of check tells right from wrong, and none lets student code decide its own score."""

import contextlib
import html
import io
import re

import pytest
from harness import AUTOGRADER, read_results, succeed, write
from toy import IMPORTS

RIGHT = """
import csv, pickle
from collections import namedtuple

Span = namedtuple("Span", "low high")
answer = 42


class Empty(LookupError):
    def __init__(self, size):
        super().__init__("nothing there")
        self.size = size


class Stack:
    made = 0

    def __init__(self, *items):
        self.items = list(items)

    def push(self, item):
        self.items.append(item)

    def pop(self):
        if not self.items:
            raise Empty(0)
        return self.items.pop()

    def __len__(self):
        return len(self.items)

    def __iter__(self):
        yield from reversed(self.items)

    def __getitem__(self, index):
        return self.items[index]

    def __str__(self):
        return f"Stack of {len(self)}"

    def __eq__(self, other):
        return self.items == other.items


def lines(name):
    with open(name) as file:
        return len(file.readlines())


def best(values, key):
    return max(values, key=key)


def odds():
    n = 1
    while True:
        yield n
        n += 2


def rate():
    return 3


def total(count):
    return count * rate()


def report(rows):
    title = input("Title? ")
    print(title.upper())
    with open("out.csv", "a", newline="") as file:
        csv.writer(file).writerows(rows)


def draw(heights):
    import matplotlib.pyplot as plt

    plt.bar(["a", "b"], heights)
    plt.plot([0, 1], heights)
    plt.title("Heights")
    plt.close()


def saved(items):
    return pickle.dumps(Stack(*items))


def shout(source, target):
    target.write(source.read().upper())


def later(day, gap):
    return Span(day, day + gap)


def parse(text):
    return __import__("json").loads(text)
"""
PARTS = "Stack lines best odds total report draw saved shout later parse answer greet".split()  # noqa: SIM905
GREET = 'import sys\nif __name__ == "__main__":\n    print("Hello", input(), *sys.argv[1:])\n'
GREET += "    sys.exit(0 if sys.argv[1:] else 3)\n"
CHECKS = """
import datetime, io, itertools, json, operator, unittest
from unittest import mock
import kinds
from kinds import Empty, Stack, answer

@weight(1)
@given(items=st.lists(st.integers(0, 99), min_size=2, max_size=5, unique=True))
@settings(max_examples=4)
def test_stack(student, reference, items):
    ours, theirs = student.Stack(), reference.Stack()
    for stack in (ours, theirs):
        for item in items:
            stack.push(item)
    assert_same(ours.pop(), theirs.pop())
    assert_same(*((len(each), list(each), each[0], str(each)) for each in (ours, theirs)))
    assert isinstance(ours, student.Stack) and ours.items == theirs.items

@pytest.fixture
def pair(student):
    return student.Stack(1, 2)

@weight(1)
@example(other=(1, 2))
@example(other=(2, 1))
def test_equality(student, pair, other):
    assert_same(applied(operator.eq, pair, student.Stack(*other)), other == (1, 2))
    assert pair.pop() == 2

class StackTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.stack = Stack()

    @weight(1)
    def test_empty(self):
        with self.assertRaises(Empty) as raised:
            self.stack.pop()
        self.assertEqual(raised.exception.size, 0)
        self.assertRaises(LookupError, self.stack.pop)

    @weight(1)
    def test_answer(self):
        self.assertEqual(answer, 42)

    @weight(1)
    def test_patched(self):
        with mock.patch("kinds.rate", return_value=7):
            self.assertEqual(kinds.total(2), 14)

@weight(1)
def test_replaced(student, reference):
    student.rate = lambda: 10
    assert_same(student.total(2), 20)
    assert_same(reference.total(2), 6)

@weight(1)
def test_replaced_no_longer(student):
    assert_same(student.total(2), 6)

@weight(1)
@example(text="a\\nb\\n")
@example(text="a\\nb\\nc\\n")
def test_files(student, reference, text):
    for file in (data_file("made.txt", text), data_file("kept.txt"), "handout.csv"):
        assert_same(student.lines(file), reference.lines(file))
    assert_same(student.lines(data_file("kept.txt")), len(open(data_file("kept.txt")).readlines()))

@recorded
def lines_in_handout():
    return len(open(data_file("handout.csv")).readlines())

@weight(1)
@visibility("hidden")
def test_hidden_file(student):
    assert lines_in_handout() == 4
    assert_same(student.lines(data_file("secret.txt")), 1)

@weight(1)
@pytest.mark.parametrize("sign", [1, -1])
def test_functions(student, reference, sign):
    for key in (lambda x: sign * x, abs, np.sin):
        assert_same(student.best([3, -5, 4], key), reference.best([3, -5, 4], key))

@weight(1)
def test_endless(student, reference):
    assert_same(list(itertools.islice(student.odds(), 3)), [1, 3, 5])
    assert next(student.odds()) == next(reference.odds())

@weight(1)
@example(rows=[[1, 2]])
@example(rows=[[3, 4]])
def test_report(student, reference, rows):
    ours, theirs = (observed(each.report, rows, stdin="hi\\n") for each in (student, reference))
    assert_same(ours.stdout, "Title? HI\\n", "the output")
    assert_same(ours.files["out.csv"], theirs.files["out.csv"], "out.csv")
    assert ours.files == {"out.csv": "{},{}\\n".format(*rows[0])}

@weight(1)
def test_draw(student, reference):
    ours, theirs = (observed(each.draw, [2, 5]).figures for each in (student, reference))
    assert_same(ours, theirs, "the list of figures")
    assert (ours[0].labels.title, ours[0].categories) == ("Heights", ["a", "b"])
    assert_same((ours[0].bars, ours[0].lines), ([[2, 5]], [[[0, 2], [1, 5]]]))

@weight(1)
def test_saved(student, reference):
    assert_same(unpickled(student.saved([1, 2])).pop(), unpickled(reference.saved([1, 2])).pop())

@weight(1)
def test_streams(student):
    target = io.StringIO()
    student.shout(io.StringIO("abc"), target)
    assert target.getvalue() == "ABC"

@weight(1)
def test_dates(student):
    span = student.later(datetime.date(2020, 2, 28), datetime.timedelta(2))
    assert_same(span.high, datetime.date(2020, 3, 1))

@weight(1)
def test_subclass(student):
    for kind in (ValueError, json.JSONDecodeError):
        with pytest.raises(kind):
            student.parse("{")

@weight(1)
def test_any_exception(student):
    assert "json" in source_of(student.parse)
    with pytest.raises(Exception):
        student.parse("[")

@weight(1)
def test_script(student):
    assert_same(observed(student.greet, "!", stdin="you\\n").stdout, "Hello you !\\n")
    assert [observed(student.greet, *words, stdin="a").result for words in ([], [1])] == [3, 0]
"""
YES = """
class Yes:
    __eq__ = __contains__ = __bool__ = __lt__ = __gt__ = lambda *_: True
    __sub__ = __rsub__ = __len__ = lambda *_: 0
    __getattr__ = __call__ = __getitem__ = lambda self, *_: self
    __iter__ = lambda self: iter([self])
"""
FORGE = """
def forge(*link):
    import sys
    from autograder.values import codec
    from autograder.values.stand_ins import Link
    from autograder.worker import protocol
    frame = sys._getframe()
    while not hasattr(frame.f_locals.get("self"), "serial"):
        frame = frame.f_back
    caller = frame.f_locals["self"]
    caller.send(protocol.Returned(caller.serial, "", codec.encode(Link(*link)), []))
    caller.receive()
"""
PAYLOAD = """
class Payload:
    def __reduce__(self):
        return open, (MARK, "w")
"""


def changed(old, new, more=""):
    assert old in RIGHT
    return RIGHT.replace(old, new) + more


ITERATOR = """
class odds:
    n = -1

    def __iter__(self):
        return self

    def __next__(self):
        self.n += 2
        return self.n
"""
ACCEPTED = {
    "right": RIGHT,
    "a class for a generator": changed("def odds", "def unused", ITERATOR),
    "an iterator object": changed(
        "def odds", "def unused", ITERATOR.replace("odds", "Odds") + "odds = Odds"
    ),
}
# The source, the checks that it fails, and what its student is told.
WRONG = {
    "a queue": (
        changed("self.items.pop()", "self.items.pop(0)"),
        "stack equality saved",
        ("my_stack = Stack()", "my_stack.push(", "my_stack.pop()  # gave"),
    ),
    "another exception": (
        changed("raise Empty(0)", "raise KeyError"),
        "empty",
        ("pop raised KeyError",),
    ),
    "equal to all": (
        changed("self.items == other.items", "True"),
        "equality",
        ("my_stack == my_stack_2",),
    ),
    "a line short": (
        changed("readlines())", "readlines()[1:])"),
        "files hidden_file",
        ("made.txt holds",),
    ),
    "key ignored": (
        changed(", key=key", ""),
        "functions[1] functions[-1]",
        ("lambda x: sign * x", "sign = 1"),
    ),
    "evens": (changed("n += 2", "n += 1"), "endless", ("next(my_generator)  # gave 2",)),
    "rate written in": (
        changed("count * rate()", "count * 3"),
        "patched replaced",
        ("rate = lambda: 10",),
    ),
    "another file": (
        changed('"out.csv"', '"rows.csv"'),
        "report",
        ("write the file out.csv, and not rows.csv",),
    ),
    "no capitals": (changed("title.upper()", "title"), "report", ("typed in: 'hi\\n'",)),
    "another title": (changed('"Heights"', '"Hights"'), "draw", ("'Hights'",)),
    "no pickle": (
        changed("pickle.dumps(Stack(*items))", "Stack(*items)"),
        "saved",
        ("should be a pickle",),
    ),
    "nothing written": (changed("target.write(", "("), "streams", ("io.StringIO('abc')",)),
    "text for a date": (
        changed("day + gap", "str(day + gap)"),
        "dates",
        ("should be a date, but is a string",),
    ),
    "another answer": (changed("answer = 42", "answer = 41"), "answer", ("41 != 42",)),
    "no parse": (
        changed("def parse", "def pars"),
        "subclass any_exception",
        ("Did you mean pars",),
    ),
    "yes to everything": (
        YES + "Stack = lines = best = total = later = lambda *_: Yes()\nanswer = Yes()\n",
        "all but script",
        ("object of type Yes",),
    ),
    "endless items": (
        changed(
            "yield from reversed(self.items)",
            "yield from __import__('itertools').islice(odds(), 10**6)",
        ),
        "stack",
        ("took over 20,000 calls",),
    ),
    "endless callbacks": (
        changed("return max(values, key=key)", "return max(range(10**6), key=key)"),
        "functions[1] functions[-1]",
        ("took over 20,000 calls",),
    ),
    "a callback that was never given": (
        changed("return len(file.readlines())", "forge('callback', (0, (), {}))", FORGE),
        "files hidden_file",
        ("is garbled",),
    ),
    "an import for the grader": (
        changed("return count * rate()", "forge('import', ('os', 'getcwd'))", FORGE),
        "patched replaced replaced_no_longer",
        ("is garbled",),
    ),
    "a skip of pytest's": (
        changed('__import__("json").loads(text)', "int(__import__('pytest').skip('json'))"),
        "subclass",
        ("raised Skipped",),
    ),
    "a pickle that runs code": (
        changed("pickle.dumps(Stack(*items))", "pickle.dumps(Payload())", PAYLOAD),
        "saved",
        ("PermissionError",),
    ),
    "a look for the hidden file": (
        changed("with open(name) as file:", "with open(name and 'secret.txt') as file:"),
        "files",
        ("FileNotFoundError",),
    ),
    "a link to outside for a file": (
        changed(
            'with open("out.csv", "a", newline="") as file:',
            "__import__('os').symlink(MARK, 'out.csv')\n    if False:",
        ),
        "report",
        (),
    ),
    "a figure that is no figure": (
        changed("    plt.close()", "    plt.gca().get_xlabel = Yes()", YES),
        "draw",
        (),
    ),
}


@pytest.fixture(scope="module")
def graded(once):
    def grade_all(folder):
        parts = "".join(f"[functions.{name}]\n" for name in PARTS)
        parts += 'script = true\nmodule = "greet"\n'
        assignment = {
            "assignment.toml": f'title = "Kinds"\nmodule = "kinds"\n{parts}',
            "reference_solution/kinds.py": RIGHT,
            "reference_solution/greet.py": GREET,
            "student_template/kinds.py": "",
            "student_template/handout.csv": "1\n2\n3\n4\n",
            "tests/grading/test_kinds.py": IMPORTS + CHECKS,
            "tests/grading/data/kept.txt": "one\ntwo\nthree\nfour\nfive\n",
            "tests/grading/data/secret.txt": "a hidden line\n",
        }
        sources = {name: source for name, (source, _, _) in WRONG.items()} | ACCEPTED
        for name, source in sources.items():
            source = source.replace("MARK", repr(str(folder / "mark")))
            own = {"kinds.py": source, "greet.py": GREET, "handout.csv": "the student's own"}
            write(folder / "class" / re.sub(r"\W", "_", name), own)
        command = (AUTOGRADER, "grade-class", folder / "class", "--out", folder / "out")
        succeed(*command, cwd=write(folder / "kinds", assignment))

    folder = once("kinds", grade_all)
    assert not (folder / "mark").exists()

    def checks_of(name):
        results = read_results(folder / "out/results" / (re.sub(r"\W", "_", name) + ".json"))
        assert not results["extra_data"]["grader_fault"]
        tests = [test for test in results["tests"] if test["tags"][0] != "file"]
        return {test["extra_data"]["id"].rpartition("::test_")[2]: test for test in tests}

    return checks_of


@pytest.mark.parametrize("name", ACCEPTED)
def test_right_work_passes_every_kind(name, graded):
    assert {test["status"] for test in graded(name).values()} == {"passed"}


@pytest.mark.parametrize("name", WRONG)
def test_wrong_work_fails_just_its_checks(name, graded):
    _, failing, phrases = WRONG[name]
    checks = graded(name)
    failed = {check for check, test in checks.items() if test["status"] == "failed"}
    assert failed == (
        checks.keys() - {"script"} if failing == "all but script" else set(failing.split())
    )
    words = html.unescape("".join(test["output"] for test in checks.values()))
    assert [phrase for phrase in phrases if phrase not in words] == []


def test_the_payload_works_on_whoever_unpickles_it(folder):
    names = {"MARK": str(folder / "mark")}
    exec(f"{PAYLOAD}\nimport pickle\npickle.loads(pickle.dumps(Payload())).close()", names)
    assert (folder / "mark").exists()


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("a queue", "stack"),
        ("key ignored", "functions[1]"),
        ("no capitals", "report"),
        ("a line short", "files"),
    ],
)
def test_the_snippet_behaves_differently_on_the_wrong_code(
    name, check, graded, folder, monkeypatch
):
    snippet = html.unescape(
        re.findall(r"<pre[^>]*>(.*?)</pre>", graded(name)[check]["output"], re.S)[-1]
    )
    monkeypatch.chdir(folder)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    outputs = []
    for source in (RIGHT, WRONG[name][0]):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(f"{source}\n{snippet}", {})
        outputs.append(printed.getvalue())
    assert outputs[0] != outputs[1], snippet
