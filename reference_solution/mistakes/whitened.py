"""The transformed rows are scaled the way that whitening scales them, which gives every column the
same spread. Without it, the first column varies most and each later one varies less, and that is
what is wanted here."""

from sklearn.decomposition import PCA


def run_pca(xes):
    mod = PCA(whiten=True)
    return mod, mod.fit_transform(xes)
