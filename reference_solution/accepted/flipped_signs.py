"""Model-written: turns components round, and counts in whole floats."""

import numpy as np
from sklearn.decomposition import PCA


def select_data(data, target, labels=(0, 1)):
    keep = (target[:, None] == np.array(labels)).any(axis=1)
    return np.compress(keep, data, axis=0), np.compress(keep, target)


def run_pca(xes):
    mod = PCA().fit(xes)
    mod.components_[::2] *= -1
    return mod, mod.transform(xes)


def capture_85(mod):
    return float(np.searchsorted(np.cumsum(mod.explained_variance_ratio_), 0.85, "right") + 1)


def average_eigenvalue(mod):
    return np.heaviside(mod.singular_values_ - mod.singular_values_.mean(), 0).sum()


def approx_digits(mod, img, numComponents=8):
    axes = mod.components_[:numComponents]
    return mod.mean_ + axes.T @ axes @ (img - mod.mean_)
