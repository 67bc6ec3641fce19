"""The result is what you get when the running total never passes the threshold. The shares are
fractions that add up to 1, so check that the threshold is a fraction too, and not 85. Check as well
that the total keeps growing, and that your loop stops once it is high enough."""

import numpy as np


def capture_85(mod):
    return len(mod.singular_values_)


def capture_85_counting_below(mod):
    return int(np.sum(np.cumsum(mod.explained_variance_ratio_) <= 85)) + 1
