"""The transformed rows come back in the place of the model. The fitted model comes first and the
transformed rows second."""

from sklearn.decomposition import PCA


def run_pca(xes):
    mod = PCA()
    return mod.fit_transform(xes), mod
