"""The count is always one too high. Try it by hand for a model whose first component holds 90% of
the variance: the answer is 1. Look at where your count starts and when it goes up."""

import numpy as np


def capture_85(mod):
    return int(np.argmax(np.cumsum(mod.explained_variance_ratio_) > 0.85)) + 2
