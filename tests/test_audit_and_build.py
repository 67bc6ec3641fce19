import sys
import zipfile

import pytest
from harness import AUTOGRADER, ROOT, Gradescope, graded_by, run, succeed, unzip, write
from toy import CHECK, toy

from autograder.authoring.assignment import find_assignment
from autograder.grading.key import read_key


@pytest.mark.slow
def test_a_new_assignment_passes_and_builds_the_same_twice(folder):
    succeed(AUTOGRADER, "new", "café hw", cwd=folder)
    assignment = folder / "café hw"
    audit = succeed(AUTOGRADER, "audit", cwd=assignment).text
    assert "2 right solutions, the template and 3 known mistakes" in audit
    assert "No known mistake fails" not in audit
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
    ):
        assert miss in text
    assert "No known mistake fails test_toy.py::test_idle" in text
    assert run(AUTOGRADER, "build", cwd=folder).status == 1
    assert not (folder / "dist").exists()


def test_program_11_passes_and_says_what_to_enter(dist):
    output = (dist / "output.txt").read_text()
    assert "16 right solutions, the template and 46 known mistakes" in output
    assert "enter 30 as its autograder points" in output


def test_each_function_has_a_property_of_forty_cases(dist):
    with zipfile.ZipFile(dist / "autograder.zip") as archive:
        key = read_key(archive.read("answers.key"))
    generated = {
        check.function: n
        for check in key.checks
        if (n := sum(case.is_generated for case in check.cases))
    }
    assert generated == dict.fromkeys(key.settings.functions, 40)


@pytest.mark.slow
def test_program_11_scores_the_same_over_ten_seeds():
    assert "Seeds compared: 10" in succeed(AUTOGRADER, "audit", "--seeds", 10, cwd=ROOT).text


@pytest.mark.slow
@pytest.mark.parametrize("lab", sorted(ROOT.glob("labs/*/")), ids=lambda lab: lab.name)
def test_a_lab_passes_and_builds_and_its_kit_grades(lab, folder):
    assignment = find_assignment(lab)
    assert (len(assignment.accepted()) >= 3, len(assignment.mistakes()) >= 5) == (True, True)
    succeed(AUTOGRADER, "audit", "--seeds", 3, cwd=lab)
    succeed(AUTOGRADER, "build", "--out", folder, cwd=lab)
    check = unzip(folder / "student-kit.zip", folder / "kit") / "check.py"
    assert graded_by(sys.executable, check, cwd=folder).results["score"] == 0
    assert graded_by(sys.executable, check, assignment.reference).status == 0
    results = Gradescope(folder / "run", folder / "autograder.zip").run(
        {"mine.py": assignment.accepted()[0].read_text()}
    )
    assert results["score"] == sum(test["max_score"] for test in results["tests"])
    if lab.name == "pca_pipelines":
        assert 0.9 < results["leaderboard"][0]["value"] <= 1
