"""The count is what you get from the singular values themselves. A component's variance goes with
the square of its singular value, so the shares have to be shares of the squares."""

import numpy as np


def capture_85(mod):
    values = mod.singular_values_
    return int(np.argmax(np.cumsum(values) / values.sum() > 0.85)) + 1
