from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import given, settings
from inputs import (
    digits_model,
    models,
    models_of_some_digits,
    models_with,
    models_with_ties,
    models_with_zeros,
    scree_curve,
)

from autograder.checks import as_number, assert_same, keeping_arguments, show_curve
from autograder.inputs import examples


def compare(student, reference, model):
    count, expected = student.average_eigenvalue(model), reference.average_eigenvalue(model)
    show_curve(count, expected, *scree_curve(model))
    assert_same(count, expected, "the count")


@weight(1)
def test_handout(student, reference):
    """Gives the handout's answer for the digits"""
    compare(student, reference, digits_model())


@weight(1.5)
@settings(max_examples=4)
@given(model=models_of_some_digits())
@examples(model=[digits_model(rows) for rows in ("0 and 1", "6 to 8", "3s", "first 100")])
def test_other_digits(student, reference, model):
    """Counts the large values for other sets of digits"""
    compare(student, reference, model)


@weight(0.5)
@settings(max_examples=5)
@given(model=models_with_zeros())
@examples(model=models_with([9, 1], [8, 7, 7, 1], [6, 3, 0, 0], [0.5, 0.4, 0.1], [30, 2, 1, 1]))
def test_edges(student, reference, model):
    """Handles one large value, one small value, and zeros"""
    compare(student, reference, model)


@weight(0.5)
@settings(max_examples=4)
@given(model=models_with_ties())
@examples(model=models_with([3, 2, 1], [4, 4, 4, 4], [5], [7, 4, 4, 1]))
def test_ties(student, reference, model):
    """Does not count a value that equals the average"""
    compare(student, reference, model)


@weight(2)
@given(model=models())
@examples(model=models_with(*([9, 5.237 + gap, 1.474] for gap in (-0.2, -1e-4, 1e-4, 0.2))))
@examples(model=models_with(*([9, 5.763 + gap, 2.526] for gap in (-0.2, -1e-4, 1e-4, 0.2))))
def test_any_spectrum(student, reference, model):
    """Is right for any singular values, even close to the average"""
    compare(student, reference, model)


@weight(0.5)
def test_arguments(student):
    """Leaves the model unchanged"""
    as_number(keeping_arguments(student.average_eigenvalue, digits_model()))
