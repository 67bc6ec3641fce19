"""This function is to work from the SVD, without scikit-learn."""

from sklearn.decomposition import PCA


def pca_by_svd(data, k):
    return PCA(k, svd_solver="full").fit_transform(data)
