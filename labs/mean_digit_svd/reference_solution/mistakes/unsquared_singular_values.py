"""This is the share of the singular values themselves. Variance goes with their squares, so the
first few terms capture more than this suggests."""

import numpy as np


def variance_captured(image, k):
    values = np.linalg.svd(image, compute_uv=False)
    return values[:k].sum() / values.sum()
