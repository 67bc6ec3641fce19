"""Each function has one check that any slip fails, and others that forgive one kind of slip."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import example, given, settings
from inputs import (
    DIGITS,
    DIGITS_COVARIANCE,
    centred,
    eigenproblems,
    eigenvalue_lists,
    projections,
    with_constant_column,
)

from autograder.checks import as_array, assert_same, show_points, signs_matched, unpack
from autograder.inputs import matrices

a_few = settings(max_examples=8)


def assert_proportional(actual, expected, what, axis=None):
    """Equal but for one positive factor, or with an axis, one for each column."""
    actual = as_array(actual, what, expected.shape)
    lengths = np.linalg.norm(actual, axis=axis) / np.linalg.norm(expected, axis=axis)
    assert_same(actual / lengths, expected, f"{what}, even when scaled to fit,", atol=1e-6)


@weight(1)
@given(data=matrices())
def test_standardize(student, reference, data):
    """Standardizes the columns of any data"""
    assert_same(student.standardize(data), reference.standardize(data), atol=1e-6)


@weight(1)
@a_few
@given(data=with_constant_column())
@example(data=DIGITS)
def test_constant_pixels(student, reference, data):
    """Turns a constant column into zeros"""
    assert_same(student.standardize(data), reference.standardize(data), atol=1e-6)


@weight(1)
@a_few
@given(data=matrices())
def test_centres(student, reference, data):
    """Shifts each column to mean 0"""
    assert_proportional(student.standardize(data), reference.standardize(data), "the result", 0)


@weight(1)
@a_few
@given(data=matrices().map(centred))
def test_spreads(student, reference, data):
    """Scales columns that have mean 0 already"""
    assert_same(student.standardize(data), reference.standardize(data), atol=1e-6)


@weight(2)
@given(data=matrices())
@example(data=DIGITS)
def test_covariance(student, reference, data):
    """Gives the covariances of the columns of any data"""
    assert_same(student.covariance(data), reference.covariance(data), "the matrix")


@weight(1)
@a_few
@given(data=matrices().map(centred))
def test_covariance_of_centred_data(student, reference, data):
    """Gives the covariances of columns that have mean 0 already"""
    assert_same(student.covariance(data), reference.covariance(data), "the matrix")


@weight(1)
@a_few
@given(data=matrices())
def test_products(student, reference, data):
    """Adds up the right products, whatever it divides them by"""
    assert_proportional(student.covariance(data), reference.covariance(data), "the matrix")


def eigenvalues_and_vectors(student, problem):
    return unpack(student.top_eigenvectors(*problem), "eigenvalues", "eigenvectors")


@weight(1.5)
@given(problem=eigenproblems())
@example(problem=(DIGITS_COVARIANCE, 5))
def test_eigenvalues(student, reference, problem):
    """Gives the largest eigenvalues, largest first"""
    values, _ = eigenvalues_and_vectors(student, problem)
    assert_same(values, reference.top_eigenvectors(*problem)[0], "the array of eigenvalues")


@weight(1.5)
@given(problem=eigenproblems())
@example(problem=(DIGITS_COVARIANCE, 5))
def test_eigenvectors(student, reference, problem):
    """Gives their eigenvectors as columns"""
    _, vectors = eigenvalues_and_vectors(student, problem)
    expected, what = reference.top_eigenvectors(*problem)[1], "the array of eigenvectors"
    assert_same(signs_matched(as_array(vectors, what), expected, axis=0), expected, what, atol=1e-6)


@weight(1)
@a_few
@given(problem=eigenproblems(wants_all=True))
def test_all_eigenvalues(student, reference, problem):
    """Finds all the eigenvalues, in any order"""
    values = as_array(eigenvalues_and_vectors(student, problem)[0], "the array of eigenvalues")
    expected = reference.top_eigenvectors(*problem)[0]
    assert_same(np.sort(values, axis=None)[::-1], expected, "the eigenvalues, once sorted,")


@weight(2)
@given(case=projections())
def test_project(student, reference, case):
    """Gives each row's coordinates along the vectors"""
    coordinates, expected = student.project(*case), reference.project(*case)
    show_points(coordinates, expected)
    assert_same(coordinates, expected)


@weight(1)
@a_few
@given(case=projections().map(lambda case: (centred(case[0]), case[1])))
def test_project_centred_data(student, reference, case):
    """Projects rows whose mean is 0"""
    assert_same(student.project(*case), reference.project(*case))


@weight(1)
@a_few
@given(case=projections().map(lambda case: (case[0], case[1][:, :1])))
def test_one_vector(student, reference, case):
    """Gives the coordinates along one vector, in any shape"""
    coordinates = as_array(student.project(*case)).ravel()
    assert_same(coordinates, reference.project(*case).ravel(), "the coordinates, in one row,")


@weight(2)
@given(eigenvalues=eigenvalue_lists())
@example(eigenvalues=np.array([0.0, 2.0, 2.0, 6.0]))
def test_cumulative_variance(student, reference, eigenvalues):
    """Adds up the shares from the largest eigenvalue down"""
    assert_same(
        student.cumulative_variance(eigenvalues), reference.cumulative_variance(eigenvalues)
    )


@weight(1)
@a_few
@given(eigenvalues=eigenvalue_lists().map(lambda values: np.sort(values)[::-1]))
def test_ordered_eigenvalues(student, reference, eigenvalues):
    """Adds up the shares of eigenvalues that come largest first"""
    assert_same(
        student.cumulative_variance(eigenvalues), reference.cumulative_variance(eigenvalues)
    )


@weight(1)
@a_few
@given(eigenvalues=eigenvalue_lists())
def test_running_totals(student, reference, eigenvalues):
    """Keeps the right running totals, whatever it divides them by"""
    totals = student.cumulative_variance(eigenvalues)
    assert_proportional(totals, reference.cumulative_variance(eigenvalues), "the result")
