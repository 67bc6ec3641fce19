"""Fresh installs, on the oldest and the newest Python."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from harness import (
    IS_ROOT,
    RIGHT,
    ROOT,
    TWO_MISTAKES,
    WITHOUT_LANDLOCK,
    Gradescope,
    graded_by,
    run,
    succeed,
    unzip,
    write,
)
from scenarios.scenario import zipped

from autograder.authoring.assignment import find_assignment
from autograder.authoring.solutions import known_mistakes

pytestmark = pytest.mark.slow


def test_the_readmes_first_command_in_a_fresh_clone(folder, python):
    succeed("git", "clone", ROOT, folder / "clone")
    command = (python("3.10"), "start.py", "grade", "examples/two_mistakes.py")
    assert " ".join(command[1:]) in (ROOT / "README.md").read_text()
    assert "Score: 19.5 / 30" in run(*command, cwd=folder / "clone").text


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_works_outside_the_checkout(source, folder, python, install):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        succeed(sys.executable, "-m", "uv", "build", "--wheel", "--out-dir", folder, ROOT)
        (package,) = folder.glob("*.whl")
    autograder = install(folder / "venv", python("3.13"), package) / "autograder"
    work = write(folder / "work", {"p11.py": RIGHT})
    assert graded_by(autograder, "grade", "p11.py", cwd=work).results["score"] == 30
    succeed(autograder, "new", "hw", cwd=folder)
    succeed(autograder, "build", cwd=folder / "hw")


@pytest.mark.skipif(not IS_ROOT, reason="Gradescope runs as root")
def test_a_rehearsal_of_gradescope(folder, dist, python):
    gradescope = Gradescope(folder / "autograder", dist / "autograder.zip", venv=None)
    write(folder / "bin", {"python3": Path(python("3.10")).resolve()})
    environment = gradescope.environment | {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}
    setup = ("bash", gradescope.root / "source/setup.sh")
    assert "The reference scores 30 / 30" in succeed(*setup, cwd="/", env=environment).text

    reference = gradescope.root / "source/reference_solution/p11.py"
    reference.write_text(TWO_MISTAKES)
    failed = run(*setup, env=environment)
    assert (failed.status, "setup.sh FAILED" in failed.text) == (1, True)

    shutil.rmtree(reference.parent)  # Grading needs only the key.
    results = gradescope.run({"p11.py": RIGHT}, {}, WITHOUT_LANDLOCK)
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


@pytest.mark.parametrize("versions", [("3.10", "3.13"), ("3.13", "3.10")], ids=" to ".join)
@pytest.mark.parametrize("root", [ROOT, *sorted(ROOT.glob("labs/*/"))], ids=lambda root: root.name)
def test_a_key_holds_across_versions(root, versions, once, folder, python, install):
    """Every solution of the assignment scores, and is hinted, alike in both."""
    builder, student = (
        once(version, lambda venv: install(venv, python(version), ROOT)) / "bin"  # noqa: B023
        for version in versions
    )
    assignment = find_assignment(root)
    succeed(builder / "autograder", "build", "--out", folder, cwd=root)
    kit = unzip(folder / "student-kit.zip", folder / "kit")
    assert graded_by(student / "python", kit / "check.py", assignment.reference).status == 0

    files = {path.name: path.read_text() for path in assignment.accepted()}
    for known in known_mistakes(assignment):
        for variant in known.variants:
            name = f"{known.path.stem} {variant}"
            use = f"from wrong import {variant} as {known.function}"
            files[f"{name}/main.py"] = assignment.reference.read_text() + use
            files[f"{name}/wrong.py"] = known.path.read_text()
    # grade-class takes a key from the top of a zip, and one run then covers them all.
    key = {"answers.key": (kit / "autograder/answers.key").read_bytes(), "requirements.txt": ""}
    export = write(folder / "class", files)
    write(folder, {"key.zip": zipped(key)})
    grades = []
    for each in (builder, student):
        out = folder / each.parent.name
        succeed(
            each / "autograder", "grade-class", export, "--out", out, "--key", folder / "key.zip"
        )
        grades.append((out / "grades.csv").read_text().splitlines())
    assert grades[0] == grades[1]
