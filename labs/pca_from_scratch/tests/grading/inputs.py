import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from autograder.inputs import from_source, has_distinct_axes, matrices, seeds

DIGITS = from_source("load_digits().data[:200]")
DIGITS_COVARIANCE = from_source("np.cov(load_digits().data[:, 1:32].T)")  # None is constant.


@st.composite
def with_constant_column(draw):
    data = draw(matrices())
    data[:, draw(st.integers(0, data.shape[1] - 1))] = draw(st.integers(0, 16))
    return data


def centred(data):
    return data - data.mean(axis=0)


@st.composite
def eigenproblems(draw, wants_all=False):
    """A matrix, and how many eigenvalues to ask for."""
    matrix = np.round(np.cov(draw(matrices(rows=(12, 24))).T), 2)
    assume(has_distinct_axes(matrix))
    return matrix, len(matrix) if wants_all else draw(st.integers(1, len(matrix)))


@st.composite
def projections(draw):
    data = draw(matrices())
    width = data.shape[1]
    vectors = np.linalg.qr(draw(matrices(rows=(width, width), columns=(2, width))))[0]
    return data, np.round(vectors, 3)


@st.composite
def eigenvalue_lists(draw):
    rng = np.random.default_rng(draw(seeds()))
    return rng.integers(1, 900, rng.integers(1, 13)) / 10
