"""The student's kit, where there is fork and on the portable path."""

import ast
import sys

import pytest
from harness import (
    PORTABLE,
    RIGHT,
    ROOT,
    TWO_MISTAKES,
    graded_by,
    mistakes,
    replacing,
    run,
    scores,
    succeed,
    unzip,
    write,
)
from scenarios.scenario import LONG

from autograder.grading.key import read_key


@pytest.fixture
def kit(dist, folder):
    return unzip(dist / "student-kit.zip", folder / "mon kit é")


def test_it_finds_the_work_from_any_folder(kit, folder):
    write(kit, {"P11 (1).py": TWO_MISTAKES, "numpy.py": "raise SystemExit"})
    finished = graded_by(sys.executable, kit / "check.py", cwd=folder)
    assert (finished.status, finished.results["score"]) == (1, 19.5)
    assert mistakes(finished.results) == {"unsquared_singular_values", "mean_left_out"}
    assert ("Gradescope has python 3.10" in finished.text) == (sys.version_info >= (3, 11))


def test_it_runs_twice_in_a_notebook_cell(kit):
    write(kit, {"p11.py": RIGHT})
    cell = "get_ipython().run_line_magic('run', 'check.py')"
    ipython = (sys.executable, "-m", "IPython", "-c", f"{cell}; {cell}")
    text = succeed(*ipython, cwd=kit, env={"IPYTHONDIR": str(kit.parent)}).text
    assert (text.count("Score: 30 / 30"), "SystemExit" in text) == (2, False)


def test_it_says_what_to_install(kit):
    finished = run(sys.executable, "-S", kit / "check.py")
    assert finished.status == 2
    assert f'-m pip install -r "{kit / "requirements.txt"}"' in finished.text


@pytest.mark.skipif(sys.version_info < (3, 11), reason="needs a Python newer than Gradescope's")
def test_it_flags_newer_syntax(kit):
    write(kit, {"p11.py": RIGHT + "try:\n    pass\nexcept* ValueError:\n    pass\n"})
    assert "will be a syntax error on Gradescope" in run(sys.executable, kit / "check.py").text


def test_it_holds_no_solution(kit):
    key = read_key((kit / "autograder/answers.key").read_bytes())
    names = [path.relative_to(kit).as_posix() for path in kit.rglob("*") if path.is_file()]
    assert {name for name in names if not name.startswith(("autograder/", "pictures/"))} - {
        "README.md"
    } == {*("check.py", "handout.md", "p11.py", "requirements.txt")}
    assert not [name for name in names if "authoring" in name or name.endswith((".pyc", ".pkl"))]
    shipped = b"".join((kit / name).read_bytes() for name in names)
    for source in (*ROOT.glob("reference_solution/**/*.py"), ROOT / "tests/grading/inputs.py"):
        for node in ast.walk(ast.parse(source.read_text())):
            if isinstance(node, ast.Return) and len(code := ast.unparse(node)) > 35:
                assert code.encode() not in shipped
    suite = "".join(key.suite.values())
    assert not [word for word in ("hypothesis", "0.85", "cumsum", ".transform") if word in suite]


def test_the_portable_path_with_a_cp1252_console(kit):
    source = replacing("capture_85", "print('λ é')", TWO_MISTAKES)
    write(kit, {"mon travail é.py": source})
    finished = graded_by(*PORTABLE, kit / "check.py", env={"PYTHONIOENCODING": "cp1252"})
    assert (finished.status, finished.results["score"]) == (1, 19)
    assert finished.results["extra_data"]["confinement"] == ["limits"]
    assert r"\u03bb é" in finished.raw.decode("cp1252")
    assert "File graded: mon travail é.py" in finished.raw.decode("cp1252")


@pytest.mark.slow
@pytest.mark.parametrize("body", [f"while {LONG}: pass", "import time; time.sleep(150)"])
def test_timeouts_work_on_the_portable_path(kit, body):
    write(kit, {"p11.py": replacing("capture_85", body)})
    finished = graded_by(*PORTABLE, kit / "check.py", timeout=120)
    assert (finished.results["score"], scores(finished.results)["capture_85"]) == (24, 0)
    assert "ran out of time" in finished.text
