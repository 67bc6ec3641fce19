"""The matrix is right up to a constant factor. The sums of products have to be divided by one less
than the number of rows."""

import numpy as np


def covariance_over_n(data):
    return np.cov(data.T, bias=True)


def covariance_undivided(data):
    return np.cov(data.T) * (len(data) - 1)
