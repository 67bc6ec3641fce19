import sys

from harness import run, succeed, write
from toy import DOUBLE, toy

PYTEST = (sys.executable, "-m", "pytest", "-p", "no:cacheprovider")
OTHER_PROJECT = {
    "conftest.py": "def pytest_addoption(parser):\n    parser.addoption('--submission')\n",
    "test_it.py": "def test_it(request):\n    assert request.config.option.submission\n",
}


def test_another_project_keeps_its_own_submission_option(folder):
    assignment = toy(folder / "toy")
    finished = succeed(
        *PYTEST, ".", "--submission", assignment, cwd=write(folder / "it", OTHER_PROJECT)
    )
    assert "autograder" in finished.text.partition("plugins:")[2].splitlines()[0]


def test_a_submission_is_graded_from_anywhere_and_its_conftest_never_runs(folder):
    toy(folder / "toy")
    write(folder / "right", {"toy.py": DOUBLE, "conftest.py": "raise SystemExit('it ran')"})
    write(folder / "wrong", {"toy.py": DOUBLE.replace("2", "3")})
    grading = (*PYTEST, "toy/tests/grading", "--submission")
    assert "1 passed" in succeed(*grading, "right", cwd=folder).text
    assert "1 failed" in run(*grading, "wrong", cwd=folder).text
