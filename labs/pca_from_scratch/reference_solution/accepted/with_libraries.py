"""Model-written: leans on scikit-learn and SciPy."""

import numpy as np
from scipy.linalg import eigh
from sklearn.preprocessing import StandardScaler


def standardise(data):
    return StandardScaler().fit_transform(data)


def covariance(data):
    return np.cov(data, rowvar=False)


def top_eigenvectors(matrix, k):
    values, vectors = eigh(matrix, subset_by_index=(len(matrix) - k, len(matrix) - 1))
    return np.flip(values), -np.fliplr(vectors)


def project(data, vectors):
    return np.matmul(vectors.T, data.T).T


def cumulative_variance(eigenvalues):
    totals = (-np.sort(-eigenvalues)).cumsum()
    return totals / totals[-1]
