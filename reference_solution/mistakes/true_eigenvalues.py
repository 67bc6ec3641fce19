"""You counted the true eigenvalues (the variances, or squared singular values) that are above their
average. The name does suggest that, and it is the textbook rule. This assignment, though, asks for
the singular values themselves, with no squaring."""

import numpy as np


def average_eigenvalue(mod):
    return int(np.sum(mod.explained_variance_ > np.mean(mod.explained_variance_)))
