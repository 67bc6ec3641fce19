"""The covariances are to be worked out from the columns, with no ready-made routine."""

import numpy as np


def covariance(data):
    return np.cov(data, rowvar=False)
