"""Which packages each zip asks for. test_installs.py installs them."""

import re

import pytest
from harness import ROOT, write
from packaging.requirements import Requirement

from autograder.authoring import requirements
from autograder.authoring.assignment import find_assignment
from autograder.grading.key import Key

HEAVY = {"numpy", "pandas", "scikit-learn", "scipy", "matplotlib", "pillow", "pylint"}
ALLOWED = {"numpy", "pandas", "scikit-learn", "matplotlib"}
DEFAULT = ALLOWED | {"scipy", "pillow"}
CASES = {  # The settings and the reference; then what the kit and Gradescope get.
    "plain": ("libraries = []", "", set(), set()),
    "unsaid": ("", "", set(), DEFAULT),
    "unsaid but used": ("", "import numpy", ALLOWED, DEFAULT),
    "allowed": ('libraries = ["pandas"]', "", {"pandas"}, {"pandas", "numpy"}),
    "used": ("libraries = []", "from scipy import stats", {"scipy"}, {"scipy", "numpy"}),
    "style": ("libraries = []\nfile_checks.style = 1", "", {"pylint"}, {"pylint"}),
}


def lines_for(folder, settings, reference):
    files = {
        "assignment.toml": f'title = "T"\nmodule = "toy"\n{settings}\n[functions.f]',
        "reference_solution/toy.py": reference,
        "tests/grading/test_toy.py": "",
    }
    assignment = find_assignment(write(folder, files))
    empty = {"suite": {}, "checks": [], "values": [], "answers": [], "recipes": {}}
    key = Key(settings=assignment.settings, parameters={}, **empty)
    texts = requirements.for_kit(assignment, key), requirements.for_gradescope(assignment, key)
    return [list(map(Requirement, text.splitlines())) for text in texts]


@pytest.mark.parametrize("name", CASES)
def test_only_the_libraries_in_use_are_required(name, folder):
    settings, reference, *expected = CASES[name]
    kit, gradescope = ({each.name for each in e} for e in lines_for(folder, settings, reference))
    assert [kit & HEAVY, gradescope & HEAVY] == expected
    assert kit - gradescope == {"ruff"}


def test_the_pins_meet_the_kits_ranges_and_pylint_is_one_version(folder):
    kit, pins = lines_for(folder, "file_checks.style = 1", "import scipy")
    ranges = {each.name: each.specifier for each in kit}
    for pin in (pin for pin in pins if pin.name in ranges):
        assert str(pin.specifier).removeprefix("==") in ranges[pin.name]
        assert pin.name not in ("pylint", "astroid") or pin.specifier == ranges[pin.name]
    assert not re.search(r"https?:", (ROOT / "requirements.txt").read_text())
