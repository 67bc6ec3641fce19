"""The right count is printed, but not returned. Printing shows a value to a person. The code that
called your function gets it only if the function returns it."""

import numpy as np


def capture_85(mod):
    print(np.argmax(np.cumsum(mod.explained_variance_ratio_) > 0.85) + 1)
