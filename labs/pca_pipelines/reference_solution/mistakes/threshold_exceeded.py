"""This is right except where the total equals the threshold. "At least" includes that case."""

import numpy as np


def dimensions_for(ratios, threshold):
    return np.argmax(np.cumsum(ratios) > threshold) + 1
