"""Model-written: slow but right. It refits a model that it does not need."""

import copy

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

DIGITS = load_digits().data


def select_data(data, target, labels=[0, 1]):
    rows, targets = np.empty((0, data.shape[1])), np.array([])
    for row, label in zip(data, target):
        if label in labels:
            rows, targets = np.vstack([rows, row]), np.append(targets, label)
    return rows, targets


def run_pca(xes):
    return PCA().fit(xes), PCA().fit_transform(xes)


def capture_85(mod):
    remaining, count = list(mod.singular_values_**2), 0
    total, captured = sum(remaining), 0
    while not captured / total > 0.85:
        captured += remaining.pop(0)
        count += 1
    return count


def average_eigenvalue(mod):
    return sum(value > np.mean(mod.singular_values_) for value in sorted(mod.singular_values_))


def approx_digits(mod, img, numComponents=8):
    run_pca(DIGITS[:200])
    smaller = copy.deepcopy(mod)
    smaller.components_[numComponents:] = 0
    return smaller.inverse_transform(smaller.transform([img])).ravel()
