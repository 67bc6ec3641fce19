"""The model believes that the mean image is blank, as happens if the mean is subtracted before the
fit. PCA centres the data by itself, and remembers the mean so that images can be rebuilt later."""

from sklearn.decomposition import PCA


def run_pca(xes):
    mod = PCA()
    return mod, mod.fit_transform(xes - xes.mean(axis=0))
