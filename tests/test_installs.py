"""Fresh installs, on the oldest and the newest Python."""

import os
import re
import shutil
import sys
from functools import partial
from itertools import zip_longest
from pathlib import Path

import pytest
from harness import (
    AUTOGRADER,
    IS_ROOT,
    RIGHT,
    ROOT,
    TWO_MISTAKES,
    WITHOUT_LANDLOCK,
    Gradescope,
    feedback,
    graded_by,
    mistakes,
    read_results,
    run,
    succeed,
    unzip,
    write,
)
from scenarios.scenario import zipped

from autograder.authoring.assignment import files_in, find_assignment
from autograder.authoring.solutions import known_mistakes
from autograder.common.grouping import grouped
from autograder.grading.key import read_key

pytestmark = pytest.mark.slow
VERSIONS = ("3.10", "3.13")
QUICK_PIP = {"PIP_COMPILE": "0"}  # Python then compiles only the modules that are used.


def test_the_readmes_first_command_in_a_fresh_clone(folder, python):
    succeed("git", "clone", ROOT, folder / "clone")
    command = (python("3.10"), "start.py", "grade", "examples/two_mistakes.py")
    assert " ".join(command[1:]) in (ROOT / "README.md").read_text()
    assert "Score: 19.5 / 30" in run(*command, cwd=folder / "clone", env=QUICK_PIP).text


@pytest.fixture(scope="module")
def installed(once, python, install):
    """The folder of commands for a Python version: 3.10 installs from git, and 3.13 a wheel."""

    def make(version, folder):
        package = f"git+{ROOT.as_uri()}"
        if version == "3.13":
            succeed(sys.executable, "-m", "uv", "build", "--wheel", "--out-dir", folder, ROOT)
            (package,) = folder.glob("*.whl")
        install(folder / "venv", python(version), package)

    return lambda version: once(f"python{version}", partial(make, version)) / "venv/bin"


@pytest.mark.parametrize("version", VERSIONS)
def test_an_install_works_outside_the_checkout(version, folder, installed):
    autograder = installed(version) / "autograder"
    work = write(folder / "work", {"p11.py": RIGHT})
    assert graded_by(autograder, "grade", "p11.py", cwd=work).results["score"] == 30
    succeed(autograder, "new", "hw", cwd=folder)
    succeed(autograder, "build", cwd=folder / "hw")


@pytest.mark.skipif(not IS_ROOT, reason="Gradescope runs as root")
def test_a_rehearsal_of_gradescope(folder, dist, python):
    gradescope = Gradescope(folder / "autograder", dist / "autograder.zip", venv=None)
    write(folder / "bin", {"python3": Path(python("3.10")).resolve()})
    environment = gradescope.environment | {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}
    environment |= QUICK_PIP
    setup = ("bash", gradescope.root / "source/setup.sh")
    assert "The reference scores 30 / 30" in succeed(*setup, cwd="/", env=environment).text

    reference = gradescope.root / "source/reference_solution/p11.py"
    reference.write_text(TWO_MISTAKES)
    failed = run(*setup, env=environment)
    assert (failed.status, "setup.sh FAILED" in failed.text) == (1, True)

    shutil.rmtree(reference.parent)  # Grading needs only the key.
    results = gradescope.run({"p11.py": RIGHT}, {}, (*WITHOUT_LANDLOCK, "--nor-namespaces"))
    assert (results["score"], results["extra_data"]["versions"]["python"]) == (30, "3.10")
    assert results["extra_data"]["confinement"] == ["limits", "user", "seccomp"]


def test_a_kit_in_a_new_environment_from_the_template_to_full_marks(folder, dist, install):
    kit = unzip(dist / "student-kit.zip", folder / "kit")
    check = install(folder / "venv", sys.executable, "-r", kit / "requirements.txt") / "python"
    assert graded_by(check, "check.py", cwd=kit).results["score"] == 0
    write(kit, {"p11.py": TWO_MISTAKES})
    assert "shares of the squares" in run(check, "check.py", cwd=kit).text
    write(kit, {"p11.py": RIGHT})
    assert "Score: 30 / 30" in succeed(check, "check.py", cwd=kit).text


def test_a_plain_assignment_needs_no_data_library_in_either_zip(folder, install):
    succeed(AUTOGRADER, "new", folder / "hw")
    succeed(AUTOGRADER, "build", "--out", folder, cwd=folder / "hw")
    kit = unzip(folder / "student-kit.zip", folder / "kit")
    gradescope = Gradescope(folder / "run", folder / "autograder.zip", venv=None)
    pins = gradescope.root / "source/requirements.txt"
    # The pins must be complete by themselves, and must satisfy the kit too.
    python = install(gradescope.root / "venv", sys.executable, "--no-deps", "-r", pins) / "python"
    pip = (sys.executable, "-m", "uv", "pip")
    succeed(*pip, "check", "--python", python)
    succeed(*pip, "install", "--python", python, "-r", kit / "requirements.txt")
    listed = succeed(*pip, "freeze", "--python", python).text
    assert not re.search(r"(?m)^(numpy|pandas|scipy|scikit-learn|matplotlib|pylint)==", listed)
    wrong = (folder / "hw/reference_solution/warmup.py").read_text().replace("sorted(", "list(")
    write(kit, {"warmup.py": wrong})
    for results in (
        graded_by(python, "check.py", cwd=kit).results,
        gradescope.run({"warmup.py": wrong}),
    ):
        assert (results["score"], mistakes(results)) == (6, {"not_sorted"})


def files_of(solution, assignment):
    if solution == assignment.reference:
        return {path.name: path.read_bytes() for path in assignment.solutions.glob("*.py")}
    folder = solution if solution.is_dir() else solution.parent
    return {str(path.relative_to(folder)): path.read_bytes() for path in files_in(solution)}


KIT_KEY = """
import sys, msgspec
from autograder.authoring.assignment import find_assignment
from autograder.authoring.key_cache import key_for
open(sys.argv[1], "wb").write(msgspec.msgpack.encode(key_for(find_assignment(None), True)))
"""
# Each direction has a lab that passes tables, and one that does not.
DIRECTIONS = [
    *((ROOT, version) for version in VERSIONS),
    *zip(sorted(ROOT.glob("labs/*/")), ("3.13", "3.10", "3.10", "3.13", "3.13"), strict=False),
]


@pytest.mark.parametrize(("root", "recorder"), DIRECTIONS, ids=lambda each: Path(each).name)
def test_a_key_holds_across_versions(root, recorder, folder, installed):
    """Under the other Python, right solutions earn everything and mistakes get their hints."""
    succeed(installed(recorder) / "python", "-I", "-c", KIT_KEY, folder / "key", cwd=root)
    key = (folder / "key").read_bytes()
    write(folder, {"key.zip": zipped({"answers.key": key, "requirements.txt": ""})})
    assignment, hinted = find_assignment(root), {each.name for each in read_key(key).mistakes}
    paths = [assignment.reference, *assignment.accepted()]
    students = [(files_of(path, assignment), set()) for path in paths]
    variants = [
        (known, variant)
        for known in known_mistakes(assignment)
        if known.path.stem in hinted and not assignment.settings.functions[known.function].script
        for variant in known.variants
    ]
    by_function = grouped(variants, lambda each: each[0].function).values()
    # Program 11's functions do not call each other, so one student can make a mistake in each.
    for made in zip_longest(*by_function) if root == ROOT else zip(variants, strict=True):
        files, hints = files_of(assignment.reference, assignment), set()
        for known, variant in filter(None, made):
            use = f"\nfrom wrong_{known.function} import {variant} as {known.function}\n"
            files[f"{assignment.settings.module_of(known.function)}.py"] += use.encode()
            files[f"wrong_{known.function}.py"] = known.path.read_bytes()
            hints.add(known.path.stem)
        students.append((files, hints))
    for number, (files, _) in enumerate(students):
        write(folder / f"class/student{number}", files)
    (other,) = set(VERSIONS) - {recorder}
    options = ("--out", folder / "out", "--key", folder / "key.zip", "--jobs", 1)
    succeed(installed(other) / "autograder", "grade-class", folder / "class", *options)
    for number, (_, hints) in enumerate(students):
        results = read_results(folder / f"out/results/student{number}.json")
        parts = [test for test in results["tests"] if test["tags"][0] != "file"]
        is_right = all(test["score"] == test["max_score"] for test in parts)
        assert (is_right, hints <= mistakes(results)) == (not hints, True), feedback(results)
