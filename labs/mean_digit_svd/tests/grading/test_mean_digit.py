"""Each function has one check that any slip fails, and others that forgive one kind of slip."""

import numpy as np
import pandas as pd
from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import example, given, settings
from inputs import (
    DIGITS,
    MEAN_ZERO,
    even_images_and_ranks,
    images,
    images_and_ranks,
    labelled_frames,
    sizes,
)

from autograder.checks import as_array, as_number, assert_same, require, show_images
from autograder.inputs import examples

a_few = settings(max_examples=8)


@weight(2)
@settings(max_examples=20)
@given(frame=labelled_frames())
@example(frame=DIGITS)
def test_mean_images(student, reference, frame):
    """Gives the mean image of each label, in order"""
    assert_same(student.mean_images(frame), reference.mean_images(frame))


@weight(1.5)
@a_few
@given(frame=labelled_frames().map(lambda frame: frame.sort_values("label", kind="stable")))
def test_rows_in_order(student, reference, frame):
    """Gives the mean images when the rows come in the order of their labels"""
    assert_same(student.mean_images(frame), reference.mean_images(frame))


@weight(1.5)
@a_few
@given(frame=labelled_frames())
def test_means(student, reference, frame):
    """Finds the right means, however the table is laid out"""
    means = student.mean_images(frame)
    require(isinstance(means, pd.DataFrame), means, "the result", "should be a DataFrame")
    means = means.set_index("label") if "label" in means else means
    assert_same(means.sort_index(), reference.mean_images(frame), "the table, ordered by label,")


def compare_reconstructions(student, reference, image, k):
    rebuilt, expected = student.reconstruct(image, k), reference.reconstruct(image, k)
    show_images(rebuilt, expected, original=image)
    assert_same(rebuilt, expected, "the image", atol=1e-5)


@weight(0.5)
@examples(image=[MEAN_ZERO] * 3, k=[1, 2, 3])
def test_mean_zero(student, reference, image, k):
    """Rebuilds the mean zero"""
    compare_reconstructions(student, reference, image, k)


@weight(1.5)
@given(case=images_and_ranks())
def test_reconstruct(student, reference, case):
    """Rebuilds an image of any shape at any rank"""
    compare_reconstructions(student, reference, *case)


@weight(1)
@a_few
@given(case=images_and_ranks(sides=(5, 5)))
def test_square_images(student, reference, case):
    """Rebuilds a square image"""
    compare_reconstructions(student, reference, *case)


@weight(0.5)
@a_few
@given(image=images())
def test_all_terms(student, reference, image):
    """Gives the image itself back from all its terms"""
    compare_reconstructions(student, reference, image, min(image.shape))


@weight(1)
@a_few
@given(case=images_and_ranks(sides=(5, 5)))
def test_weights(student, reference, case):
    """Gives each term its singular value"""
    rebuilt = as_array(student.reconstruct(*case), "the image", shape=(5, 5))
    values, expected = (
        np.linalg.svd(image, compute_uv=False) for image in (rebuilt, reference.reconstruct(*case))
    )
    assert_same(values, expected, "the array of the image's singular values", atol=1e-5)


@weight(0.5)
@a_few
@given(image=images())
def test_first_pattern(student, reference, image):
    """Finds the pattern of the first term, however bright"""
    expected = reference.reconstruct(image, 1)
    rebuilt = as_array(student.reconstruct(image, 1), "the image", expected.shape)
    scaled = rebuilt * np.linalg.norm(expected) / np.linalg.norm(rebuilt)
    assert_same(scaled, expected, "the image, even when scaled to fit,", atol=1e-5)


def compare_shares(student, reference, *case):
    assert_same(student.variance_captured(*case), reference.variance_captured(*case), "the share")


@weight(2)
@given(case=images_and_ranks())
@example(case=(MEAN_ZERO, 2))
def test_variance_captured(student, reference, case):
    """Gives the share that the first terms capture"""
    compare_shares(student, reference, *case)


@weight(1)
@a_few
@given(image=images())
def test_first_share(student, reference, image):
    """Gives the share of the first term"""
    compare_shares(student, reference, image, 1)


@weight(1)
@a_few
@given(case=even_images_and_ranks())
def test_equal_terms(student, reference, case):
    """Gives the share when all terms are equally large"""
    compare_shares(student, reference, *case)


@weight(1)
@a_few
@given(image=images(sides=(5, 8)))
def test_nearly_the_share(student, reference, image):
    """Comes within one term of the share, as a fraction or in percent"""
    share = as_number(student.variance_captured(image, 2), "the share")
    nearby = [reference.variance_captured(image, k) for k in (1, 2, 3)]
    is_near = np.isclose(np.outer([1, 100], nearby), share, rtol=1e-6).any()
    require(is_near, share, "the share", f"should be {nearby[1]:.6g}")


@weight(1.5)
@given(size=sizes())
@examples(size=[(28, 28, 5), (8, 8, 8)])
def test_storage_saved(student, reference, size):
    """Counts all that has to be stored"""
    assert_same(student.storage_saved(*size), reference.storage_saved(*size), "the share")


@weight(1)
@a_few
@given(size=sizes().map(lambda size: (size[0], size[0], size[2])))
def test_square_storage(student, reference, size):
    """Counts what a square image needs"""
    assert_same(student.storage_saved(*size), reference.storage_saved(*size), "the share")


@weight(1.5)
@a_few
@given(size=sizes())
def test_vectors_counted(student, reference, size):
    """Counts both sets of vectors"""
    height, width, k = size
    saved, expected = student.storage_saved(*size), reference.storage_saved(*size)
    assert_same(saved, expected, "the share", atol=(k + 0.5) / (height * width))


@weight(1)
@a_few
@given(size=sizes())
def test_numbers_counted(student, reference, size):
    """Gives the share that is saved, or else the share that is left"""
    share = as_number(student.storage_saved(*size), "the share")
    expected = reference.storage_saved(*size)
    is_either = np.isclose([share, 1 - share], expected, rtol=1e-6).any()
    require(is_either, share, "the share", f"should be {expected:.6g}")
