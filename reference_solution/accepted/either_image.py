"""Model-written: works out whether the image has been transformed."""

import numpy as np
from sklearn.decomposition import PCA


def select_data(data, target, labels=[0, 1]):
    mask = np.zeros(len(target), dtype=bool)
    for label in labels:
        mask |= target == label
    return data[mask].copy(), target[mask].copy()


def run_pca(xes):
    mod = PCA()
    return mod, mod.fit_transform(np.array(xes, dtype=float))


def capture_85(mod):
    sv = mod.singular_values_
    return min(k for k in range(len(sv) + 1) if sum(sv[:k] ** 2) / sum(sv**2) > 0.85)


def average_eigenvalue(mod):
    return np.flatnonzero(mod.singular_values_ > mod.singular_values_.mean()).size


def approx_digits(mod, img, numComponents=8):
    is_raw = np.all(img >= 0) and np.all(img == np.round(img))
    coefficients = mod.transform([img])[0] if is_raw else img
    return mod.mean_ + np.einsum(
        "i,ij", coefficients[:numComponents], mod.components_[:numComponents]
    )
