"""The rows are selected, but all of the targets come back. Each row that is returned needs its own
target beside it, so the same selection applies to both."""

import numpy as np


def select_data(data, target, labels=(0, 1)):
    return data[np.isin(target, labels)], target
