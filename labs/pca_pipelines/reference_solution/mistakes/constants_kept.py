"""The pipeline has no step that drops the constant columns. It goes between scaling and PCA."""

from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def fit_embedding(data, k):
    return make_pipeline(StandardScaler(), PCA(k)).fit(data)
