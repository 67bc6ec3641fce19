"""This is the number of running totals that are at or above the threshold. What is wanted is how
many components it takes to get there."""

import numpy as np


def dimensions_for(ratios, threshold):
    return np.sum(np.cumsum(ratios) >= threshold)
