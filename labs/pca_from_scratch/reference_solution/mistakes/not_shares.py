"""The running totals are right up to a constant factor. Each should be a share of the total, so
that the last is 1."""

import numpy as np


def cumulative_variance(eigenvalues):
    return np.cumsum(np.sort(eigenvalues)[::-1])


def cumulative_variance_in_percent(eigenvalues):
    return 100 * cumulative_variance(eigenvalues) / np.sum(eigenvalues)
