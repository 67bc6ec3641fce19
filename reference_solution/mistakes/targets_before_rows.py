"""The selected targets come back in the place of the rows. The rows come first and their targets
second."""

import numpy as np


def select_data(data, target, labels=(0, 1)):
    keep = np.isin(target, labels)
    return target[keep], data[keep]
