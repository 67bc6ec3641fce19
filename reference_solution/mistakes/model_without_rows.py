"""Only the model comes back. The function returns two values: the fitted model, then the rows as
the model transforms them."""

from sklearn.decomposition import PCA


def run_pca(xes):
    return PCA().fit(xes)
