"""The model keeps every component. Tell it to keep k."""

from sklearn.decomposition import PCA


def randomized_pca(data, k, seed):
    return PCA(svd_solver="randomized", random_state=seed).fit(data)
