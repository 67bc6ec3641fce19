"""The sum has one term too many. Rank k means k terms, at positions 0 to k - 1."""

import numpy as np


def reconstruct(image, k):
    u, s, vh = np.linalg.svd(image, full_matrices=False)
    return (u[:, : k + 1] * s[: k + 1]) @ vh[: k + 1]
