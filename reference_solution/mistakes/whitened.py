"""The transformed columns all have the same spread, which is what whitening does. Without it, the
first column varies most and each later one varies less, and that is what is wanted here."""

from sklearn.decomposition import PCA


def run_pca(xes):
    mod = PCA(whiten=True)
    return mod, mod.fit_transform(xes)
