"""
Name:
Email:
Resources:
"""

import numpy as np


def standardize(data):
    """A copy in which each column has mean 0 and standard deviation 1, or is all 0 if constant."""
    raise NotImplementedError


def covariance(data):
    """The covariance matrix of the columns, dividing by n - 1."""
    raise NotImplementedError


def top_eigenvectors(matrix, k):
    """The k largest eigenvalues, largest first, and their unit eigenvectors as columns."""
    raise NotImplementedError


def project(data, vectors):
    """Each row's coordinates along the vectors, which are columns."""
    raise NotImplementedError


def cumulative_variance(eigenvalues):
    """The share of the variance in the largest eigenvalue, in the largest two, and so on."""
    raise NotImplementedError


if __name__ == "__main__":
    from sklearn.datasets import load_digits

    print(standardize(load_digits().data).shape)
