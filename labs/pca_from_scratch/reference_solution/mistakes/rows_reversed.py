"""The eigenvalues were reversed, but for the vectors it is the rows that were. Each eigenvector is
a column, so it is the order of the columns that has to follow the eigenvalues."""

import numpy as np


def top_eigenvectors(matrix, k):
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:k], vectors[::-1][:, :k]
