from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import example, given
from hypothesis import strategies as st

from autograder.checks import as_number, assert_same, keeping_arguments

number_lists = st.lists(st.integers(-99, 99), min_size=2, max_size=12, unique=True)


# A check with fixed cases is passed by remembering the kit's answers, so it is worth little. The
# cases that @given draws differ on Gradescope.
@weight(0.5)
def test_median_example(student):
    """Gives the handout's answer"""
    assert_same(student.median([5, 1, 3]), 3.0)


@weight(3.5)
@given(values=number_lists)
@example(values=[7])
@example(values=[4, 4, 1, 9])
def test_median_of_any_list(student, reference, values):
    """Is right for any list"""
    assert_same(student.median(values), reference.median(values))


@weight(1)
def test_median_keeps_the_list(student):
    """Leaves the list unchanged"""
    as_number(keeping_arguments(student.median, [3, 1, 2]))


@weight(5)
@given(values=number_lists)
def test_rescale_any_list(student, reference, values):
    """Is right for any list"""
    assert_same(student.rescale(values), reference.rescale(values))
