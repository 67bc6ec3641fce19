"""The count is what you get if no share is ever added to another. It is the running total that
matters. Check that each share is added to the ones before it, and does not take their place, and
that your loop goes on past the first component."""

import numpy as np


def capture_85(mod):
    for count, share in enumerate(mod.explained_variance_ratio_, 1):
        if share > 0.85:
            return count
    return None


def capture_85_to_the_end(mod):
    return capture_85(mod) or len(mod.singular_values_)


def capture_85_counting(mod):
    return int(np.sum(mod.explained_variance_ratio_ > 0.85))
