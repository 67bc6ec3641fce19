"""Model-written: another right answer, which the checks must accept too."""

import numpy as np


def median(values):
    return np.median(values)


def rescale(values):
    return (np.array(values) - np.min(values)) / np.ptp(values)
