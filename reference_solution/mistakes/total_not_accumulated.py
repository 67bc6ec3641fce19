"""Each component's share is compared with 85% on its own. It is the running total that matters, so
each share has to be added to the ones before it, and not take their place."""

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
