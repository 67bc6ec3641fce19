"""Both results are right, but they are swapped. The rows come first and their targets second."""

import numpy as np


def select_data(data, target, labels=(0, 1)):
    keep = np.isin(target, labels)
    return target[keep], data[keep]
