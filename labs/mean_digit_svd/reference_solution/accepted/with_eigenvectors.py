"""Model-written: no SVD at all, and exact fractions."""

from fractions import Fraction

import numpy as np


def mean_images(frame):
    return frame.set_index("label").sort_index().groupby(level=0).agg("mean")


def reconstruct(image, k):
    axes = np.linalg.eigh(image.T @ image)[1][:, ::-1][:, :k]
    return image @ axes @ axes.T


def variance_captured(image, k):
    return np.linalg.eigvalsh(image.T @ image)[::-1][:k].sum() / (image**2).sum()


def storage_saved(height, width, k):
    return 1 - Fraction(k * (height + width + 1), height * width)
