from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import example, given
from hypothesis import strategies as st
from inputs import DIGITS, MEAN_ZERO, images_and_ranks, labelled_frames

from autograder.checks import assert_same, show_images
from autograder.inputs import examples


@weight(5)
@given(frame=labelled_frames())
@example(frame=DIGITS)
def test_mean_images(student, reference, frame):
    """Gives the mean image of each label, in order"""
    assert_same(student.mean_images(frame), reference.mean_images(frame))


def compare_reconstructions(student, reference, image, k):
    rebuilt, expected = student.reconstruct(image, k), reference.reconstruct(image, k)
    show_images(rebuilt, expected, original=image)
    assert_same(rebuilt, expected, "the image", atol=1e-5)


@weight(1)
@examples(image=[MEAN_ZERO] * 3, k=[1, 2, 3])
def test_mean_zero(student, reference, image, k):
    """Rebuilds the mean zero"""
    compare_reconstructions(student, reference, image, k)


@weight(4)
@given(case=images_and_ranks())
def test_reconstruct(student, reference, case):
    """Rebuilds an image of any shape at any rank"""
    compare_reconstructions(student, reference, *case)


@weight(5)
@given(case=images_and_ranks())
@example(case=(MEAN_ZERO, 2))
def test_variance_captured(student, reference, case):
    """Gives the share that the first terms capture"""
    assert_same(student.variance_captured(*case), reference.variance_captured(*case), "the share")


@weight(5)
@given(size=st.tuples(st.integers(6, 99), st.integers(6, 99), st.integers(1, 6)))
@examples(size=[(28, 28, 5), (8, 8, 8)])
def test_storage_saved(student, reference, size):
    """Counts all that has to be stored"""
    assert_same(student.storage_saved(*size), reference.storage_saved(*size), "the share")
