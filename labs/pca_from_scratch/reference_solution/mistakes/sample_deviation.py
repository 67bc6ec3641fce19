"""Nearly right: the standard deviation was computed with n - 1, as pandas does by default. For
standardizing, this lab divides by n, as NumPy and scikit-learn do."""

import numpy as np


def standardize(data):
    spread = data.std(axis=0, ddof=1)
    return (data - data.mean(axis=0)) / np.where(spread == 0, 1, spread)
