"""The right values are picked out, but the values themselves come back. The answer is one number:
how many of them there are."""

import numpy as np


def average_eigenvalue(mod):
    return mod.singular_values_[mod.singular_values_ > np.mean(mod.singular_values_)]
