"""This is what you get if the column means are not subtracted, before the SVD or before the
projection. Both use centred data, or the result follows the mean image, and not the way in which
the images differ."""

import numpy as np


def pca_by_svd(data, k):
    return data @ np.linalg.svd(data, full_matrices=False)[2][:k].T


def pca_by_svd_in_projection(data, k):
    return data @ np.linalg.svd(data - data.mean(axis=0), full_matrices=False)[2][:k].T
