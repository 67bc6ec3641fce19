"""The right rows come back, but grouped by label. They should stay in the order in which they
appear in the data, so decide row by row, not label by label."""

import numpy as np


def select_data(data, target, labels=(0, 1)):
    rows = np.concatenate([np.flatnonzero(target == label) for label in labels])
    return data[rows], target[rows]


def select_data_sorted(data, target, labels=(0, 1)):
    return select_data(data, target, sorted(labels))
