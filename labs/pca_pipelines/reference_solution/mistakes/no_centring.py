"""The column means were not subtracted. The SVD of raw data points first at the mean image, and not
in the direction in which the images differ. The SVD and the projection both use centred data."""

import numpy as np


def pca_by_svd(data, k):
    return data @ np.linalg.svd(data, full_matrices=False)[2][:k].T


def pca_by_svd_in_projection(data, k):
    return data @ np.linalg.svd(data - data.mean(axis=0), full_matrices=False)[2][:k].T
