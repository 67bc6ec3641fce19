"""The model is right, but each transformed column is off by a constant. A row's coefficients
describe how it differs from the mean row, so the mean has to come off before the projection."""

from sklearn.decomposition import PCA


def run_pca(xes):
    mod = PCA().fit(xes)
    return mod, xes @ mod.components_.T
