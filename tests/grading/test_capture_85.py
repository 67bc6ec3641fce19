from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import given, settings
from inputs import (
    HANDOUT_SPECTRUM,
    digits_model,
    model_with,
    models,
    models_capturing,
    models_of_some_digits,
    models_with,
    models_with_zeros,
    variance_curve,
)

from autograder.checks import as_number, assert_same, keeping_arguments, show_curve
from autograder.inputs import examples


def compare(student, reference, model):
    count, expected = student.capture_85(model), reference.capture_85(model)
    show_curve(count, expected, *variance_curve(model))
    assert_same(count, expected, "the count")


@weight(1)
@examples(model=[model_with(HANDOUT_SPECTRUM), digits_model()])
def test_handout(student, reference, model):
    """Gives the handout's two answers"""
    compare(student, reference, model)


@weight(1.5)
@settings(max_examples=4)
@given(model=models_of_some_digits())
@examples(model=[digits_model(rows) for rows in ("0 and 1", "6 to 8", "3s", "first 100")])
def test_other_digits(student, reference, model):
    """Counts the components for other sets of digits"""
    compare(student, reference, model)


@weight(1)
@settings(max_examples=5)
@given(model=models_with_zeros())
@examples(model=models_with([5], [9, 1], [3, 3], [2, 2, 2, 2], [6, 5, 0, 0], [0.03, 0.02, 0.01]))
def test_edges(student, reference, model):
    """Handles needing one component, needing all, and zeros"""
    compare(student, reference, model)


@weight(2)
@given(model=models())
@examples(model=models_capturing(0.846, 0.8496, 0.84999, 0.85001, 0.8504, 0.854))
def test_any_spectrum(student, reference, model):
    """Is right for any singular values, even close to the threshold"""
    compare(student, reference, model)


@weight(0.5)
def test_arguments(student):
    """Leaves the model unchanged"""
    as_number(keeping_arguments(student.capture_85, digits_model()))
