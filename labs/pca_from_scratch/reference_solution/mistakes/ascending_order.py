"""The eigenvalues run from small to large, which is the order that eigh gives them in. The first
principal component has the largest eigenvalue, so it is at the far end."""

import numpy as np


def top_eigenvectors(matrix, k):
    values, vectors = np.linalg.eigh(matrix)
    return values[:k], vectors[:, :k]


def top_eigenvectors_last_k(matrix, k):
    values, vectors = np.linalg.eigh(matrix)
    return values[-k:], vectors[:, -k:]
