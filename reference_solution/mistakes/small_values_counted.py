"""This counts the values on the wrong side of the average. The ones that matter are the large ones,
which are greater than it."""

import numpy as np


def average_eigenvalue(mod):
    return int(np.sum(mod.singular_values_ < np.mean(mod.singular_values_)))


def average_eigenvalue_or_equal(mod):
    return int(np.sum(mod.singular_values_ <= np.mean(mod.singular_values_)))
