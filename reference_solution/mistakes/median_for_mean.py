"""The count is what you get with the median, which always splits the values in half. The average
here is the mean, which a few large values pull upwards."""

import numpy as np


def average_eigenvalue(mod):
    return int(np.sum(mod.singular_values_ > np.median(mod.singular_values_)))
