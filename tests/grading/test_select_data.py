import numpy as np
from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import example, given, settings
from hypothesis import strategies as st
from inputs import digits, samples, selections, shifted, targets

from autograder.checks import as_array, assert_same, keeping_arguments, unpack
from autograder.inputs import examples

ROWS = np.array([[1.5, 2.0], [3.0, 4.5], [1.5, 2.0], [7.0, 0.0], [9.5, 8.0]])
TARGETS = np.array([2, 0, 2, 1, 7])


def compare(student, reference, *args, **kwargs):
    rows, labels = unpack(student.select_data(*args, **kwargs), "rows", "targets")
    expected_rows, expected_labels = reference.select_data(*args, **kwargs)
    assert_same(rows, expected_rows, "the array of rows")
    assert_same(labels, expected_labels, "the array of targets", any_shape=True)


@weight(0.5)
@settings(max_examples=1)
@given(rows=samples())
@example(rows="all")
def test_handout(student, reference, rows):
    """Selects the 0s and 1s of the digits, as in the handout"""
    compare(student, reference, digits(rows), targets(rows), [0, 1])


@weight(1.5)
@settings(max_examples=1)
@given(rows=samples(), labels=st.just([3, 5, 8]))
@examples(rows=["every 7th"] * 3, labels=[[6, 7, 8], [9, 2], [4]])
def test_other_digits(student, reference, rows, labels):
    """Selects other digits"""
    compare(student, reference, digits(rows), targets(rows), labels)


@weight(1)
@settings(max_examples=1)
@given(rows=shifted(ROWS), labels=st.just([0, 1, 2, 5, 7]))
@examples(rows=[ROWS] * 5, labels=[[7], [2], [7, 0], [1, 5], [0, 1, 2, 7]])
def test_edges(student, reference, rows, labels):
    """Handles one row, equal rows, an absent label and all labels"""
    compare(student, reference, rows, TARGETS, labels)


@weight(1.5)
@given(selection=selections())
@example(selection=(np.tile(ROWS, 3), TARGETS, [7, 0, 2]))
def test_any_data(student, reference, selection):
    """Keeps the matching rows, in order, for any data and labels"""
    compare(student, reference, *selection)


@weight(0.5)
@settings(max_examples=1)
@given(rows=samples())
@example(rows="first 100")
def test_default(student, reference, rows):
    """Selects 0 and 1 when no labels are given"""
    compare(student, reference, digits(rows), targets(rows))


@weight(0.5)
@settings(max_examples=1)
@given(rows=samples())
@example(rows="first 100")
def test_keyword(student, reference, rows):
    """Accepts the keyword labels="""
    compare(student, reference, digits(rows), targets(rows), labels=[3, 5])


@weight(0.5)
def test_arguments(student):
    """Leaves its arguments unchanged"""
    result = keeping_arguments(
        student.select_data, digits("first 100"), targets("first 100"), [8, 1]
    )
    for part in unpack(result, "rows", "targets"):
        as_array(part, "each part of the result")
