import numpy as np
from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import example, given
from inputs import (
    DIGITS,
    DIGITS_COVARIANCE,
    eigenproblems,
    eigenvalue_lists,
    projections,
    with_constant_column,
)

from autograder.checks import as_array, assert_same, show_points, signs_matched, unpack
from autograder.inputs import matrices


@weight(2.5)
@given(data=matrices())
def test_standardize(student, reference, data):
    """Standardizes the columns of any data"""
    assert_same(student.standardize(data), reference.standardize(data), atol=1e-6)


@weight(1.5)
@given(data=with_constant_column())
@example(data=DIGITS)
def test_constant_pixels(student, reference, data):
    """Turns a constant column into zeros"""
    assert_same(student.standardize(data), reference.standardize(data), atol=1e-6)


@weight(4)
@given(data=matrices())
@example(data=DIGITS)
def test_covariance(student, reference, data):
    """Gives the covariances of the columns of any data"""
    assert_same(student.covariance(data), reference.covariance(data), "the matrix")


@weight(2)
@given(problem=eigenproblems())
@example(problem=(DIGITS_COVARIANCE, 5))
def test_eigenvalues(student, reference, problem):
    """Gives the largest eigenvalues, largest first"""
    values, _ = unpack(student.top_eigenvectors(*problem), "eigenvalues", "eigenvectors")
    assert_same(values, reference.top_eigenvectors(*problem)[0], "the array of eigenvalues")


@weight(2)
@given(problem=eigenproblems())
@example(problem=(DIGITS_COVARIANCE, 5))
def test_eigenvectors(student, reference, problem):
    """Gives their eigenvectors as columns"""
    _, vectors = unpack(student.top_eigenvectors(*problem), "eigenvalues", "eigenvectors")
    expected, what = reference.top_eigenvectors(*problem)[1], "the array of eigenvectors"
    assert_same(signs_matched(as_array(vectors, what), expected, axis=0), expected, what, atol=1e-6)


@weight(4)
@given(case=projections())
def test_project(student, reference, case):
    """Gives each row's coordinates along the vectors"""
    coordinates, expected = student.project(*case), reference.project(*case)
    show_points(coordinates, expected)
    assert_same(coordinates, expected)


@weight(4)
@given(eigenvalues=eigenvalue_lists)
@example(eigenvalues=np.array([0.0, 2.0, 2.0, 6.0]))
def test_cumulative_variance(student, reference, eigenvalues):
    """Adds up the shares from the largest eigenvalue down"""
    assert_same(
        student.cumulative_variance(eigenvalues), reference.cumulative_variance(eigenvalues)
    )
