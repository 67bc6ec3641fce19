"""Everything works when labels are given, but not when they are left out. The default must be the
labels 0 and 1. If there is no default, or it is None and never replaced, nothing can be matched."""

import numpy as np


def select_data(data, target, labels=None):
    keep = np.isin(target, labels)
    return data[keep], target[keep]


def select_data_by_loop(data, target, labels=None):
    keep = [label in labels for label in target]
    return data[keep], target[keep]
