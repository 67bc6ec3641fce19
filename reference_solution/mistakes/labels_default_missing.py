"""Everything works when labels are given, but not when they are left out. The default must be the
labels 0 and 1. Check that there is one, and that a default of None is replaced before it is
used."""

import numpy as np


def select_data(data, target, labels=None):
    keep = np.isin(target, labels)
    return data[keep], target[keep]


def select_data_by_loop(data, target, labels=None):
    keep = [label in labels for label in target]
    return data[keep], target[keep]
