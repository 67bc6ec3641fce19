"""The eigenvalues are right, but the vectors are taken from the rows of what eigh returns, or are
returned as rows. Each eigenvector is a column, there and in your result."""

import numpy as np


def top_eigenvectors(matrix, k):
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:k], vectors[::-1][:k].T


def top_eigenvectors_transposed(matrix, k):
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:k], vectors[:, ::-1][:, :k].T
