"""Model-written: one column at a time, and the SVD for the eigenvectors."""

import numpy as np


def standardize(data):
    result = np.zeros(data.shape)
    for j, column in enumerate(data.T):
        if column.max() > column.min():
            result[:, j] = (column - column.mean()) / column.std()
    return result


def covariance(data):
    columns = [column - column.mean() for column in data.T]
    return [[a.dot(b) / (len(data) - 1) for b in columns] for a in columns]


def top_eigenvectors(matrix, k):
    u, s, _ = np.linalg.svd(matrix)
    return list(s[:k]), u[:, :k]


def project(data, vectors):
    return [[row.dot(vector) for vector in vectors.T] for row in data]


def cumulative_variance(eigenvalues):
    ordered = sorted(eigenvalues, reverse=True)
    return [sum(ordered[: i + 1]) / sum(ordered) for i in range(len(ordered))]
