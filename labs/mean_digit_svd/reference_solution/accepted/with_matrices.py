"""Model-written: SciPy's SVD, matrix objects and norms."""

import numpy as np
from scipy import linalg


def mean_images(frame):
    groups = frame.groupby("label")
    return groups.sum() / groups.count()


def reconstruct(image, k):
    u, s, vh = linalg.svd(image)
    return np.asmatrix(u[:, :k]) * np.asmatrix(np.diag(s[:k])) * np.asmatrix(vh[:k])


def variance_captured(image, k):
    return (linalg.norm(reconstruct(image, k)) / linalg.norm(image)) ** 2


def storage_saved(height, width, k):
    return 1 - np.sum([height, width, 1]) * k / np.prod([height, width])
