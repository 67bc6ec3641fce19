"""Model-written: DataFrames, and the eigenvalue routine for general matrices."""

import numpy as np
import pandas as pd


def standardize(data):
    frame = pd.DataFrame(data)
    return ((frame - frame.mean()) / frame.std(ddof=0)).fillna(0)


def covariance(data):
    centred = pd.DataFrame(data) - data.mean(axis=0)
    return centred.T.dot(centred) / (len(data) - 1)


def top_eigenvectors(matrix, k):
    values, vectors = np.linalg.eig(matrix)
    order = np.argsort(-values.real)[:k]
    return values[order], vectors[:, order]


def project(data, vectors):
    return pd.DataFrame(data).dot(vectors)


def cumulative_variance(eigenvalues):
    values = pd.Series(eigenvalues).sort_values(ascending=False)
    return (values / values.sum()).cumsum()
