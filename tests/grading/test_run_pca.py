import numpy as np
from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import example, given, settings
from inputs import digits, samples

from autograder.checks import (
    as_array,
    as_fitted,
    assert_same,
    keeping_arguments,
    keeping_result,
    require,
    show_points,
    signs_matched,
    unpack,
)
from autograder.inputs import examples, matrices

FITTED = ("mean_", "components_", "singular_values_")


def compare(student, reference, xes):
    """Signs, and components of equal or no variance, are free, so no component is compared."""
    wanted, wanted_rows = reference.run_pca(xes)
    model, rows = unpack(student.run_pca(xes), "model", "transformed rows")
    model, rows = as_fitted(model, "PCA", *FITTED), as_array(rows, "the transformed array")
    show_points(signs_matched(rows, wanted_rows, axis=0), wanted_rows)
    # Room for single precision, and for solvers that work from the covariance matrix.
    slack = 1e-4 * wanted.singular_values_[0]
    # With both at once, it is the squares that are rounded, which moves a value near 0 the most.
    least = wanted.singular_values_[-1]
    wider = slack + np.hypot(least, 4e-4 * np.linalg.norm(xes)) - least
    assert_same(model.singular_values_, wanted.singular_values_, "singular_values_", atol=wider)
    assert_same(model.mean_, wanted.mean_, "the model's mean_", atol=slack)
    axes = as_array(model.components_, "components_", wanted.components_.shape)
    rows = as_array(rows, "the transformed array", wanted_rows.shape)
    lengths, values = np.linalg.norm(rows, axis=0), wanted.singular_values_
    assert_same(lengths[0], values[0], "the length of the first transformed column", atol=slack)
    assert_same(lengths, values, "the array of column lengths", atol=slack)
    what = "the model, given the transformed rows,"
    is_orthonormal = abs(axes @ axes.T - np.eye(len(axes))).max() < 1e-4
    require(is_orthonormal, axes, "the model", "should have perpendicular components of length 1")
    is_undone = abs(rows @ axes + wanted.mean_ - xes).max() < slack
    require(is_undone, abs(rows), what, "should lead back to the data, but does not")


@weight(1)
@settings(max_examples=1)
@given(rows=samples())
@examples(rows=["0 and 1", "all"])
def test_handout(student, reference, rows):
    """Fits and transforms the digits, as in the handout"""
    compare(student, reference, digits(rows))


@weight(1.5)
@settings(max_examples=1)
@given(xes=samples().map(digits))
@examples(xes=[digits("first 100"), digits("3s"), digits("6 to 8")])
def test_other_digits(student, reference, xes):
    """Fits and transforms other sets of digits"""
    compare(student, reference, xes)


@weight(1)
@settings(max_examples=1)
@given(xes=matrices(rows=(3, 3), columns=(6, 6)))
@example(xes=np.array([[1.0, 5.0], [4.0, 1.0]]))
@example(xes=np.array([[1.0, 7.0, 2.0], [3.0, 7.0, 9.0], [8.0, 7.0, 4.0], [2.0, 7.0, 2.0]]))
@example(xes=np.array([[3.0, 1.0, 4.0, 1.0, 5.0], [9.0, 2.0, 6.0, 5.0, 3.0], [5.0, 8, 9, 7, 9]]))
@example(xes=np.array([[4.0, 2.0], [2.0, 4.0], [0.0, 2.0], [2.0, 0.0]]))
def test_edges(student, reference, xes):
    """Handles two rows, a constant column, wide data and equal variances"""
    compare(student, reference, xes)


@weight(2)
@given(xes=matrices())
def test_any_data(student, reference, xes):
    """Returns a full model and its projection for any data"""
    compare(student, reference, xes)


@weight(0.5)
def test_arguments(student):
    """Leaves its argument and its earlier results unchanged"""
    model, rows = unpack(keeping_arguments(student.run_pca, digits("3s")), "model", "rows")
    as_fitted(model, "PCA", *FITTED)
    as_array(rows, "the transformed array")
    keeping_result(student.run_pca, (digits("3s"),), (digits("first 100"),))
