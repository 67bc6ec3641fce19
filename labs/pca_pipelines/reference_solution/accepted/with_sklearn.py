"""Model-written: scikit-learn for everything, with DataFrame output and named steps."""

import numpy as np
import pandas as pd
from scipy import linalg
from sklearn import decomposition, feature_selection, metrics, model_selection, preprocessing, svm
from sklearn.pipeline import Pipeline


def stratified_sample(frame, fraction, seed):
    return model_selection.train_test_split(
        frame, train_size=fraction, stratify=frame["label"], random_state=seed
    )[0]


def pca_by_svd(data, k):
    u, s, _ = linalg.svd(data - data.mean(axis=0))
    return u[:, :k] * s[:k]


def fit_embedding(data, k):
    steps = [
        ("scale", preprocessing.StandardScaler()),
        ("drop", feature_selection.VarianceThreshold()),
        ("reduce", decomposition.PCA(n_components=k)),
    ]
    return Pipeline(steps).set_output(transform="pandas").fit(data)


def pixel_errors(embedding, pixels):
    rebuilt = embedding.inverse_transform(embedding.transform(pixels))
    errors = metrics.root_mean_squared_error(pixels, rebuilt, multioutput="raw_values")
    return pd.Series(errors, index=pixels.columns)


def dimensions_for(ratios, threshold):
    return np.searchsorted(ratios.cumsum(), threshold) + 1


def randomized_pca(data, k, seed):
    return decomposition.PCA(n_components=k, svd_solver="randomized", random_state=seed).fit(data)


def incremental_pca(batches, k):
    model = decomposition.IncrementalPCA(n_components=k)
    return [model.partial_fit(pd.DataFrame(batch)) for batch in batches][-1]


def predict_digits(train_x, train_y, test_x):
    model = Pipeline([("pca", decomposition.PCA(0.9)), ("svm", svm.SVC())])
    search = model_selection.GridSearchCV(model, {"svm__C": [1, 10]}, cv=2, n_jobs=-1)
    return search.fit(train_x, train_y).predict(test_x)
