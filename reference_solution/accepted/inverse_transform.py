"""Model-written: zeroes the late coefficients, and accepts exactly 85%."""

import numpy as np
from sklearn.decomposition import PCA


def select_data(data, target, labels=None):
    if labels is None:
        labels = [0, 1]
    mask = np.array([label in labels for label in target])
    return data[mask, :], target[mask]


def run_pca(xes):
    mod = PCA(svd_solver="full")
    return mod, mod.fit_transform(xes)


def capture_85(mod):
    return np.argmax(np.cumsum(mod.explained_variance_ratio_) >= 0.85) + 1


def average_eigenvalue(mod):
    return (mod.singular_values_ > mod.singular_values_.mean()).sum()


def approx_digits(mod, img, numComponents=8):
    coefficients = mod.transform(img.reshape(1, -1))
    coefficients[0, numComponents:] = 0
    return mod.inverse_transform(coefficients).flatten()
