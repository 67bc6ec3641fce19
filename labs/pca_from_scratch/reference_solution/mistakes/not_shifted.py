"""The columns have the right spread, but each is still off by a constant. They should have mean 0
as well."""

import numpy as np


def standardize(data):
    spread = data.std(axis=0)
    return np.where(spread == 0, 0, data / np.where(spread == 0, 1, spread))
