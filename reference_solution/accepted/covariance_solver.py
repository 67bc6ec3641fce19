"""Model-written: a solver that keeps fewer digits, and norms in place of sums."""

import numpy as np
from sklearn.decomposition import PCA


def select_data(data, target, labels=[0, 1]):
    both = np.column_stack([data, target])
    both = both[np.isin(both[:, -1], labels)]
    return both[:, :-1], both[:, -1]


def run_pca(xes):
    mod = PCA(svd_solver="covariance_eigh")
    return mod, mod.fit_transform(xes)


def capture_85(mod):
    sv = mod.singular_values_
    enough = np.sqrt(0.85) * np.linalg.norm(sv)
    return next(k for k in range(1, len(sv) + 1) if np.linalg.norm(sv[:k]) > enough)


def average_eigenvalue(mod):
    return np.greater(mod.singular_values_, np.mean(mod.singular_values_)).astype(np.int32).sum()


def approx_digits(mod, img, numComponents=8):
    late = mod.components_[numComponents:]
    return img - late.T @ (late @ (img - mod.mean_))
