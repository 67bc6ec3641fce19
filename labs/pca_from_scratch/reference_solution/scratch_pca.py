"""
Name: Reference solution, model-written
Email: none@example.edu
Resources: the handout
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def standardize(data: Floats) -> Floats:
    spread = data.std(axis=0)
    return np.asarray((data - data.mean(axis=0)) / np.where(spread == 0, 1, spread))


def covariance(data: Floats) -> Floats:
    centred = data - data.mean(axis=0)
    return np.asarray(centred.T @ centred / (len(data) - 1))


def top_eigenvectors(matrix: Floats, k: int) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)  # Smallest first.
    return values[::-1][:k], vectors[:, ::-1][:, :k]


def project(data: Floats, vectors: Floats) -> Floats:
    return data @ vectors


def cumulative_variance(eigenvalues: Floats) -> Floats:
    return np.asarray(np.cumsum(np.sort(eigenvalues)[::-1]) / np.sum(eigenvalues))
