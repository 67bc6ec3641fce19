"""The running total does not start from the largest eigenvalue. They may arrive in any order, and
the components are counted from the largest down."""

import numpy as np


def cumulative_variance(eigenvalues):
    return np.cumsum(eigenvalues) / np.sum(eigenvalues)


def cumulative_variance_ascending(eigenvalues):
    return cumulative_variance(np.sort(eigenvalues))
