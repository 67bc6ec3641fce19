"""Model-written: recursion, helpers and a constant."""

import numpy as np
from sklearn.decomposition import PCA

THRESHOLD = 0.85


def select_data(data, target, labels=[0, 1]):
    rows = sorted(row for label in labels for row in np.flatnonzero(target == label))
    return np.take(data, rows, axis=0), np.take(target, rows)


def run_pca(xes):
    return (mod := PCA().fit(xes)), mod.transform(xes)


def needed(shares, missing):
    return 0 if missing < 0 else 1 + needed(shares[1:], missing - shares[0])


def capture_85(mod):
    return needed(mod.explained_variance_ratio_, THRESHOLD)


def average_eigenvalue(mod):
    return len(list(filter(mod.singular_values_.mean().__lt__, mod.singular_values_)))


def approx_digits(mod, img, numComponents=8):
    if numComponents == 0:
        return mod.mean_
    last = numComponents - 1
    return approx_digits(mod, img, last) + img[last] * mod.components_[last]
