"""Model-written: NumPy and loops wherever scikit-learn is not asked for."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA, IncrementalPCA
from sklearn.feature_selection import VarianceThreshold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def stratified_sample(frame, fraction, seed):
    rng, chosen = np.random.default_rng(seed), []
    for label in frame["label"].unique():
        rows = frame.index[frame["label"] == label]
        chosen += list(rng.choice(rows, int(fraction * len(rows)), replace=False))
    return frame.loc[chosen]


def pca_by_svd(data, k):
    centred = data - np.mean(data, axis=0)
    return np.array([centred @ -axis for axis in np.linalg.svd(centred)[2][:k]]).T


def fit_embedding(data, k):
    pipeline = make_pipeline(StandardScaler(), VarianceThreshold(0.0), PCA(k))
    pipeline.fit_transform(data)
    return pipeline


def pixel_errors(embedding, pixels):
    errors = pixels.to_numpy() - embedding.inverse_transform(embedding.transform(pixels))
    return pd.Series(dict(zip(pixels, np.linalg.norm(errors, axis=0) / len(pixels) ** 0.5)))


def dimensions_for(ratios, threshold):
    count = 1
    while sum(ratios[:count]) < threshold:
        count += 1
    return count


def randomized_pca(data, k, seed):
    return PCA().set_params(n_components=k, svd_solver="randomized", random_state=seed).fit(data)


def incremental_pca(batches, k):
    model = IncrementalPCA(n_components=k).fit(batches[0])
    for batch in batches[1:]:
        model = model.partial_fit(batch)
    return model


def predict_digits(train_x, train_y, test_x):
    pca = PCA(0.95).fit(train_x)
    train = pca.transform(train_x)
    return [train_y[((train - row) ** 2).sum(axis=1).argmin()] for row in pca.transform(test_x)]
