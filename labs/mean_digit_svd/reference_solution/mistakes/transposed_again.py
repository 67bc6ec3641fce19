"""The right singular vectors are taken from the columns of the SVD's third result. It comes already
transposed, so they are its rows."""

import numpy as np


def reconstruct(image, k):
    u, s, vh = np.linalg.svd(image)
    return (u[:, :k] * s[:k]) @ vh[:, :k].T
