"""
Name: Model-written example with two mistakes
Email: none@example.edu
Resources: the handout
"""

import numpy as np
from sklearn.decomposition import PCA


def select_data(data, target, labels=[0, 1]):
    keep = [label in labels for label in target]
    return data[keep], target[keep]


def run_pca(xes):
    mod = PCA()
    return mod, mod.fit_transform(xes)


def capture_85(mod):
    sv = mod.singular_values_
    shares = sv / sum(sv)
    return np.argmax(np.cumsum(shares) > 0.85) + 1


def average_eigenvalue(mod):
    sv = mod.singular_values_
    return len(sv[sv > sv.mean()])


def approx_digits(mod, img, numComponents=8):
    coefficients = mod.transform([img])[0]
    approx = np.zeros(64)
    for i in range(numComponents):
        approx += coefficients[i] * mod.components_[i]
    return approx
