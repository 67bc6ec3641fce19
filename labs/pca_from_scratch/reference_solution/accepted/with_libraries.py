"""Model-written: leans on SciPy and einsum."""

import numpy as np
from scipy.linalg import eigh


def standardise(data):
    spread = np.sqrt(data.var(axis=0))
    return np.divide(data - data.mean(axis=0), spread, np.zeros(data.shape), where=spread > 0)


def covariance(data):
    centred = data - np.average(data, axis=0)
    return np.einsum("ni,nj->ij", centred, centred) / (len(data) - 1)


def top_eigenvectors(matrix, k):
    values, vectors = eigh(matrix, subset_by_index=(len(matrix) - k, len(matrix) - 1))
    return np.flip(values), -np.fliplr(vectors)


def project(data, vectors):
    return np.matmul(vectors.T, data.T).T


def cumulative_variance(eigenvalues):
    totals = (-np.sort(-eigenvalues)).cumsum()
    return totals / totals[-1]
