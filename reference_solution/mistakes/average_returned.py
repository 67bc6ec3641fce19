"""The average itself comes back. It is only the first step: the answer is how many of the singular
values are greater than it."""

import numpy as np


def average_eigenvalue(mod):
    return np.mean(mod.singular_values_)
