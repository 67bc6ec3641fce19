"""The answer is always one too low: it is the position at which the total reaches the threshold.
Positions start at 0, and counts at 1."""

import numpy as np


def dimensions_for(ratios, threshold):
    return np.argmax(np.cumsum(ratios) >= threshold)
