"""The student's kit, where there is fork and on the portable path."""

import ast
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import (
    AUTOGRADER,
    PORTABLE,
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
from toy import DOUBLE
from toy_kit import toy_kit

from autograder.grading.key import read_key

WARMUP = (ROOT / "autograder/starter/reference_solution/warmup.py").read_text()


@pytest.fixture
def kit(dist, folder):
    return unzip(dist / "student-kit.zip", folder / "mon kit é")


def test_it_finds_the_work_from_any_folder(kit, folder):
    write(kit, {"P11 (1).py": TWO_MISTAKES, "numpy.py": "raise SystemExit"})
    finished = graded_by(sys.executable, kit / "check.py", cwd=folder)
    assert (finished.status, finished.results["score"]) == (1, 19.5)
    assert mistakes(finished.results) == {"unsquared_singular_values", "mean_left_out"}
    assert ("Gradescope has python 3.10" in finished.text) == (sys.version_info >= (3, 11))


def test_it_runs_twice_in_a_notebook_cell(once, folder):
    kit = write(toy_kit(once, folder), {"toy.py": DOUBLE})
    cell = "get_ipython().run_line_magic('run', 'check.py')"
    ipython = (sys.executable, "-m", "IPython", "-c", f"{cell}; {cell}")
    text = succeed(*ipython, cwd=kit, env={"IPYTHONDIR": str(kit.parent)}).text
    assert (text.count("Score: 10 / 10"), "SystemExit" in text) == (2, False)


def test_its_install_hint_is_a_command_that_works(once, folder):
    kit = toy_kit(once, folder / "it's $HOME é")
    venv = folder / "my (new) env"
    succeed(sys.executable, "-m", "venv", "--without-pip", venv)
    finished = run(venv / "bin/python", kit / "check.py")
    told, command = finished.text.splitlines()
    assert (finished.status, "msgspec" in told) == (2, True)
    assert not command.startswith(("'", '"'))  # PowerShell would take it for a string.
    # This pip only says how it was called.
    write(folder, {"pip.py": "import sys; print(sys.prefix, *sys.argv[1:], sep='|')"})
    said = succeed("sh", "-c", command, cwd=folder).text
    assert said == f"{venv}|install|-r|{kit / 'requirements.txt'}\n"


def test_it_demands_what_its_requirements_list(once, folder):
    kit = write(toy_kit(once, folder), {"toy.py": DOUBLE})
    more = "made-up-library>=1\nmade-up-for-macs; sys_platform == 'darwin'\n# A comment\n"
    write(kit, {"requirements.txt": (kit / "requirements.txt").read_text() + more})
    assert run(sys.executable, kit / "check.py").text.startswith("Not installed: made-up-library. ")


@pytest.mark.skipif(sys.version_info < (3, 11), reason="needs a Python newer than Gradescope's")
def test_it_flags_newer_syntax_with_ruff_installed_for_one_user(once, folder):
    kit = toy_kit(once, folder)
    write(kit, {"toy.py": DOUBLE + "try:\n    pass\nexcept* ValueError:\n    pass\n"})
    # As `pip install --user` lays it out, for a Python that is in no virtual environment.
    environment = {"PYTHONUSERBASE": str(folder / "user")}
    python = Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}")
    site = Path(run(python, "-m", "site", "--user-site", env=environment).text.strip())
    write(site, {"other_libraries.pth": sysconfig.get_path("purelib")})
    shutil.copytree(Path(sysconfig.get_path("purelib"), "ruff"), site / "ruff")
    write(folder / "user/bin", {"ruff": Path(sys.executable).with_name("ruff")})
    text = run(python, kit / "check.py", env=environment).text
    assert "toy.py, line 5 will be a syntax error on Gradescope" in text
    write(site, {"ruff/__main__.py": f"def find_ruff_bin(): return {shutil.which('false')!r}"})
    assert (
        "ruff is installed but does not run" in run(python, kit / "check.py", env=environment).text
    )


def test_it_lists_the_files_to_hand_in_and_names_those_passed_over(once, folder):
    work = "from helper import FACTOR\ndef double(x):\n    return FACTOR * x\n"
    files = {"mine.py": work, "helper.py": "FACTOR = int(open(f'{1}.dat').read())"}
    files |= {"1.dat": "2", "unused.py": "x = 1", "final.ipynb": '{"cells": [{"double'}
    kit = write(toy_kit(once, folder), files)
    text = succeed(sys.executable, kit / "check.py").text
    assert "Hand in: mine.py, helper.py and 1.dat\n" in text
    assert "final.ipynb is a damaged notebook" in text
    assert "(no points lost): The opening comment does not give your name" in text
    assert "Score: 10 / 10\nNext: this costs no points, but fix it before you hand in." in text
    assert " ".join(text.split()).endswith("does not give your name, email and resources.")
    assert "helper.py" in succeed(sys.executable, kit / "check.py", kit / "mine.py").text


def test_it_holds_no_solution(kit):
    key = read_key((kit / "autograder/answers.key").read_bytes())
    names = [path.relative_to(kit).as_posix() for path in kit.rglob("*") if path.is_file()]
    assert {name for name in names if not name.startswith(("autograder/", "pictures/"))} == {
        *("README.md", "check.py", "handout.md", "p11.py", "requirements.txt")
    }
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


@pytest.fixture
def plain_kit(once, folder):
    """Of the starter, which uses no library, and so starts new workers quickly."""

    def build(out):
        succeed(AUTOGRADER, "new", out)
        with (out / "assignment.toml").open("a") as settings:
            settings.write("[limits]\ncall_seconds = 1\nfunction_seconds = 2\n")
        succeed(AUTOGRADER, "build", cwd=out)

    return unzip(once("plain-kit", build) / "dist/student-kit.zip", folder / "kit")


@pytest.mark.slow
@pytest.mark.parametrize("body", [f"while {LONG}: pass", "import time; time.sleep(150)"])
def test_timeouts_work_on_the_portable_path(plain_kit, body):
    write(plain_kit, {"warmup.py": replacing("median", body, WARMUP)})
    finished = graded_by(*PORTABLE, plain_kit / "check.py", timeout=120)
    assert (finished.results["score"], scores(finished.results)["median"]) == (5, 0)
    assert "ran out of time" in finished.text


def test_it_says_where_it_looked(once, folder):
    kit = toy_kit(once, folder)
    command = (sys.executable, kit / "check.py")
    assert f"The template in {kit} is unchanged." in run(*command, cwd=kit).text
    write(folder, {"elsewhere.py": DOUBLE})
    assert "File graded: elsewhere.py" in succeed(*command, cwd=folder).text
    write(kit, {"toy.py": DOUBLE})
    assert f"{folder / 'elsewhere.py'} was not graded" in succeed(*command, cwd=folder).text


def test_a_kit_without_data_science_imports_none_of_it(plain_kit, folder):
    kit = write(plain_kit, {"warmup.py": WARMUP})
    options = ("--html", folder / "page.html", "--json", folder / "results.json")
    text = run(sys.executable, "-X", "importtime", kit / "check.py", *options).text
    imported = set(re.findall(r"(?m)^import time:.*\| +(\w+)", text))
    assert ("Score: 10 / 10" in text, "msgspec" in imported) == (True, True)
    assert not imported & {"numpy", "pandas", "sklearn", "matplotlib", "PIL", "rich"}
