"""The solver is left for scikit-learn to choose, and for small data it chooses an exact one. Ask
for the randomized solver by name."""

from sklearn.decomposition import PCA


def randomized_pca(data, k, seed):
    return PCA(k, random_state=seed).fit(data)
