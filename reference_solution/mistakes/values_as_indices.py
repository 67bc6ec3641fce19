"""The rows are what you get by using values as positions. A label such as 1 says which digit an
image shows, not which row it is in. First work out where the matching targets are, then take those
rows."""

import numpy as np


def select_data(data, target, labels=(0, 1)):
    rows = [label for label in target if label in labels]
    return data[rows], target[rows]


def select_data_right_targets(data, target, labels=(0, 1)):
    kept = target[np.isin(target, labels)]
    return data[kept], kept


def select_data_by_labels(data, target, labels=(0, 1)):
    return data[list(labels)], target[list(labels)]
