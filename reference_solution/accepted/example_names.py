"""Model-written: uses the names that the course's example calls."""

import numpy as np
import sklearn.decomposition


def select_data(data, target, labels=[0, 1]):
    where = np.where(np.isin(target, labels))
    return data[where], target[where]


def run_pca(xes):
    model = sklearn.decomposition.PCA()
    model.fit(xes)
    return model, model.transform(xes)


def captures85(mod):
    return np.where(np.cumsum(mod.explained_variance_ratio_) > 0.85)[0][0] + 1


def averageEigenvalue(mod):
    return np.count_nonzero(mod.singular_values_ > np.average(mod.singular_values_))


def approx_digits(mod, img, numComponents=8):
    return np.dot(img[:numComponents], mod.components_[:numComponents]) + mod.mean_
