"""Finding and loading graded parts of each kind: classes, variables, scripts and other modules."""

import pytest
from batch import results_by_name
from harness import feedback, scores, write
from toy import IMPORTS

SETTINGS = """
title = "Kinds"
module = "hw"
header = []
[file_checks]
loads = 1
[functions.Stack]
[functions.answer]
[functions.area]
module = "shapes"
[functions.greet]
module = "greet"
script = true
"""
CHECKS = """
@weight(1)
def test_stack(student):
    stack = student.Stack()
    stack.put(3)
    assert stack.get() == 3

@weight(1)
def test_answer(student):
    assert student.answer == 42

@weight(1)
def test_area(student):
    assert student.area(2) == 4
    assert source_of(student.area).startswith("def area(side):")

@weight(1)
def test_greet(student):
    for name in ("Ann", "Bo"):
        assert observed(student.greet, "!", stdin=name).stdout.endswith(f"1 Hi {name} !\\n")
"""
STACK = (
    "class Stack:\n    def put(self, x):\n        self.x = x\n    def get(self):\n"
    "        return self.x\n"
)
ANSWER = "answer = 6 * 7\n"
AREA = "def area(side):\n    return side**2\n"
GREET = (
    "import sys, tally\nname = input()\ntally.runs += 1\nif __name__ == '__main__':\n"
    "    print(tally.runs, 'Hi', name, sys.argv[1])\n    exit()\n1 / 0\n"
)
RIGHT = {"hw.py": STACK + ANSWER, "shapes.py": AREA, "greet.py": GREET, "tally.py": "runs = 0\n"}
TEMPLATE = {
    "hw.py": "class Stack:\n    def put(self, x): ...\n    def get(self): ...\nanswer = None\n",
    "shapes.py": "def area(side):\n    pass\n",
    "greet.py": "def main():\n    pass\nif __name__ == '__main__':\n    main()\n",
}
RENAMED = {"mine.py": STACK + ANSWER, "b.py": AREA, "greet (1).py": GREET, "tally.py": "runs = 0"}


def without(file):
    return {name: text for name, text in RIGHT.items() if name != file}


# The files, the parts that lose their point, and what the student is told.
UPLOADS = {
    "right": (RIGHT, [], ""),
    "renamed, beside the template": (TEMPLATE | RENAMED, [], ""),
    "a script of any name": (without("greet.py") | {"c.py": GREET}, [], ""),
    "all in one file": (without("shapes.py") | {"hw.py": STACK + ANSWER + AREA}, [], ""),
    "a variable with its function's name": (
        RIGHT | {"hw.py": STACK + "def answer():\n    return 42\nanswer = answer()\n"},
        [],
        "",
    ),
    "the template": (TEMPLATE, ["Stack", "answer", "area", "greet"], ""),
    "no shapes": (without("shapes.py"), ["area"], "area belongs in shapes.py, which is not in"),
    "no script": (without("greet.py"), ["greet"], ""),
    "a near miss for a class": (
        RIGHT | {"hw.py": STACK.replace("Stack", "stack") + ANSWER},
        ["Stack"],
        "Did you mean stack to be Stack?",
    ),
    "a near miss for a variable": (
        RIGHT | {"hw.py": STACK + "anwser = 42\n"},
        ["answer"],
        "Did you mean anwser to be answer?",
    ),
    "a variable that fails": (
        RIGHT | {"hw.py": STACK + "answer = 1 / 0\n"},
        ["answer"],
        "hw.py, line 6 failed as the file loaded",
    ),
    "a syntax error in a variable": (
        RIGHT | {"hw.py": "answer = 6 7\n" + STACK},
        ["answer"],
        "answer has a syntax error in hw.py, line 1",
    ),
    "a syntax error in a method": (
        RIGHT | {"hw.py": STACK.replace("self.x\n", "self.\n") + ANSWER},
        ["Stack"],
        "Stack has a syntax error in hw.py, line 5",
    ),
    "a syntax error in a script": (
        RIGHT | {"greet.py": GREET + "print 1\n"},
        ["greet"],
        "greet has a syntax error in greet.py, line 8",
    ),
    "a script that fails": (
        RIGHT | {"greet.py": GREET.replace("exit()", "int(name)")},
        ["greet"],
        "greet raised ValueError in greet.py, line 6",
    ),
}


@pytest.fixture(scope="module")
def graded(once):
    def make(folder):
        write(folder, {"assignment.toml": SETTINGS})
        write(folder / "tests/grading", {"test_kinds.py": IMPORTS + CHECKS})
        write(folder / "reference_solution", RIGHT)
        write(folder / "student_template", TEMPLATE)

    return results_by_name(once, "parts", make, {name: each[0] for name, each in UPLOADS.items()})


@pytest.mark.parametrize("name", UPLOADS)
def test_each_part_is_found_or_its_absence_explained(name, graded):
    results = graded[name]
    _, lost, says = UPLOADS[name]
    words = feedback(results)
    assert [part for part, score in scores(results).items() if not score] == lost, words
    assert says in words
    assert lost or results["score"] == 5, words
