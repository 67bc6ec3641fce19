"""The singular vectors are multiplied without their singular values. The vectors have length 1, so
the values carry all of the image's brightness."""

import numpy as np


def reconstruct(image, k):
    u, _, vh = np.linalg.svd(image)
    return u[:, :k] @ vh[:k]
