"""Windows CPython under Wine. platforms/set_up_wine.sh makes the prefix that WINEPREFIX names."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, feedback, read_results, scores, unzip, write

PREFIX = Path(os.environ.get("WINEPREFIX", "/nonexistent"))
PYTHON = PREFIX / "drive_c/python/python.exe"
NAME = "урок"  # A pipe's encoding on Windows has no such letters.
RIGHT = (ROOT / "autograder/starter/reference_solution/warmup.py").read_text()
FIRST_LINE = RIGHT[: RIGHT.index("    ordered = ")].count("\n") + 1

ENVIRONMENT = os.environ | {
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml=",
    "WINEPATH": r"C:\python;C:\python\Library\bin",
    "PYTHONUSERBASE": r"C:\user",
    "LC_ALL": "C.UTF-8",
}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PYTHON.exists(), reason="needs WINEPREFIX, from set_up_wine.sh"),
]


def starting_with(line):
    return RIGHT.replace("    ordered = ", f"    {line}\n    ordered = ", 1)


# For each: the code, the points for median, and what its feedback says.
FILES = {
    "right": (RIGHT, 5, ()),
    "wrong": (starting_with("return 'no'"), 0, ("is a string",)),
    "looping": (
        starting_with("while __import__('time').process_time() < 200: pass"),
        0,
        ("ran out of time", f"warmup.py, line {FIRST_LINE}"),
    ),
    "endless": (
        starting_with("while len(values): values = list(values)"),
        0,
        ("a loop that can never end", f"warmup.py, line {FIRST_LINE}"),
    ),
    "crashing": (
        starting_with("__import__('faulthandler')._sigsegv()"),
        0,
        ("crashed Python (Segmentation fault)", f"warmup.py, line {FIRST_LINE}"),
    ),
}


def wine(*command, cwd, engine=False):
    """Under Wine, output must go to a pipe."""
    finished = subprocess.run(
        ["wine", *command],
        cwd=cwd,
        env=ENVIRONMENT | {"PYTHONPATH": f"Z:{ROOT}" if engine else ""},
        input=b"",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=600,
        check=False,
    )
    return finished.returncode, finished.stdout.decode(errors="replace")


def autograder(*arguments, cwd):
    return wine(PYTHON, "-m", "autograder", *arguments, cwd=cwd, engine=True)


@pytest.fixture(scope="module")
def running_wine():
    """Or each command would start Wine's services, and wait for them to let go of its pipe."""
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    options = {"env": ENVIRONMENT, "stdout": quiet, "stderr": quiet}
    subprocess.run(["wine", "cmd", "/c", "exit"], check=True, **options)
    with subprocess.Popen(["wine", "cmd"], stdin=pipe, **options):  # It ends with its input.
        yield


@pytest.fixture(scope="module")
def starter(once, running_wine):
    """Made by `new` in a folder that macOS has looked at, and then built."""

    def make(out):
        write(out / NAME, {".DS_Store": b"\0"})
        status, output = autograder("new", NAME, cwd=out)
        assert status == 0, output
        # Wine misreports a worker's CPU time, so each second allowed to a loop takes many.
        with (out / NAME / "assignment.toml").open("a") as settings:
            settings.write("[limits]\ncall_seconds = 1\nfunction_seconds = 1\n")
        status, output = autograder("build", cwd=out / NAME)
        assert status == 0, output

    return once("windows", make) / NAME


@pytest.fixture
def kit(starter, tmp_path):
    return unzip(starter / "dist/student-kit.zip", tmp_path / "my kit")


@pytest.mark.parametrize("name", FILES)
def test_the_kit(name, kit):
    source, points, phrases = FILES[name]
    write(kit, {"warmup.py": f"{source}try: pass\nexcept* OSError: pass\n"})
    status, output = wine(PYTHON, "check.py", "--json", "results.json", cwd=kit)
    assert status == (0 if name == "right" else 1), output
    results = read_results(kit / "results.json")
    assert scores(results) == {"median": points, "rescale": 5}
    for phrase in phrases:
        assert phrase in feedback(results)
    # ruff is installed as by `pip install --user`. Wine 8 finds it, but lacks a library for it.
    assert re.search("syntax error on Gradescope|ruff is installed but does not", feedback(results))


def test_the_install_hint_is_a_command_that_works(kit, tmp_path):
    (tmp_path / "My Python (3)").symlink_to(PYTHON.parent)
    status, output = wine(f"Z:{tmp_path}/My Python (3)/python.exe", "-S", "check.py", cwd=kit)
    told, command = output.splitlines()
    assert (status, "msgspec" in told, '"My Python (3)"' in command) == (2, True, True)
    # This pip only says how it was called.
    pip = "import sys; print(*sys.argv[1:], sep='|')"
    write(tmp_path, {"pip.py": pip, "hint.bat": f"@{command}\r\n"})
    said = wine("cmd", "/c", "hint.bat", cwd=tmp_path)[1].strip().replace("\\", "/")
    assert said == f"install|-r|Z:{kit}/requirements.txt"


def test_check_in_ipython(kit):
    """A kernel is this shell behind a socket. The first call starts a grader for the second."""
    cells = ["from check import check", FILES["wrong"][0], "check('median')", RIGHT, "check()"]
    script = f"""
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cell in {json.dumps(cells)}:
    shell.run_cell(cell, store_history=True)
"""
    status, output = wine(PYTHON, "notebook.py", cwd=write(kit, {"notebook.py": script}))
    assert status == 0, output
    for phrase in ("median only: 0 / 5", "is a string", "Score: 10 / 10"):
        assert phrase in output


def test_a_class_is_graded_only_on_trust(starter, tmp_path):
    files = {"ada/warmup.py": RIGHT, "bob/warmup.py": FILES["wrong"][0]}
    export, out = write(tmp_path / "class", files), tmp_path / "out"
    command = ("grade-class", f"Z:{export}", "--out", f"Z:{out}", "--jobs", "1")
    status, output = autograder(*command, cwd=starter)
    assert (status, "--trust" in output) == (2, True), output
    status, output = autograder(*command, "--trust", cwd=starter)
    assert status == 0, output
    with (out / "grades.csv").open(encoding="utf-8-sig") as grades:
        assert {row["id"]: row["score"] for row in csv.DictReader(grades)} == {
            "ada": "10",
            "bob": "5",
        }
