"""The count is always one too low. Either a position is returned where a count is wanted
(positions start at 0), or the component that takes the total past 85% is not counted."""

import numpy as np


def capture_85(mod):
    return int(np.argmax(np.cumsum(mod.explained_variance_ratio_) > 0.85))
