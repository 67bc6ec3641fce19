"""Nearly right: a value that equals the average is being counted. Only those that are strictly
greater than the average count."""

import numpy as np


def average_eigenvalue(mod):
    return int(np.sum(mod.singular_values_ >= np.mean(mod.singular_values_)))
