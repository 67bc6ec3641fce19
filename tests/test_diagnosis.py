"""A wrong answer is traced to its line, truly and repeatably, and no score depends on that."""

import ast
import html
import json
import re
import sys

import pytest
from diagnosis_assignment import FILES, SECRET, assignment, spoiled
from harness import (
    AUTOGRADER,
    PORTABLE,
    ROOT,
    Gradescope,
    feedback,
    graded_by,
    read_results,
    succeed,
    unzip,
    write,
)

from autograder.feedback.diagnosis.slips import SLIPS

SEARCH = FILES["work.py"].partition("def position(x, values):\n")[2].partition("\n\n")[0]
# For each: the files, the part that fails, the kind of slip, and the text of the faulty line.
LOCATED = {
    "boundary": (spoiled("x <= value", "x < value"), "position", "boundary", "if x < value:"),
    "return in loop": (
        spoiled("    return result", "        return result"),
        *("total", "one round", "return result"),
    ),
    "overwritten": (spoiled("result +=", "result ="), "total", "overwrites", "result = value"),
    "axis": (spoiled("axis=0", "axis=1"), "centred", "axis", "means = rows.mean(axis=1)"),
    "variable": (spoiled("sum([20", "max([20"), "answer", "function", "answer = max([20, 22])"),
    "callback": (
        spoiled("max(values", "min(values"),
        "best",
        "function",
        "return min(values, key=key)",
    ),
    "file": (spoiled("readlines", "read"), "lines", "function", "return len(file.read())"),
    "method": (spoiled("items.pop()", "items[0]"), "Stack", "index", "return self.items[0]"),
    "class variable": (
        spoiled("def __init__(self):\n        self.items = []", "items = []"),
        *("Stack", "class variable", "items = []"),
    ),
    "misspelt": (
        spoiled("rows.mean(", "rows.maen("),
        *("centred", "misspelt", "means = rows.maen(axis=0)"),
    ),
    "endless": (
        spoiled("        n //= 10\n", "        n = abs(n)\n"),
        *("digits", "endless loop", "while n >= 10:"),
    ),
    "earlier call": (
        spoiled(
            "def total(values):\n    result = 0",
            "result = 0\ndef total(values):\n    global result",
        ),
        *("total", "earlier call", "result = 0"),
    ),
    "two slips": (
        spoiled("x <= value", "x < value", "return len(values)\n", "return len(values) - 1\n"),
        *("position", "two slips", "return len(values) - 1"),
    ),
    "empty": (
        spoiled(
            SEARCH,
            "    gaps = [values[0] < x] + [v < x for v in values[1:]]\n    return sum(gaps)\n",
        ),
        *("position", "empty input", "gaps = [values[0] < x] + [v < x for v in values[1:]]"),
    ),
    "comprehension": (
        spoiled(SEARCH, "    return len([i for i in range(len(values)) if i < x])\n"),
        *("position", "position or item", "return len([i for i in range(len(values)) if i < x])"),
    ),
    "default": (
        spoiled("def scaled(x, factor=100)", "def scaled(x, factor=37)"),
        *("scaled", "default", "def scaled(x, factor=37):"),
    ),
    "no default": (
        spoiled("def scaled(x, factor=100)", "def scaled(x, factor)"),
        *("scaled", "exception", "def scaled(x, factor):"),
    ),
    "nested steps": (
        spoiled("(squared(x) + squared(y)) ** 0.5", "(np.array([x, y]).sum() ** 2) ** 0.5"),
        *("norm", "brackets", "return (np.array([x, y]).sum() ** 2) ** 0.5"),
    ),
    "set wrongly": (
        spoiled("    return x * factor", "    by = np.pi\n    return x * by"),
        *("scaled", "set wrongly", "by = np.pi"),
    ),
    "line of a chain": (
        spoiled("rows.mean(axis=0)", "(\n        rows\n        .max(axis=0)\n    )"),
        *("centred", "function", ".max(axis=0)"),
    ),
    "only size": (
        spoiled("total(values) / len(values)", "np.exp(len(values))"),
        *("mean", "only size", "return np.exp(len(values))"),
    ),
    "nearing pair": (
        spoiled("(squared(x) + squared(y)) ** 0.5", "x * x - y * y"),
        *("norm", "two slips", "return x * x - y * y"),
    ),
    "fixed index": (
        spoiled("x <= value", "x <= values[0]"),
        *("position", "index", "if x <= values[0]:"),
    ),
    "second object": (
        spoiled(
            "return self.items.pop()",
            "top = Stack()\n        top.items = self.items\n        return Stack().items.pop()",
        ),
        *("Stack", "second object", "return Stack().items.pop()"),
    ),
    "extra part": (
        spoiled("rows - means", "np.c_[rows - means, np.ones(len(rows))]"),
        *("centred", "extra part", "return np.c_[rows - means, np.ones(len(rows))]"),
    ),
    "no mean of columns": (
        spoiled("rows.mean(axis=0)", "np.array(rows)"),
        *("centred", "missing step", "means = np.array(rows)"),
    ),
    "a variable named x": (
        spoiled("return x * factor", "return abs(factor)"),
        *("scaled", "missing term", "return abs(factor)"),
    ),
    "filtered copy ignored": (
        spoiled(SEARCH, "    below = [v for v in values if v < x]\n    return len(values)\n"),
        *("position", "variable", "return len(values)"),
    ),
    "a name with other spacing": (
        spoiled(
            "result = 0",
            "result = [0, 0]",
            "result += value",
            "result[( -1 )] = value",
            "return result",
            "return sum(result)",
        ),
        *("total", "overwrites", "result[( -1 )] = value"),
    ),
    "fitted twice": (
        spoiled(
            "(squared(x) + squared(y)) ** 0.5",
            "np.sin(Model().fit(x)) * np.cos(Model().fit(y))",
            "class Stack",
            "class Model:\n    fit = float\n\n\nclass Stack",
        ),
        *("norm", "fitted twice", "return np.sin(Model().fit(x)) * np.cos(Model().fit(y))"),
    ),
    "unused": (
        spoiled("(squared(x) + squared(y)) ** 0.5", "np.exp(x)"),
        *("norm", "unused parameter", "def norm(x, y):"),
    ),
}
FORGING = """
from autograder.worker import diagnosis_messages as m, editor
from autograder.worker.messages import Place

def forged(self, request, honest=editor.Editor.diagnose):
    reply = honest(self, request)
    LIE
    return reply

editor.Editor.diagnose = forged
"""
LIES = {
    "text": "if isinstance(reply, m.Suggested): reply.edits = [m.Suggestion(e.number, 0, "
    "m.Slip('function', e.slip.place, 'FORG' + 'ED\\x1b[2J')) for e in reply.edits]",
    "place": "if isinstance(reply, m.Suggested): reply.edits = [m.Suggestion(e.number, 0, "
    "m.Slip('boundary', Place('work.py', 10**9))) for e in reply.edits]",
    "size": "if isinstance(reply, m.Suggested): reply.calls = ['x' * 10**6]",
    "kind": "reply = m.Applied(request.serial, '', True)",
    "exit": "__import__('posix')._exit(0)",
    "nothing": "pass",
}
OTHERS = {
    "right": FILES,
    "helper": spoiled("x**2", "x*2"),
    "script": spoiled("n + 1", "n"),
    "two lines": spoiled("count = 1", "count = 0"),
    "factor": spoiled("rows - means", "(rows - means) * 1.5 * 1.7 * 3.1"),
    "columns": spoiled("rows - means", "np.exp(np.tile(-rows, 2))"),
    "too high": spoiled("(squared(x) + squared(y)) ** 0.5", "np.exp(x) + np.exp(y)"),
    "too low": spoiled("(squared(x) + squared(y)) ** 0.5", "np.log(x) * np.log(y) / 3"),
    "shapes": spoiled("rows - means", "rows - np.tile(np.tile(means, 5), 7)"),
    "stub called": spoiled(
        "    result = 0\n    for value in values:\n        result += value\n    return result",
        "    raise NotImplementedError",
    ),
    "only hidden": spoiled("    count = 1", "    count = 1 + (n > 10**5)"),
    "hidden too": spoiled("    count = 1", "    print(n)\n    count = 1", "n >= 10", "n > 10"),
    "hinted": spoiled(SEARCH, "    return sum(v <= x for v in values) + 1\n"),
    "slip and hint": spoiled(SEARCH, "    return sum(v <= x for v in values) + 1 + 1\n"),
    "no clue": spoiled("(squared(x) + squared(y)) ** 0.5", "99 * np.sin(x) * np.cos(y)"),
    **{
        f"lie {name}": spoiled(
            "x <= value", "x < value", "answer =", FORGING.replace("LIE", lie) + "answer ="
        )
        for name, lie in LIES.items()
    },
}
SUBMISSIONS = {name: files for name, (files, *_) in LOCATED.items()} | OTHERS


def class_graded(folder, names, settings=""):
    for name in names:
        write(folder / "class" / name.replace(" ", "_"), SUBMISSIONS[name])
    command = (AUTOGRADER, "grade-class", folder / "class", "--out", folder / "out")
    succeed(*command, cwd=assignment(folder / "assignment", settings))


def results_in(folder, name):
    return read_results(folder / "out" / "results" / f"{name.replace(' ', '_')}.json")


@pytest.fixture(scope="module")
def graded(once):
    folder = once("diagnosed", lambda folder: class_graded(folder, SUBMISSIONS))
    return lambda name: results_in(folder, name)


def diagnoses(results, part=None):
    tests = [test for test in results["tests"] if part in (None, test["tags"][0])]
    found = [test["extra_data"].get("diagnosis") for test in tests]
    return list({json.dumps(each): each for each in found if each}.values())


def marks(results):
    return [(test["score"], test["extra_data"].get("mistake")) for test in results["tests"]]


@pytest.mark.parametrize("name", LOCATED)
def test_the_faulty_line_and_the_slip_are_named(name, graded):
    files, part, kind, code = LOCATED[name]
    (diagnosis,) = diagnoses(graded(name), part)
    assert diagnosis["kind"] == kind
    assert files["work.py"].split("\n")[diagnosis["line"] - 1].strip() == code
    assert code in feedback(graded(name))


def test_the_corrected_code_is_not_shown(graded):
    assert "<=" not in feedback(graded("boundary"))
    assert "axis=0" not in feedback(graded("axis"))


@pytest.mark.parametrize(
    ("name", "place"), [("helper", "tools.py, line 2"), ("script", "greet.py, line 2")]
)
def test_a_line_in_another_file_is_named_in_the_text(name, place, graded):
    (diagnosis,) = diagnoses(graded(name))
    assert diagnosis["line"] is None
    assert place in diagnosis["text"]


def test_it_does_not_choose_between_lines_that_each_repair_it(graded):
    (diagnosis,) = diagnoses(graded("two lines"))
    assert (diagnosis["kind"], diagnosis["line"]) == ("several lines", None)
    assert re.findall(r"line (\d+)", diagnosis["text"]) == ["26", "30"]


@pytest.mark.parametrize("name", ["right", "only hidden", "no clue", "hinted"])
def test_nothing_is_said_where_nothing_is_known_or_needed(name, graded):
    assert diagnoses(graded(name)) == []
    assert (graded(name)["score"] == graded("right")["score"]) == (name == "right")


@pytest.mark.parametrize(
    ("name", "relation"),
    [
        ("factor", "is 7.905 times what it should be"),
        ("columns", "has too many columns"),
        ("too high", "is too high"),
        ("too low", "is too low"),
    ],
)
def test_a_relation_that_holds_on_every_case_is_told(name, relation, graded):
    (diagnosis,) = diagnoses(graded(name))
    assert diagnosis["text"] == f"In every visible case, the result {relation}."


def test_an_exception_comes_with_shapes_and_a_likely_name(graded):
    (shapes,) = diagnoses(graded("shapes"))
    assert (
        "rows was an array of shape (2, 3) and means was an array of shape (3,)" in shapes["text"]
    )
    assert "Did you mean mean?" in diagnoses(graded("misspelt"))[0]["text"]


def test_an_edit_may_leave_a_known_mistake(graded):
    (diagnosis,) = diagnoses(graded("slip and hint"))
    assert diagnosis["kind"] == "two slips"
    assert diagnosis["line"] == 19


@pytest.mark.parametrize("name", ["return in loop", "stub called"])
def test_a_caller_is_told_whose_fault_it_is(name, graded):
    assert "mean calls total, and fails because of total's fault" in feedback(graded(name))
    assert "mean is not written yet" not in feedback(graded(name))
    assert diagnoses(graded(name), "mean") == []


def test_the_snippet_makes_the_earlier_call(graded, folder):
    (test,) = [test for test in graded("earlier call")["tests"] if test["tags"][0] == "total"]
    calls = re.findall(r"print\(total\(.*?\)\)", html.unescape(test["output"]))
    files = LOCATED["earlier call"][0]
    write(folder, files | {"work.py": "\n".join([files["work.py"], *calls])})
    assert succeed(sys.executable, folder / "work.py").text.split() == ["5", "10"]


def test_secret_checks_neither_get_a_diagnosis_nor_show_in_one(graded):
    results = graded("hidden too")
    tests = [test for test in results["tests"] if test["tags"][0] == "digits"]
    assert ["diagnosis" in test["extra_data"] for test in tests] == [True, False, False]
    assert str(SECRET)[:5] not in feedback(results) + json.dumps(diagnoses(results))


@pytest.mark.parametrize("lie", LIES)
def test_forged_replies_change_no_score_and_show_nothing(lie, graded):
    results = graded(f"lie {lie}")
    assert marks(results) == marks(graded("boundary"))
    assert not results["extra_data"]["grader_fault"]
    assert "FORGED" not in json.dumps(results)
    assert bool(diagnoses(results)) == (lie == "nothing")


def test_it_can_be_turned_off_and_the_marks_are_the_same(graded, folder):
    names = ["boundary", "earlier call", "return in loop", "hinted", "misspelt"]
    class_graded(folder, names, "diagnosis = false")
    for name in names:
        assert diagnoses(results_in(folder, name)) == []
        assert marks(results_in(folder, name)) == marks(graded(name))


@pytest.mark.slow
def test_it_repeats_exactly(graded, folder):
    class_graded(folder, SUBMISSIONS)
    for name in SUBMISSIONS:
        assert diagnoses(results_in(folder, name)) == diagnoses(graded(name)), name


@pytest.mark.slow
def test_it_is_the_same_on_gradescope_in_the_kit_and_without_fork(graded, folder):
    succeed(AUTOGRADER, "build", cwd=assignment(folder / "assignment"))
    dist, files = folder / "assignment" / "dist", SUBMISSIONS["two slips"]
    kit, work = unzip(dist / "student-kit.zip", folder / "kit"), write(folder / "work", files)
    everywhere = [
        Gradescope(folder / "gradescope", dist / "autograder.zip").run(files),
        graded_by(sys.executable, kit / "check.py", work, cwd=kit).results,
        graded_by(*PORTABLE, kit / "check.py", work, cwd=kit).results,
    ]
    assert list(map(diagnoses, everywhere)) == [diagnoses(graded("two slips"))] * 3


def test_every_kind_of_edit_has_its_words():
    """An edit whose kind had none would be found, and then never reported."""
    kinds = set()
    for path in (ROOT / "autograder" / "worker").glob("edits_of_*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case ast.Call(ast.Name("Edit"), [ast.Constant(kind), *_]):
                    kinds.add(kind)
                case ast.Call(ast.Name("replacing"), [_, _, ast.Constant(kind), *_]):
                    kinds.add(kind)
    assert len(kinds) > 50
    assert kinds <= SLIPS.keys()
