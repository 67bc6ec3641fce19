"""The model keeps only two components. Two are enough for a scatter plot, but the other functions
need to know about all of the variance, so keep every component."""

from sklearn.decomposition import PCA


def run_pca(xes):
    mod = PCA(n_components=2)
    return mod, mod.fit_transform(xes)
