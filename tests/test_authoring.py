"""What an instructor may write in a check, and what they are told when it is broken."""

import json
import pickle
import sys

import pytest
from harness import AUTOGRADER, feedback, grade, graded_by, succeed, unzip, write
from toy import CHECK, DOUBLE, toy

from autograder.authoring.assignment import find_assignment
from autograder.authoring.key_cache import key_for

DECORATED = '''
    @weight(2)
    @number("7.1")
    @tags("above")
    @given(x=st.integers(1, 99))
    def test_above(student, x):
        """Decorated above"""
        assert student.double(x) == 2 * x

    @given(st.integers(1, 99))
    @weight(3)
    @number("7.2")
    @tags("below")
    @visibility("after_published")
    def test_below(student, x):
        assert student.double(x) == 2 * x

    @weight(0.5)
    @pytest.mark.parametrize("x", [0, 5])
    def test_each(student, x):
        assert student.double(x) == 2 * x

    @hide_errors("Try again")
    @weight(1)
    def test_quiet(student):
        assert student.double(31337) == 62674

    @leaderboard("Size", "asc")
    @partial_credit(5)
    @given(x=st.integers(1, 9))
    def test_partial(student, x, set_score=None, set_leaderboard_value=None):
        set_score(np.float32(5 if student.double(x) == 2 * x else 1))
        set_leaderboard_value(np.int64(student.double(10)))

    @given(x=st.integers(1, 9))
    @partial_credit(4)
    def test_not_a_number(student, x, set_score=None):
        set_score(4 if student.double(x) == 2 * x else float("nan"))

    @weight(9)
    @pytest.mark.skip(reason="not this term")
    def test_skipped(student):
        student.double(1)

    @weight(1)
    def test_refuses(student):
        x = None
        with pytest.raises(TypeError) as raised:
            student.double(x)
        assert str(x) in str(raised.value)
'''
SECRETIVE = """
    @weight(1)
    def test_open(student):
        assert_same(student.double(0), 0)

    @weight(2)
    @visibility("hidden")
    @example(x=424242)
    def test_secret(student, reference, x):
        "A secret title"
        assert_same(student.double(x), reference.double(x))

    @visibility("hidden")
    class TestSecret:
        @weight(1)
        def test_it(self, student):
            assert student.double(424242) == 848484

    class TestMixed:
        OPEN = 0
        secret = 424242

        def secret_helper(self):
            return self.secret

        def test_open(self, student):
            assert student.double(self.OPEN) == 0

        @weight(1)
        @visibility("hidden")
        def test_closed(self, student):
            assert student.double(self.secret_helper()) == 848484
"""
TRIPLE = "def double(x):\n    print('saw', x)\n    return 3 * x\n"


def graded(folder, source, *arguments):
    work = write(folder / "work", {"toy.py": source})
    return grade(work, "--assignment", folder / "toy", *arguments)


def by_check(results):
    return {test["extra_data"]["id"].partition("::test_")[2]: test for test in results["tests"]}


def test_the_decorators_in_any_order(folder):
    toy(folder / "toy", DECORATED)
    right, wrong = (graded(folder, source).results for source in (DOUBLE, TRIPLE))
    checks = by_check(wrong)
    assert {name: (test["score"], test["max_score"]) for name, test in checks.items() if name} == {
        "above": (0, 2),
        "below": (0, 3),
        "each[0]": (0.5, 0.5),
        "each[5]": (0, 0.5),
        "quiet": (0, 1),
        "partial": (1, 5),
        "not_a_number": (0, 4),
        "skipped": (0, 0),
        "refuses": (1, 1),
    }
    assert (right["score"], wrong["score"]) == (17, 2.5)
    assert wrong["leaderboard"] == [{"name": "Size", "value": 30, "order": "asc"}]
    assert [(checks[name]["number"], checks[name]["tags"]) for name in ("above", "below")] == [
        ("7.1", ["double", "above"]),
        ("7.2", ["double", "below"]),
    ]
    assert checks["below"]["visibility"] == "after_published"
    assert checks["above"]["name"] == "double: Decorated above"
    assert "double(1)" in checks["above"]["output"]
    assert "not this term" in checks["skipped"]["output"]
    assert "Try again" in checks["quiet"]["output"]
    assert "31337" not in json.dumps(wrong)


def test_a_hidden_check_shows_nowhere(folder):
    hint = {"reference_solution/mistakes/tripled.py": f'"""Tripled."""\n{TRIPLE}'}
    toy(folder / "toy", SECRETIVE, more=hint)
    views = []
    for source in (TRIPLE, TRIPLE.replace("3 *", "2 *")):
        finished = graded(folder, source, "--html", folder / "page.html")
        views.append(
            (finished.text, feedback(finished.results), (folder / "page.html").read_text())
        )
    assert views[0] == views[1]
    assert all(
        "1 / 1 on the visible checks, with 4 more points pending" in view for view in views[0]
    )
    assert "424242" in graded(folder, TRIPLE, "--show-hidden").text

    succeed(AUTOGRADER, "build", cwd=folder / "toy")
    kit = unzip(folder / "toy/dist/student-kit.zip", folder / "kit")
    key = (kit / "autograder/answers.key").read_bytes()
    assert not any(secret in key for secret in (b"secret", b"424242", (424242).to_bytes(4, "big")))
    assert "4 more points pending" in graded_by(sys.executable, kit / "check.py").text


def test_values_of_every_type_reach_the_student_and_come_back(folder):
    checks = """
        import pandas as pd
        from autograder.inputs import examples, from_source

        @weight(1)
        @examples(x=[
            2**80, 1j, "é", b"\\0", None, {1, 2}, {"a": [1, (2.5, True)]}, np.eye(2, dtype="f4"),
            pd.DataFrame({"a": ["x", None], "b": pd.to_datetime(["2020-01-01", None])}, [3, 5]),
            pd.Series([1.5], ["k"], name="s"),
            from_source("PCA(1).fit(np.eye(3) * [1, 2, 3])"),
        ])
        def test_echo(student, x):
            assert_same(student.double(x), x)
    """
    toy(folder / "toy", checks, reference="def double(x):\n    return x\n")
    assert graded(folder, "def double(x):\n    return x\n").results["score"] == 1
    assert (
        "an object of type object" in graded(folder, "def double(x):\n    return object()\n").text
    )


def test_a_required_reading_and_weighted_file_checks(folder):
    settings = """
        file_checks = {loads = 1, header = 2}
        [functions.double]
        require_reading = "halved"
        readings.whole = {means = "x is whole."}
        readings.halved = {means = "x is halved.", adapter = "test_toy:halved"}
    """
    toy(folder / "toy", CHECK + "\n    def halved(x):\n        return [x / 2]\n")
    write(folder / "toy", {"assignment.toml": f'title = "Toy"\nmodule = "toy"\n{settings}'})
    assert graded(folder, DOUBLE).results["score"] == 1
    assert graded(folder, DOUBLE.replace("2 *", "4 *") + "1 / 0").results["score"] == 10


def check_with(body, decorator="@weight(1)", inputs=""):
    return {"checks": f"{decorator}\ndef test_it(student, reference{inputs}):\n    {body}\n"}


BROKEN = {
    "a typo": (check_with("student.double(oops)"), "test_toy.py::test_it: NameError"),
    "no syntax": ({"checks": "def test_it(:"}, "test_toy.py: cannot be loaded"),
    "a wrong expectation": (check_with("assert student.double(1) == 3"), "the reference fails it"),
    "interactive draws": (
        check_with("student.double(1)", "@given(data=st.data())", ", data"),
        "st.data() cannot be replayed",
    ),
    "the student's result as input": (
        check_with("assert reference.double(student.double(1))"),
        "must not depend on the student's results",
    ),
    "an unsupported type": (check_with("student.double(object())"), "a type that cannot be passed"),
    "unpickling": (
        check_with("import pickle; pickle.loads(pickle.dumps(student.double(1)))"),
        "Write unpickled(value)",
    ),
    "evaluating, and hiding the refusal": (
        check_with("with __import__('contextlib').suppress(Exception): eval(student.double('1'))"),
        "may not evaluate code",
    ),
    "a process": (
        check_with("import subprocess; subprocess.run(['true'])"),
        "line 9:\n|     import subprocess",
    ),
    "patching a builtin": (
        check_with("from unittest import mock; mock.patch('builtins.input')"),
        "line 9: patching builtins.input cannot reach",
    ),
    "an object's own equality": (
        check_with("assert student.double(1) == student.double(1)")
        | {"reference": "def double(x):\n    return object()"},
        "never left to the student's object",
    ),
    "the reference's code as an input": (
        check_with("student.double(reference.double)"),
        "never ships",
    ),
    "a path of the instructor's": (
        check_with("student.double(__file__)"),
        'pass data_file("test_toy.py")',
    ),
    "a data file that is not there": (
        check_with("student.double(data_file('a.csv'))"),
        "no file tests/grading/data/a.csv",
    ),
    "a fixture that cannot see the student": (
        check_with("student.double(1)", inputs=", capsys"),
        "capsys cannot reach the student's code",
    ),
    "a look at an argument": (
        check_with("x = [1]; before = list(x); student.double(x); assert_same(x, before)"),
        "cannot fail, because the student's code gets a copy",
    ),
    "one name twice": ({"checks": CHECK + CHECK}, "test_double is defined twice"),
    "a name that is no check's": (
        {"checks": CHECK + CHECK.replace("test_", "check_")},
        "check_double has points",
    ),
    "a data file": (
        check_with("student.double(len(open(__file__ + '.csv').read()))")
        | {"more": {"tests/grading/test_toy.py.csv": "1"}},
        "read each in a @recorded function",
    ),
    "a misspelt setting": ({"settings": "sead = 1"}, "assignment.toml: Object contains unknown"),
    "no TOML": ({"settings": "seed ="}, "assignment.toml: Invalid value (at line 3"),
    "a suffix on the module": (
        {"more": {"assignment.toml": 'title = "Toy"\rmodule = "toy.py"\r[functions.double]'}},
        "'toy.py' is not a Python name",
    ),
    "empty settings": ({"more": {"assignment.toml": ""}}, "missing required field `title`"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_assignment_is_the_graders_fault(name, folder):
    parts, cause = BROKEN[name]
    toy(folder / "toy", **parts)
    finished = graded(folder, DOUBLE)
    assert (finished.status, finished.results["extra_data"]["grader_fault"]) == (2, True)
    assert finished.text.startswith("Autograder\nThe grader could not run. This is not your fault")
    assert cause in finished.text


def test_a_check_that_unpickles_only_a_wrong_result_is_refused_when_grading(folder):
    checks = """
        import pickle

        @weight(1)
        def test_it(student):
            result = student.double(1)
            assert (pickle.loads(result) if isinstance(result, bytes) else result) == 2
    """
    toy(folder / "toy", checks)
    payload = f"cos\nmkdir\n(V{folder / 'mark'}\ntR.".encode()
    finished = graded(folder, f"def double(x):\n    return {payload!r}\n")
    assert (finished.status, "may not unpickle" in finished.text) == (2, True)
    assert not (folder / "mark").exists()
    pickle.loads(payload)  # The control: unguarded, it works.
    assert (folder / "mark").exists()


def test_a_result_that_cannot_be_passed_on_is_the_students_fault(folder):
    toy(folder / "toy", **check_with("assert student.double(student.double(1)) == 4"))
    results = graded(folder, "def double(x):\n    return object()\n").results
    assert (results["score"], results["extra_data"]["grader_fault"]) == (0, False)


def test_each_case_draws_the_same_whatever_ran_before(folder):
    drawing = (
        "import random, numpy\ndef double(x):\n    drawn = random.random(), numpy.random.rand()\n"
    )
    toy(folder / "toy", reference=drawing + "    return drawn")
    assert (
        graded(
            folder, drawing + "    random.random(), numpy.random.rand()\n    return drawn"
        ).status
        == 0
    )


def test_settings_without_a_count_keep_the_usual_number_of_cases(folder):
    assignment = find_assignment(
        toy(folder, CHECK.replace("@given", "@settings(deadline=None)\n    @given"))
    )
    assert len(key_for(assignment).checks[0].cases) == 40


def test_models_pass_in_and_out_with_their_methods_and_as_pickles(folder):
    reference = """
import pickle
from sklearn.tree import DecisionTreeClassifier

def double(x, y=None, saved=False):
    if y is None:
        x = open(x, "rb").read() if isinstance(x, str) else x
        return (pickle.loads(x) if isinstance(x, bytes) else x).predict([[0], [9]])
    tree = DecisionTreeClassifier().fit(x, y)
    return pickle.dumps(tree) if saved else tree
"""
    checks = """
        X, Y, NEW = [[1], [2], [7]], [4, 4, 5], [[0], [8]]

        @weight(1)
        def test_out(student, reference):
            ours, theirs = student.double(X, Y), reference.double(X, Y)
            assert_same(ours.predict(NEW), theirs.predict(NEW))
            assert_same((ours.tree_.node_count, ours.feature_importances_), (3, [1.0]))
            assert_same(unpickled(student.double(X, Y, True)).predict(NEW), [4, 5])

        @weight(2)
        def test_in(student, reference):
            for model in (reference.double(X, Y), reference.double(X, Y, True)):
                assert_same(student.double(model), reference.double(model))
            assert_same(student.double(data_file("tree.pkl", model)), [4, 5])
    """
    toy(folder / "toy", checks, 'preload = ["sklearn.tree"]', reference)
    assert graded(folder, reference).results["score"] == 3
    assert graded(folder, reference.replace("fit(x, y)", "fit(x, y[::-1])")).results["score"] == 2


def test_the_key_follows_an_edit(folder):
    toy(folder / "toy")
    assert graded(folder, TRIPLE).results["score"] == 0
    toy(folder / "toy", reference=TRIPLE)
    assert graded(folder, TRIPLE).results["score"] == 10
