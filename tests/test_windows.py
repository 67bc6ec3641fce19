"""Windows CPython under Wine. platforms/set_up_wine.sh makes the prefix that WINEPREFIX names."""

import csv
import os
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, feedback, read_results, scores, unzip, write

PREFIX = Path(os.environ.get("WINEPREFIX", "/nonexistent"))
PYTHON = PREFIX / "drive_c/python/python.exe"
NAME = "урок"  # A pipe's encoding on Windows has no such letters.
RIGHT = (ROOT / "autograder/starter/reference_solution/warmup.py").read_text()
FIRST_LINE = RIGHT[: RIGHT.index("    ordered = ")].count("\n") + 1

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
    "crashing": (
        starting_with("__import__('faulthandler')._sigsegv()"),
        0,
        ("crashed Python (Segmentation fault)", f"warmup.py, line {FIRST_LINE}"),
    ),
}


def python(*arguments, cwd, engine=True):
    """Under Wine, output must go to a pipe."""
    environment = os.environ | {
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        "WINEPATH": r"C:\python;C:\python\Library\bin",
        "PYTHONPATH": f"Z:{ROOT}" if engine else "",
        "LC_ALL": "C.UTF-8",
    }
    finished = subprocess.run(
        ["wine", PYTHON, *arguments],
        cwd=cwd,
        env=environment,
        input=b"",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=600,
        check=False,
    )
    return finished.returncode, finished.stdout.decode(errors="replace")


@pytest.fixture(scope="module")
def starter(once):
    """Made by `new` in a folder that macOS has looked at, and then built."""

    def make(out):
        write(out / NAME, {".DS_Store": b"\0"})
        for command, folder in ((("new", NAME), out), (("build",), out / NAME)):
            status, output = python("-m", "autograder", *command, cwd=folder)
            assert status == 0, output

    return once("windows", make) / NAME


@pytest.mark.parametrize("name", FILES)
def test_the_kit(name, starter, tmp_path):
    source, points, phrases = FILES[name]
    kit = write(unzip(starter / "dist/student-kit.zip", tmp_path), {"warmup.py": source})
    status, output = python("check.py", "--json", "results.json", cwd=kit, engine=False)
    assert status == (0 if name == "right" else 1), output
    results = read_results(kit / "results.json")
    assert scores(results) == {"median": points, "rescale": 5}
    for phrase in phrases:
        assert phrase in feedback(results)


def test_a_class_is_graded_only_on_trust(starter, tmp_path):
    files = {"ada/warmup.py": RIGHT, "bob/warmup.py": FILES["wrong"][0]}
    export, out = write(tmp_path / "class", files), tmp_path / "out"
    command = ("-m", "autograder", "grade-class", f"Z:{export}", "--out", f"Z:{out}", "--jobs", "1")
    status, output = python(*command, cwd=starter)
    assert (status, "--trust" in output) == (2, True), output
    status, output = python(*command, "--trust", cwd=starter)
    assert status == 0, output
    with (out / "grades.csv").open(encoding="utf-8-sig") as grades:
        assert {row["id"]: row["score"] for row in csv.DictReader(grades)} == {
            "ada": "10",
            "bob": "5",
        }
