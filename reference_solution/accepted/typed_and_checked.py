"""Model-written: annotations, input checks, imports inside functions and single precision."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Selection(NamedTuple):
    rows: np.ndarray
    targets: np.ndarray


def select_data(data: np.ndarray, target: np.ndarray, labels: list[int] = [0, 1]) -> Selection:
    if len(data) != len(target):
        raise ValueError("data and target differ in length")
    keep = np.vectorize(lambda label: label in labels)(target)
    return Selection(data[keep], target[keep])


def run_pca(xes: np.ndarray):
    from sklearn.decomposition import PCA
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(PCA())
    transformed = pipeline.fit_transform(xes.astype(np.float32))
    return pipeline[0], transformed


def capture_85(mod) -> int:
    from sklearn.utils.validation import check_is_fitted

    check_is_fitted(mod)
    assert mod.n_components_ == len(mod.explained_variance_)
    return int(np.nonzero(mod.explained_variance_ratio_.cumsum() > 0.85)[0].min() + 1)


def average_eigenvalue(mod) -> int:
    return int(np.sum(mod.singular_values_ > mod.singular_values_.sum() / mod.n_components_))


def approx_digits(mod, img: np.ndarray, numComponents: int = 8) -> np.ndarray:
    if not 0 <= numComponents <= 64:
        raise ValueError("numComponents must be between 0 and 64")
    coefficients = mod.transform(np.atleast_2d(img)).squeeze()[:numComponents]
    return (mod.mean_ + coefficients @ mod.components_[:numComponents]).astype(np.float32)
