"""
Name: Reference solution, model-written
Email: none@example.edu
Resources: the handout
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.decomposition import PCA, IncrementalPCA
from sklearn.feature_selection import VarianceThreshold
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]


def stratified_sample(frame: pd.DataFrame, fraction: float, seed: int) -> pd.DataFrame:
    return frame.groupby("label").sample(frac=fraction, random_state=seed)


def pca_by_svd(data: Floats, k: int) -> Floats:
    centred = data - data.mean(axis=0)
    _, _, vh = np.linalg.svd(centred, full_matrices=False)
    return np.asarray(centred @ vh[:k].T)


def fit_embedding(data: Floats, k: int) -> Pipeline:
    return make_pipeline(StandardScaler(), VarianceThreshold(), PCA(k, svd_solver="full")).fit(data)


def pixel_errors(embedding: Pipeline, pixels: pd.DataFrame) -> pd.Series:
    rebuilt = embedding.inverse_transform(embedding.transform(pixels))
    return ((pixels - rebuilt) ** 2).mean() ** 0.5


def dimensions_for(ratios: Floats, threshold: float) -> int:
    return int(np.argmax(np.cumsum(ratios) >= threshold)) + 1


def randomized_pca(data: Floats, k: int, seed: int) -> PCA:
    return PCA(k, svd_solver="randomized", random_state=seed).fit(data)


def incremental_pca(batches: list[Floats], k: int) -> IncrementalPCA:
    model = IncrementalPCA(k)
    for batch in batches:
        model.partial_fit(batch)
    return model


def predict_digits(train_x: Floats, train_y: Labels, test_x: Floats) -> Labels:
    model = make_pipeline(PCA(svd_solver="full"), KNeighborsClassifier(3))
    search = GridSearchCV(model, {"pca__n_components": [0.8, 0.9, 0.95]}, cv=3)
    return np.asarray(search.fit(train_x, train_y).predict(test_x))
