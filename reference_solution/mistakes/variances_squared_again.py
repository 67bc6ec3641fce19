"""The count is what you get by squaring twice. The singular values need squaring to become
variances, but the explained variances and their ratios have been squared already."""

import numpy as np


def capture_85(mod):
    squares = mod.explained_variance_**2
    return int(np.argmax(np.cumsum(squares) / squares.sum() > 0.85)) + 1
