"""The pipeline has no step that scales the columns. That comes first."""

from sklearn.decomposition import PCA
from sklearn.feature_selection import VarianceThreshold
from sklearn.pipeline import make_pipeline


def fit_embedding(data, k):
    return make_pipeline(VarianceThreshold(), PCA(k)).fit(data)
