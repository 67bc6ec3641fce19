"""The style check: pylint's score, which a student's files can neither configure nor forge."""

import json
import re
import sys

import pytest
from batch import results_by_name
from harness import feedback, succeed, write
from toy import toy

CLEAN = (
    '"""Doubling."""\n\n\ndef double(number):\n    """Twice the number."""\n    return 2 * number\n'
)
UNTIDY = CLEAN.replace("\n\n\n", "\nimport os\n\n\n") + "\n\nLIMIT = double(2)\n"
DICTATED = CLEAN.replace("number)", "theNumber,\n           more=[])").replace(
    "* number", "* theNumber + len(more)"
)
TEMPLATE = "def double(theNumber, more=[]):\n    raise NotImplementedError\n"
OWN_PARAMETERS = DICTATED.replace("theNumber", "myNumber").replace("[])", "[], list=[])")
DISABLING = "[MAIN]\ndisable=unused-import\n"
# Each would raise the score of UNTIDY, if pylint were simply run in the student's folder.
FORGERIES = {
    "a pragma": {"toy.py": UNTIDY.replace("import os", "import os  # pylint: disable=all")},
    "skip-file": {"toy.py": "# pylint: skip-file\n" + UNTIDY},
    "a pragma in another encoding": {
        "toy.py": "# coding: utf-7\n" + UNTIDY.replace("os\n", "os  # +AHA-ylint: disable=all\n")
    },
    "pylintrc": {"toy.py": "# pylintrc\n" + UNTIDY, "pylintrc": DISABLING},
    "pyproject.toml": {
        "toy.py": "# pyproject.toml\n" + UNTIDY,
        "pyproject.toml": '[tool.pylint.main]\ndisable = ["unused-import"]\n',
    },
    "a module named pylint": {"toy.py": UNTIDY, "pylint.py": "print('rated at 10.00/10')\n"},
}
CELLS = [("markdown", "A long line. " * 20), ("code", "%matplotlib inline"), ("code", CLEAN)]
UPLOADS = {
    "clean": {"toy.py": CLEAN},
    "oddly named": {"My Toy (1).py": CLEAN},
    "with the kit's check": {"toy.py": CLEAN.replace("\n\n\n", "\nfrom check import check\n\n", 1)},
    "a notebook": {
        "a.ipynb": json.dumps({"cells": [{"cell_type": a, "source": b} for a, b in CELLS]})
    },
    "a dictated signature": {"toy.py": DICTATED},
    "that and a name of one's own": {
        "toy.py": DICTATED.replace("    return 2 *", "    Two = 2\n    return Two *")
    },
    "parameters of one's own": {"toy.py": OWN_PARAMETERS.replace("(more)", "(more + list)")},
    "untidy": {"toy.py": UNTIDY},
    "untidy in a helper": {
        "toy.py": '"""Doubling."""\nfrom other import double\n\n__all__ = ["double"]\n',
        "other.py": UNTIDY,
    },
    "unwritten": {"toy.py": CLEAN.replace("return 2 * number", "raise NotImplementedError")},
    "broken": {"toy.py": CLEAN + "print 1\n"},
    **FORGERIES,
}


@pytest.fixture(scope="module")
def results(once):
    def make(folder):
        template = {"student_template/toy.py": TEMPLATE}
        toy(folder, settings="[file_checks]\nstyle = 2\n", reference=CLEAN, more=template)

    return results_by_name(once, "style", make, UPLOADS)


# Each fork runs pylint in one folder, as from the command line, without importing it again.
PLAIN_PYLINT = """
import os, runpy, sys, pylint.lint
for folder in sys.argv[1:]:
    if not os.fork():
        os.chdir(folder)
        os.dup2(os.open("rating.txt", os.O_WRONLY | os.O_CREAT), 1)
        os.dup2(1, 2)
        if os.path.exists("pylint.py"):
            os.execv(sys.executable, [sys.executable, "-m", "pylint"])
        sys.argv = ["pylint", "toy.py"]
        runpy.run_module("pylint", run_name="__main__")
    os.wait()
"""


@pytest.fixture(scope="module")
def rating_by_pylint(once):
    def rate_all(folder):
        names = ["untidy", "a dictated signature", *FORGERIES]
        succeed(sys.executable, "-c", PLAIN_PYLINT, *(write(folder / n, UPLOADS[n]) for n in names))

    def rating(name):
        text = (once("plain-pylint", rate_all) / name / "rating.txt").read_text()
        assert "Traceback" not in text
        rated = re.search(r"rated at ([\d.]+)/10", text)
        return float(rated[1]) if rated else 10

    return rating


@pytest.mark.parametrize("name", list(UPLOADS)[:5])
def test_clean_code_earns_all_the_style_points(name, results):
    assert results[name]["score"] == 12, feedback(results[name])


def test_the_score_is_pylints_own_and_its_messages_are_shown(results, rating_by_pylint):
    assert rating_by_pylint("untidy") == 7.5
    assert results["untidy"]["score"] == 11.5
    assert "toy.py, line 2: Unused import os (unused-import)" in feedback(results["untidy"])


def test_only_a_parts_signature_is_excused(results, rating_by_pylint):
    assert rating_by_pylint("a dictated signature") == 0
    own = results["that and a name of one's own"]
    assert own["score"] == pytest.approx(10 + 2 * 0.667)  # One message in three statements.
    assert ('"Two"' in feedback(own), "theNumber" in feedback(own)) == (True, False)


def test_parameters_that_the_student_chose_are_not_excused(results):
    words = feedback(results["parameters of one's own"])
    for message in ('"myNumber"', "built-in 'list'", "(dangerous-default-value)"):
        assert message in words


def test_a_template_earns_no_style_points(results):
    assert results["unwritten"]["score"] == 0


def test_helper_modules_count(results):
    assert "other.py, line 2: Unused import os" in feedback(results["untidy in a helper"])


def test_a_syntax_error_earns_no_style_points(results):
    assert results["broken"]["score"] == 10
    assert "(syntax-error)" in feedback(results["broken"])


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_changes_nothing(name, results):
    assert results[name]["score"] == results["untidy"]["score"]


@pytest.mark.parametrize("name", FORGERIES)
def test_each_forgery_works_on_plain_pylint(name, rating_by_pylint):
    assert rating_by_pylint(name) == 10
