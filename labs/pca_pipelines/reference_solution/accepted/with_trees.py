"""Model-written: extra trees, and pandas for the arithmetic."""

from functools import reduce

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA, IncrementalPCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import VarianceThreshold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def stratified_sample(frame, fraction, seed):
    shuffled = frame.sample(frac=1, random_state=seed)
    labels = shuffled.groupby("label")["label"]
    return shuffled[labels.cumcount() < fraction * labels.transform("size")].sort_index()


def pca_by_svd(data, k):
    frame = pd.DataFrame(data)
    frame -= frame.mean()
    return frame @ np.linalg.svd(frame)[2][:k].T


def fit_embedding(data, k):
    steps = StandardScaler(), VarianceThreshold(), PCA(k, svd_solver="covariance_eigh")
    return make_pipeline(*steps).fit(pd.DataFrame(data))


def pixel_errors(embedding, pixels):
    rebuilt = embedding.inverse_transform(embedding.transform(pixels))
    return pixels.sub(rebuilt).pow(2).mean().apply(np.sqrt).rename("error")


def dimensions_for(ratios, threshold):
    return pd.Series(ratios).cumsum().lt(threshold).sum() + 1


def randomized_pca(data, k, seed):
    return PCA(k, svd_solver="randomized", iterated_power=10, random_state=seed).fit(data)


def incremental_pca(batches, k):
    return reduce(IncrementalPCA.partial_fit, batches, IncrementalPCA(k))


def new_model():
    return make_pipeline(PCA(0.95), ExtraTreesClassifier(60, n_jobs=-1, random_state=0))


def predict_digits(train_x, train_y, test_x):
    return pd.Series(new_model().fit(train_x, train_y).predict(test_x))
