"""The count is what you get by comparing an amount of variance with the threshold. 85% is a share:
each variance has to be measured against the total of them all first."""

import numpy as np


def _count(variances, threshold):
    return int(min(np.sum(np.cumsum(variances) <= threshold) + 1, len(variances)))


def capture_85(mod):
    return _count(mod.explained_variance_, 85)


def capture_85_of_squares(mod):
    return _count(mod.singular_values_**2, 85)


def capture_85_each(mod):
    return int(np.sum(mod.explained_variance_ > 85))


def capture_85_each_square(mod):
    return int(np.sum(mod.singular_values_**2 > 85))
