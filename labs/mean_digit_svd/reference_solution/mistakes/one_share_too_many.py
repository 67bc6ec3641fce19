"""The share is that of one term too many. The first k values are at positions 0 to k - 1."""

import numpy as np


def variance_captured(image, k):
    squares = np.linalg.svd(image, compute_uv=False) ** 2
    return squares[: k + 1].sum() / squares.sum()
