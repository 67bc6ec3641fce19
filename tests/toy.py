"""Small assignments for testing the engine. They need no scikit-learn, so they are quick."""

import textwrap

from harness import write

IMPORTS = """
import numpy as np
import pytest
from gradescope_utils.autograder_utils.decorators import *
from hypothesis import assume, example, given, settings, strategies as st
from autograder.checks import *
"""
DOUBLE = "def double(x):\n    return 2 * x\n"
CHECK = """
    @weight(10)
    @given(x=st.integers(1, 10**6))
    def test_double(student, reference, x):
        assert_same(student.double(x), reference.double(x))
"""


def toy(folder, checks=CHECK, settings="", reference=DOUBLE, more=None):
    return write(
        folder,
        {
            "assignment.toml": f'title = "Toy"\nmodule = "toy"\n{settings}\n[functions.double]\n',
            "reference_solution/toy.py": reference,
            "student_template/toy.py": "def double(x):\n    raise NotImplementedError\n",
            "tests/grading/test_toy.py": IMPORTS + textwrap.dedent(checks),
            **(more or {}),
        },
    )
