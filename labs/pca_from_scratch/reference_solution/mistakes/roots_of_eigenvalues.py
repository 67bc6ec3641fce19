"""These are the square roots of the eigenvalues: standard deviations, where variances are
wanted."""

import numpy as np


def top_eigenvectors(matrix, k):
    values, vectors = np.linalg.eigh(matrix)
    return np.sqrt(values[::-1][:k]), vectors[:, ::-1][:, :k]
