import re
import sys
import textwrap
import zipfile
from functools import partial

import pytest
from harness import (
    AUTOGRADER,
    ROOT,
    Gradescope,
    copy_of_program_11,
    grade,
    graded_by,
    mistakes,
    run,
    scores,
    succeed,
    unzip,
    write,
)
from table_of_answers import table_submission
from toy import CHECK, toy

from autograder.authoring.assignment import find_assignment
from autograder.authoring.solutions import as_handed_in
from autograder.grading.key import read_key


@pytest.mark.slow
def test_a_new_assignment_passes_and_builds_the_same_twice(folder):
    succeed(AUTOGRADER, "new", "café hw", cwd=folder)
    assignment = folder / "café hw"
    audit = succeed(AUTOGRADER, "audit", cwd=assignment).text
    assert "2 right solutions, the template and 3 known mistakes" in audit
    assert "No known mistake fails" not in audit
    assert "would earn 1.5 of 10 points on Gradescope.\n" in audit
    for out in ("a", "b"):
        cache = {"XDG_CACHE_HOME": str(folder / f"cache-{out}")}
        succeed(AUTOGRADER, "build", "--assignment", assignment, "--out", folder / out, env=cache)
    for name in ("autograder.zip", "student-kit.zip"):
        assert (folder / "a" / name).read_bytes() == (folder / "b" / name).read_bytes()
    again = run(AUTOGRADER, "new", assignment)
    assert (again.status, "is there already" in again.text) == (2, True)


def test_the_audit_names_each_miss_and_build_refuses(folder):
    idle = "\n    @weight(1)\n    def test_idle(student):\n        student.double(1)\n"
    solutions = {
        "accepted/not_right.py": "def double(x):\n    return x\n",
        "accepted/reads_a_file.py": "def double(x):\n    return x * int(open('2.txt').read())\n",
        "accepted/2.txt": "2",
        "mistakes/harmless.py": '"""Hint."""\ndef double(x):\n    return x + x\n',
        "mistakes/one.py": '"""Hint."""\ndef double(x):\n    return 3 * x\n',
        "mistakes/twin.py": '"""Hint."""\ndef double(x):\n    return x * 3\n',
    }
    toy(folder, CHECK + idle)
    write(folder / "reference_solution", solutions)
    write(folder, {"student_template/toy.py": "def double(x):\n    return 0\n"})
    audit = run(AUTOGRADER, "audit", cwd=folder)
    text = " ".join(audit.text.split())
    assert audit.status == 1
    for miss in (
        "fails test_toy.py::test_double",
        "earns points",
        "loses no points",
        "merge the two",
        "Gradescope has only the data files in student_template/",
        "would earn 1 of 11 points",
    ):
        assert miss in text
    assert "No known mistake fails test_toy.py::test_idle" in text
    assert run(AUTOGRADER, "build", cwd=folder).status == 1
    assert not (folder / "dist").exists()


def test_program_11_passes_and_says_what_to_enter(dist):
    output = (dist / "output.txt").read_text()
    assert "16 right solutions, the template and 47 known mistakes" in output
    assert "enter 30 as its autograder points" in output
    assert "A table of the kit's answers would earn 5 of 30 points" in output


def test_each_function_has_a_property_of_forty_cases(dist):
    with zipfile.ZipFile(dist / "autograder.zip") as archive:
        key = read_key(archive.read("answers.key"))
    drawn = {(check.function, sum(c.is_generated for c in check.cases)) for check in key.checks}
    assert {function for function, count in drawn if count == 40} == set(key.settings.functions)


EVERY_KIND = {
    "assignment.toml": """
        title = "Kinds"
        module = "toy"
        libraries = []
        file_checks = {loads = 1, header = 2}
        [functions]
        double = {forbid = ["sum"]}
        quadruple = {}
        Stack = {}
        answer = {}
        area = {module = "shapes"}
        greet = {module = "hello", script = true}
    """,
    "reference_solution/toy.py": """
        def double(x): return int(open("factor.dat").read()) * x
        def quadruple(x): return double(double(x))
        class Stack:
            def __init__(self): self.items = []
            def put(self, x): self.items.append(x)
            def get(self): return self.items.pop()
        answer = 42
    """,
    "reference_solution/shapes.py": "def area(side): return side * side",
    "reference_solution/hello.py": "print('Hello,', input())",
    "reference_solution/accepted/in_a_folder/toy.py": "from work import *",
    "reference_solution/accepted/in_a_folder/work.py": """
        def double(x): return x + x
        def quadruple(x): return 4 * x
        class Stack(list):
            put, get = list.append, list.pop
        answer = 6 * 7
    """,
    "reference_solution/accepted/in_a_folder/shapes.py": "area = lambda side: side**2",
    "reference_solution/accepted/in_a_folder/hello.py": "name = input()\nprint(f'Hello, {name}')",
    "student_template/toy.py": """
        def double(x): pass
        def quadruple(x): pass
        class Stack: pass
        answer = None
    """,
    "student_template/shapes.py": "def area(side): pass",
    "student_template/hello.py": "# Your code.",
    "student_template/factor.dat": "2",
    "student_template/data/unnamed.parquet": "never mentioned",
    "student_template/my_solution.py": "SECRET = 1",
    "tests/grading/test_toy.py": """
        from gradescope_utils.autograder_utils.decorators import weight
        from hypothesis import given
        from autograder.checks import assert_same, observed
        from autograder.inputs import seeds

        @weight(1)
        @given(n=seeds())
        def test_double(student, n): assert_same(student.double(n), 2 * n)
        @weight(1)
        def test_quadruple(student): assert_same(student.quadruple(3), 12)
        @weight(1)
        @given(n=seeds())
        def test_stack(student, n):
            stack = student.Stack()
            stack.put(1), stack.put(n)
            assert_same(stack.get(), n)
        @weight(1)
        def test_answer(student): assert_same(student.answer, 42)
        @weight(1)
        @given(n=seeds())
        def test_area(student, n): assert_same(student.area(n), n * n)
        @weight(1)
        @given(n=seeds())
        def test_greet(student, n):
            assert_same(observed(student.greet, stdin=str(n)).stdout, f"Hello, {n}\\n")
    """,
}
MISTAKES_OF_EVERY_KIND = {
    "tripled": "import os, toy\ndef double(x): return toy.double(x) + x",
    "summed": "def double(x): return sum([x, x])",
    "raises": "def quadruple(x): return x.times(4)",
    "queue": "import toy\nclass Stack(toy.Stack):\n def get(self): return self.items[0]",
    "guesses": "answer = 41\nanswer_negated = -42",
    "perimeter": "def area(side):\n from shapes import area as right\n return right(2) * side",
    "no_comma": "print('Hello', input())",
}


@pytest.fixture(scope="module")
def kinds(once):
    def build(folder):
        write(folder, {name: textwrap.dedent(text) for name, text in EVERY_KIND.items()})
        hinted = {f"{n}.py": f'"""Hint."""\n{text}' for n, text in MISTAKES_OF_EVERY_KIND.items()}
        write(folder / "reference_solution/mistakes", hinted)
        said = [succeed(AUTOGRADER, command, cwd=folder).text for command in ("audit", "build")]
        write(folder, {"said.txt": " ".join(" ".join(said).split())})

    return once("audit-of-kinds", build)


def test_the_audit_takes_solutions_of_every_kind(kinds):
    said = (kinds / "said.txt").read_text()
    for row in (
        "in_a_folder 6 / 6 ok",
        "tripled 5 / 6 ok: double, hinted",
        "summed 5 / 6 ok: double, caught",
        "raises 5 / 6 ok: quadruple, hinted",
        "queue 5 / 6 ok: Stack, hinted",
        "guesses (negated) 5 / 6 ok: answer, hinted",
        "perimeter 5 / 6 ok: area, hinted",
        "no_comma 5 / 6 ok: greet, hinted",
        "the reference earns 1 of 3 more points",
        "enter 9 as its autograder points",
        "would earn 2 of 6 points",
        "test_toy.py::test_quadruple test_toy.py::test_answer The audit passed",
    ):
        assert row in said


def test_a_mistake_that_calls_the_reference_gives_a_student_its_hint(kinds, folder):
    files = {
        "toy.py": "def double(x): return 3 * x",
        "shapes.py": "def area(side): return side + side + side + side",
    }
    results = grade(write(folder, files), "--assignment", kinds).results
    assert mistakes(results) == {"tripled", "perimeter"}


def test_the_kit_holds_all_the_templates_data_and_no_stray_code(kinds):
    with zipfile.ZipFile(kinds / "dist/student-kit.zip") as kit:
        names = {name for name in kit.namelist() if not name.startswith("autograder/")}
    assert names == {
        *("toy.py", "shapes.py", "hello.py", "factor.dat", "data/unnamed.parquet"),
        *("check.py", "requirements.txt", "README.md"),
    }
    assert "Not in the kit: my_solution.py" in (kinds / "said.txt").read_text()


def test_build_refuses_a_kit_that_would_leak_and_grade_still_works(folder):
    checks = """
        def _solve(x):
            return 2 * x

        solve = recorded(_solve)

        @weight(1)
        def test_it(student):
            assert student.double(4) == solve(4)
    """
    toy(folder, checks)
    refused = run(AUTOGRADER, "build", cwd=folder)
    assert (refused.status, "line 8: _solve is recorded" in refused.text) == (2, True)
    assert not (folder / "dist").exists()
    assert grade(folder / "reference_solution/toy.py", cwd=folder).results["score"] == 1


@pytest.fixture(scope="module")
def built(once, dist):
    """The folder with an assignment's two zips."""

    def build(root, out):
        write(out, {"output.txt": succeed(AUTOGRADER, "build", "--out", out, cwd=root).raw})

    return lambda root: dist if root == ROOT else once(f"lab-{root.name}", partial(build, root))


LABS = sorted(ROOT.glob("labs/*/"))
PCA_LABS = [lab for lab in LABS if lab.name != "every_kind"]


def for_each(roots):
    return pytest.mark.parametrize("root", roots, ids=lambda root: root.name)


@pytest.mark.slow
@for_each([ROOT, *LABS])
def test_the_scores_are_the_same_with_other_seeds(root, built):
    built(root)  # Its work is cached, so only the further seeds take time.
    seeds = 3 if root == ROOT else 2
    assert f"compared: {seeds}" in succeed(AUTOGRADER, "audit", "--seeds", seeds, cwd=root).text


@pytest.mark.slow
def test_single_precision_is_right_on_data_that_is_nearly_singular(folder):
    """Seed 18 draws 23 points that lie almost on one line."""
    settings = copy_of_program_11(folder) / "assignment.toml"
    settings.write_text(settings.read_text().replace("seed = 11", "seed = 18"))
    solution = folder / "reference_solution/accepted/typed_and_checked.py"
    assert grade(solution, cwd=folder).results["score"] == 30


@pytest.mark.slow
@for_each(LABS)
def test_a_lab_builds_and_both_zips_grade(root, built, folder):
    assignment = find_assignment(root)
    assert (len(assignment.accepted()) >= 2, len(assignment.mistakes()) >= 5) == (True, True)
    check = unzip(built(root) / "student-kit.zip", folder / "kit") / "check.py"
    assert sum(scores(graded_by(sys.executable, check, cwd=folder).results).values()) == 0
    upload = as_handed_in(assignment.accepted()[0], assignment.settings)
    files = {name: source.text for name, source in upload.sources.items()}
    for results in (
        graded_by(sys.executable, check, write(folder / "work", files)).results,
        Gradescope(folder / "run", built(root) / "autograder.zip").run(files),
    ):
        assert all(t["status"] == "passed" for t in results["tests"] if t["tags"][0] != "file")
    if root.name == "pca_pipelines":
        assert 0.9 < results["leaderboard"][0]["value"] <= 1


@pytest.mark.slow
@for_each([ROOT, *PCA_LABS])
def test_a_table_of_the_kits_answers_earns_at_most_a_sixth(root, built, folder):
    kit = unzip(built(root) / "student-kit.zip", folder / "kit")
    files = table_submission(read_key((kit / "autograder/answers.key").read_bytes()))
    output = (built(root) / "output.txt").read_text()
    predicted, points = map(float, re.search(r"would earn (\S+) of (\S+)", output).groups())
    in_kit = graded_by(sys.executable, kit / "check.py", write(folder / "work", files)).results
    on_gradescope = Gradescope(folder / "run", built(root) / "autograder.zip").run(files)
    assert in_kit["score"] >= 0.75 * points
    assert on_gradescope["score"] <= predicted <= points / 6


# For each lab, mistakes that go against its handout, with the function that each costs points.
SHORTCUTS = {
    "pca_pipelines": {
        "ready_made": "pca_by_svd",
        "no_reduction": "predict_digits",
        "only_first_batch": "incremental_pca",
    },
    "pca_from_scratch": {"ready_made": "covariance"},
}


@pytest.mark.slow
@pytest.mark.parametrize("lab", SHORTCUTS)
def test_a_lab_enforces_its_handout(lab, built, folder):
    """Each shortcut is pasted below the reference, which imports PCA for its other functions."""
    assignment = find_assignment(ROOT / "labs" / lab)
    names = list(SHORTCUTS[lab])
    pasted = [(assignment.solutions / f"mistakes/{name}.py").read_text() for name in names]
    source = "\n".join([assignment.reference.read_text(), *pasted])
    results = Gradescope(folder, built(assignment.root) / "autograder.zip").run({"lab.py": source})
    losing = {test["tags"][0] for test in results["tests"] if test["status"] == "failed"} - {"file"}
    assert losing == {SHORTCUTS[lab][name] for name in names}
    assert mistakes(results) == set(names) - {"ready_made"}
