"""Model-written: renames the parameters that are passed by position."""

import numpy as np
from sklearn.decomposition import PCA


def select_data(X, y, labels=[0, 1]):
    drop = [i for i in range(len(y)) if y[i] not in labels]
    return np.delete(X, drop, axis=0), np.delete(y, drop)


def run_pca(X):
    pca = PCA(n_components=min(X.shape))
    return pca, pca.fit_transform(X)


def capture_85(pca):
    left = 1 - np.cumsum(pca.explained_variance_) / pca.explained_variance_.sum()
    return 1 + len(left[left >= 0.15])


def average_eigenvalue(pca):
    return sum(pca.singular_values_ * len(pca.singular_values_) > sum(pca.singular_values_))


def approx_digits(pca, x, numComponents=8):
    terms = pca.transform([x])[0][:, np.newaxis] * pca.components_
    return pca.mean_ + terms[:numComponents].sum(axis=0)
