"""Model-written: a class does the work, and some functions are lambdas."""

from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA


@dataclass
class Spectrum:
    values: np.ndarray

    def needed_for(self, share):
        return int((np.cumsum(self.values**2) <= share * (self.values @ self.values)).sum()) + 1

    def above_average(self):
        return int((self.values > self.values.mean()).sum())


def select_data(data, target, labels=[0, 1]):
    return tuple(part[np.isin(target, labels)] for part in (data, target))


def run_pca(xes):
    mod = PCA(copy=True, whiten=False)
    return mod, np.asmatrix(mod.fit_transform(xes))


capture_85 = lambda mod: Spectrum(mod.singular_values_).needed_for(0.85)
average_eigenvalue = lambda mod: Spectrum(mod.singular_values_).above_average()


def approx_digits(mod, img, numComponents=8):
    weights = np.arange(64) < numComponents
    return mod.inverse_transform([img * weights])[0]
