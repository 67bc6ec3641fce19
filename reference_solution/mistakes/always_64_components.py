"""This works for the digits, but not for data with fewer than 64 columns or rows. Check that
nothing assumes their size. The number of components should follow the data: look at what PCA does
when it is not given a number."""

from sklearn.decomposition import PCA


def run_pca(xes):
    mod = PCA(n_components=64)
    return mod, mod.fit_transform(xes)
