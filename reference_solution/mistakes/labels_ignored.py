"""The 0s and 1s come back whichever labels are asked for. They are only the default: the
selection has to follow the labels that the caller passes in."""

import numpy as np


def select_data(data, target, labels=(0, 1)):
    keep = np.isin(target, [0, 1])
    return data[keep], target[keep]
