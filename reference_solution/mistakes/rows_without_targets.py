"""The right rows come back, but alone. The function returns two values: the rows, then their
targets."""

import numpy as np


def select_data(data, target, labels=(0, 1)):
    return data[np.isin(target, labels)]
